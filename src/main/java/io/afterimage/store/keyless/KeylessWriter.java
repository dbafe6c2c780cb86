package io.afterimage.store.keyless;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.Suspect;
import io.afterimage.change.entry.TableSnapshot;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.keyless.KeylessDeduplicator;
import io.afterimage.change.keyless.PartitionWatermark;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.error.BadRecordException;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Pages;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.RetentionHorizon;
import io.afterimage.store.bookkeeping.RowDigest;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.EntryRows;
import io.afterimage.store.table.SnapshotTracker;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes one batch to a locked table that has no key. Adding and removing copies of rows gives the
 * same state in any order, so all that matters is that no change counts twice. The changelog tells
 * which changes are duplicates.
 */
public final class KeylessWriter {

  private final TableContext work;
  private final Session session;
  private final Layout layout;
  private final EntryRows rows;
  private final KeylessState bag;

  public KeylessWriter(TableContext work) {
    this.work = work;
    session = work.session();
    layout = work.layout();
    rows = new EntryRows(layout);
    bag = new KeylessState(work);
  }

  /**
   * Applies the changes, and ends the rows below the truncate points.
   *
   * @param changes in order of arrival and projected onto the table. Truncates are among them,
   *     since they can show that records are being sent again.
   */
  public void write(List<Change> changes, List<TruncatePoint> points) throws SQLException {
    SnapshotTracker snapshots = work.metadata().snapshots();
    boolean refill = withdraw(snapshots.withdrawn());
    for (TruncatePoint point : points) {
      if (point.reason() == TruncatePoint.Reason.TRUNCATE && work.metadata().endsAll(point)) {
        bag.clear();
      } else if (point.reason() == TruncatePoint.Reason.TRUNCATE) {
        refill = true;
      } else if (point.reason() == TruncatePoint.Reason.SNAPSHOT) {
        refill |= layout.adopted() || hasEntriesBelow(point);
      }
    }
    PartitionWatermarks marks = new PartitionWatermarks(work);
    List<ChangelogEntry> added = log(changes, marks);
    marks.save();
    Set<TruncatePoint> ending = new HashSet<>(refill ? points : List.of());
    List<ChangelogEntry> live = new ArrayList<>();
    for (ChangelogEntry entry : added) {
      TruncatePoint point = work.rules().cutEnding(entry);
      if (point == null) {
        live.add(entry);
      } else {
        ending.add(point);
      }
    }
    boolean rereads = refill && refill();
    if (!refill) {
      bag.apply(live, work.metadata().progress().highest());
    }
    for (TruncatePoint point : work.metadata().unlogged()) {
      // A first snapshot replaces nothing, and the changelog need not say that it did.
      if (point.reason() != TruncatePoint.Reason.SNAPSHOT || ending.contains(point)) {
        session.insert(layout.log(), List.of(rows.row(idOf(point), point.entry())));
        work.metadata().markLogged(point);
      }
    }
    if (refill || snapshots.closed() || !points.isEmpty() || precedesASnapshot(live)) {
      settleReads(rereads, points, marks);
    }
    bag.pendingDeletes().mark(work.suspects());
    // With no key, an entry's images are just its change's.
    changes.forEach(
        change -> Stream.of(change.before(), change.after()).forEach(work.budget()::note));
  }

  private static Row idOf(TruncatePoint point) {
    return Row.of(point.stream() + " " + point.position());
  }

  /** Takes back truncate points that were made by mistake, and says whether there were any. */
  private boolean withdraw(List<TruncatePoint> points) throws SQLException {
    session.delete(layout.log(), points.stream().map(KeylessWriter::idOf).toList());
    for (TruncatePoint point : points) {
      boolean pruned = RetentionHorizon.read(session, layout.name()).isPresent();
      if ((layout.adopted() || pruned)
          && !work.metadata().cutsFrom(point.stream(), point.position())) {
        work.suspects().raise(Suspect.Reason.ROWS_REPLACED, null);
      }
    }
    return !points.isEmpty();
  }

