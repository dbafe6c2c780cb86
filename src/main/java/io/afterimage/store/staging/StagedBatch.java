package io.afterimage.store.staging;

import io.afterimage.change.Change;
import io.afterimage.change.TransactionEnd;
import io.afterimage.change.TransactionMetadata;
import io.afterimage.sql.Session;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the transaction of each record of one batch. A source may use an id again, and then the
 * later transactions are stored as {@code id#2}, {@code id#3} and so on. Informix does so all the
 * time, but names the commit in every record, so its own are stored as {@code id:commit}.
 */
final class StagedBatch {
  private final Session session;
  private final Staging staging;
  private final int epoch;
  private final Set<String> asked = new HashSet<>();
  private final Map<String, StagedTransaction> open = new LinkedHashMap<>();
  private final Map<String, CommitTime> published = new HashMap<>();

  /** The published ones that lead to a later one of their id, and must last as long as that. */
  private final Map<String, CommitTime> passed = new HashMap<>();

  StagedBatch(
      Session session,
      Staging staging,
      int epoch,
      List<TransactionMetadata> metadataOfChanges,
      List<TransactionEnd> ends)
      throws SQLException {
    this.session = session;
    this.staging = staging;
    this.epoch = epoch;
    List<String> ids = new ArrayList<>();
    metadataOfChanges.forEach(
        metadata ->
            ids.addAll(List.of(metadata.id(), withCommit(metadata.id(), metadata.commit()))));
    ends.forEach(end -> ids.addAll(List.of(end.id(), withCommit(end.id(), exactCommit(end)))));
    load(ids);
  }

  /** Null if the transaction is published. */
  @Nullable StagedTransaction of(Change change, TransactionMetadata metadata) throws SQLException {
    CommitTime record = CommitTime.of(change, metadata, epoch);
    String id = withCommit(metadata.id(), metadata.commit());
    boolean bare =
        metadata.commit() == null || (!isKnown(id) && holds(metadata.id(), metadata.commit()));
    return find(bare ? metadata.id() : id, record, staged -> staged.hasNoRoomFor(metadata));
  }

  /** Null if the transaction is published. */
  @Nullable StagedTransaction of(TransactionEnd end) throws SQLException {
    Long commit = exactCommit(end);
    String id = withCommit(end.id(), commit);
    // The END may yet be PostgreSQL's, whose changes know only the bare id.
    boolean bare =
        commit == null || (!isKnown(id) && (!isKnown(end.id()) || holds(end.id(), commit)));
    return find(bare ? end.id() : id, CommitTime.of(end, epoch), staged -> staged.end != null);
  }

  void save(CollectionNames names) throws SQLException {
    staging.published.remember(passed);
    session.upsert(
        staging.transactions,
        open.values().stream()
            .map(each -> each.toRow(staging.connector, each.missing(names)))
            .toList());
  }

  /** A time shows that a record is not of a staged transaction only if that is full already. */
  private @Nullable StagedTransaction find(
      String id, CommitTime record, Predicate<StagedTransaction> full) throws SQLException {
    for (int use = 1; ; use++) {
      String name = use == 1 ? id : id + "#" + use;
      load(List.of(name));
      StagedTransaction staged = open.get(name);
      CommitTime commit = staged == null ? published.get(name) : staged.commit;
      if (commit == null) {
        staging.addToLength(1);
        return open.computeIfAbsent(name, key -> new StagedTransaction(key, epoch));
      }
      boolean older = commit.isOlder(id, record) && (staged == null || full.test(staged));
      if (!older && !commit.isBelow(record)) {
        return staged;
      } else if (staged == null) {
        passed.put(name, commit);
      }
    }
  }

  /** Informix's END looks like PostgreSQL's, but for the database in its collections' names. */
  private static @Nullable Long exactCommit(TransactionEnd end) {
    return end.counts().keySet().stream().allMatch(name -> name.split("\\.", -1).length == 3)
        ? end.commit()
        : null;
  }

  private static String withCommit(String id, @Nullable Long commit) {
    return commit == null ? id : id + ":" + Long.toUnsignedString(commit);
  }

  private boolean isKnown(String id) {
    return open.containsKey(id) || published.containsKey(id);
  }

  /** Whether the transaction that is stored under the bare id may be the one of that commit. */
  private boolean holds(String id, Long lsn) {
    StagedTransaction staged = open.get(id);
    CommitTime commit = staged == null ? published.get(id) : staged.commit;
    return commit != null && (commit.lsn() == null || lsn.equals(commit.lsn()));
  }

  private void load(List<String> ids) throws SQLException {
    List<String> fresh = ids.stream().filter(asked::add).toList();
    if (!fresh.isEmpty()) {
      published.putAll(staging.published.find(fresh));
      session.lookup(
          staging.transactions,
          fresh.stream().map(id -> Row.of(staging.connector, id)).toList(),
          (row, i) -> open.put(fresh.get(i), StagedTransaction.of(row)));
    }
  }
}