  /** Whether any of the entries is below a snapshot that is over, or is one of its reads. */
  private boolean precedesASnapshot(List<ChangelogEntry> entries) throws SQLException {
    for (TableSnapshot snapshot : latestSnapshots()) {
      if (entries.stream()
          .anyMatch(
              entry ->
                  entry.stream() == snapshot.cut().stream()
                      && !snapshot.isPassedBy(entry.position()))) {
        return true;
      }
    }
    return false;
  }

  private List<TableSnapshot> latestSnapshots() throws SQLException {
    List<TableSnapshot> latest = new ArrayList<>();
    for (int origin = 0; origin < work.rules().streams().size(); origin++) {
      work.metadata().snapshots().latest(origin, TableSnapshot::isOver).ifPresent(latest::add);
    }
    return latest;
  }

  /**
   * Sees to it that no snapshot doubles a row, and marks the table where that is in doubt.
   *
   * @param rereads whether a truncate point may have ended the copies for which reads were not
   *     applied
   */
  private void settleReads(boolean rereads, List<TruncatePoint> points, PartitionWatermarks marks)
      throws SQLException {
    boolean mayDouble = rereads;
    for (TableSnapshot snapshot : latestSnapshots()) {
      TruncatePoint point = snapshot.cut();
      mayDouble |=
          snapshot.repeated()
              || (!work.metadata().cutsFrom(point.stream(), point.position())
                  && (layout.adopted() || hasEntriesBelow(point)));
    }
    boolean isBag = work.options().mode() != WriteOptions.Mode.INSERT;
    work.suspects()
        .set(
            Suspect.Reason.UNREAD_ROWS,
            isBag && mayDouble && new SnapshotRereads(work, bag).settle());
    work.suspects().set(Suspect.Reason.SNAPSHOT_SENT_TWICE, isBag && marks.hasUnclearAttempt());
    for (TruncatePoint point : points) {
      if (point.reason() != TruncatePoint.Reason.IGNORED
          && latestSnapshots().stream()
              .noneMatch(each -> each.position().isAfter(point.position()))) {
        work.suspects().end(Suspect.Reason.ROWS_REPLACED);
      }
    }
  }

  /**
   * Makes the state again from the entries that no truncate point has ended, and says whether any
   * is a read that is not applied.
   */
  private boolean refill() throws SQLException {
    boolean rereads = false;
    bag.clear();
    Position applied = Position.START;
    Pages pages =
        new Pages(
            session, rows.byPosition(), Math.min(StoredTable.PAGE, work.budget().entriesPerRead()));
    while (pages.next()) {
      List<ChangelogEntry> entries =
          pages.rows().stream()
              .map(rows::entry)
              .filter(entry -> entry.op() != Op.TRUNCATE && work.rules().cutEnding(entry) == null)
              .toList();
      bag.apply(entries, applied);
      for (ChangelogEntry entry : entries) {
        rereads |= entry.op() == Op.READ && entry.has(Derivation.Flag.NOT_APPLIED);
        applied = entry.position().isAfter(applied) ? entry.position() : applied;
      }
    }
    return rereads;
  }

  private boolean hasEntriesBelow(TruncatePoint point) throws SQLException {
    return Select.from(session, layout.log())
        .where("{position} < ?", point.position().text())
        .exists();
  }

  /** Logs the changes that are new, and gives their entries. */
  private List<ChangelogEntry> log(List<Change> changes, PartitionWatermarks marks)
      throws SQLException {
    Iterator<KeylessDeduplicator> copies =
        copiesOf(changes.stream().filter(change -> change.op() != Op.TRUNCATE).toList()).iterator();
    Map<Row, KeylessDeduplicator.Copy> fresh = new LinkedHashMap<>();
    Map<Row, Row> claimed = new LinkedHashMap<>();
    for (Change change : changes) {
      int origin = work.metadata().idOf(change.stream());
      PartitionWatermark mark = marks.after(change, origin);
      if (change.op() == Op.TRUNCATE) {
        continue;
      }
      KeylessDeduplicator.Match match = match(change, origin, copies.next(), mark);
      work.count(change, match.arrival());
      KeylessDeduplicator.Copy copy = match.copy();
      if (copy != null) {
        Row place = copy.id().followedBy(copy.entry().position().text());
        if (match.isNew() || fresh.containsKey(place)) {
          fresh.put(place, copy);
        } else {
          claimed.put(place, place.followedBy(copy.entry().derivation().text()));
        }
      }
    }
    session.update(rows.derivations(), List.copyOf(claimed.values()));
    session.insert(
        layout.log(),
        fresh.values().stream().map(copy -> rows.row(copy.id(), copy.entry())).toList());
    List<ChangelogEntry> added =
        fresh.values().stream().map(KeylessDeduplicator.Copy::entry).toList();
    added.forEach(work::added);
    return added;
  }

  private KeylessDeduplicator.Match match(
      Change change, int origin, KeylessDeduplicator copies, PartitionWatermark mark)
      throws SQLException {
    if (change.op() != Op.READ) {
      return copies.match(change, origin, mark, work.rules());
    }
    SnapshotTracker snapshots = work.metadata().snapshots();
    TableSnapshot snapshot = snapshots.of(change, origin, work.options().epoch());
    KeylessDeduplicator.Match match =
        copies.matchRead(change, origin, mark, snapshot, work.rules());
    if (snapshot != null
        && match.copy() != null
        && !match.copy().entry().derivation().carriers().isEmpty()) {
      snapshots.markRepeated(snapshot);
    }
    return match;
  }

  /** For each change, the entries that look like it. */
  private List<KeylessDeduplicator> copiesOf(List<Change> changes) throws SQLException {
    KeylessTypeChange retype = KeylessTypeChange.of(work, bag);
    Map<String, KeylessDeduplicator> byId = new HashMap<>();
    Map<String, Change> older = new HashMap<>();
    List<KeylessDeduplicator> copies = new ArrayList<>(changes.size());
    for (Change change : changes) {
      requireBefore(change);
      String id = idOf(change);
      copies.add(byId.computeIfAbsent(id, key -> new KeylessDeduplicator(Row.of(key))));
      if (retype.mayFollow(change, work)) {
        // An id stands for one image, whatever the other is.
        older.put(
            id,
            change.after() == null ? change : change.withRows(change.key(), null, change.after()));
      }
    }
    List<Row> ids = byId.keySet().stream().sorted().map(Row::of).toList();
    session.lookup(
        layout.log(),
        ids,
        (row, i) ->
            Objects.requireNonNull(byId.get(Cells.text(ids.get(i), 0)))
                .add(new KeylessDeduplicator.Copy(ids.get(i), rows.entry(row))));
    Map<String, List<KeylessDeduplicator.Copy>> near =
        KeylessTypeChange.entriesUnder(
            older.keySet().stream()
                .map(KeylessTypeChange::prefixOf)
                .collect(Collectors.toCollection(TreeSet::new)),
            work);
    older.forEach(
        (id, change) ->
            near.getOrDefault(KeylessTypeChange.prefixOf(id), List.of()).stream()
                .filter(copy -> !id.equals(copy.id().get(0)))
                .filter(copy -> RowImages.holds(copy.entry(), change, work.rules()))
                .forEach(Objects.requireNonNull(byId.get(id))::add));
    return copies;
  }

  private void requireBefore(Change change) {
    boolean removes =
        work.options().mode() != WriteOptions.Mode.INSERT
            && (change.op() == Op.DELETE
                || (change.op() == Op.UPDATE && !change.stream().ordersByOffset()));
    if (removes && change.before() == null) {
      throw new BadRecordException(
          "Table %s has no key and the change has no before-image, so its row cannot be found. Name"
                  .formatted(layout.name())
              + " the key in primary.key.fields, or have the source send whole before-images"
              + " (REPLICA IDENTITY FULL).");
    }
  }

  /**
   * What the copies of a change share. The reads of a snapshot all have one position, so only their
   * records tell them apart.
   */
  private String idOf(Change change) throws SQLException {
    KafkaCoordinates coordinates = change.coordinates();
    String which =
        change.op() == Op.READ
            ? coordinates.partition() + "-" + coordinates.offset()
            : RowDigest.of(
                change.after() == null ? change.before() : change.after(), layout.columns());
    return work.metadata().idOf(change.stream()) + " " + change.identity() + " " + which;
  }
}
