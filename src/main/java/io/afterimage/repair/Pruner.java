package io.afterimage.repair;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.Compaction;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.changelog.RowSizeEstimator;
import io.afterimage.store.keyed.StoredKeyUpdates;
import io.afterimage.store.keyless.RemovedRows;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.StoredTable.Logged;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Drops the entries of one table's changelog that are older than a time. Each step takes one page,
 * in a transaction under the table's lock, and leaves the changelog consistent, so pruning may stop
 * after any step.
 *
 * <p>A key keeps its last old entry, so that the state can still be rebuilt and a redelivered event
 * is still known to be old. Pruning this key before 12:00 drops the first two entries, takes the
 * before-image from the third, and moves the table's horizon to 11:00:
 *
 * <pre>
 * lsn 10  09:00  create  tier=basic   dropped
 * lsn 20  10:00  update  tier=silver  dropped
 * lsn 30  11:00  update  tier=gold    kept: the last old entry
 * lsn 40  13:00  update  tier=basic   kept: not old
 * </pre>
 */
public final class Pruner {
  /**
   * An update of a key arrives as a delete and a create. One half waits at least this long for the
   * other, which is Kafka's default retention.
   */
  private static final Duration WAIT_FOR_OTHER_HALF = Duration.ofDays(7);

  private static final long PAGE_BYTES = 4 << 20;

  private final String name;
  private final long beforeMs;
  private final KeyCursor cursor = new KeyCursor();
  private boolean removedRowsDone;
  private boolean changelogDone;
  private String keyUpdateDone = "";
  private long examined;
  private long removed;

  public Pruner(String table, Instant before) {
    name = table;
    beforeMs = before.toEpochMilli();
  }

  /** The time that long ago, but not before 1970. */
  public static Instant ago(Duration age) {
    return before(Instant.now(), age);
  }

  public static Instant before(Instant now, Duration age) {
    return age.toSeconds() < now.getEpochSecond() ? now.minus(age) : Instant.EPOCH;
  }

  /** Takes one step, and says whether more are needed. Call it outside a transaction. */
  public boolean step(Session session, Catalog catalog) throws SQLException {
    return new TableLock(session, catalog, name).take(this::step);
  }

  /** Takes all the steps, and tells {@code progress} how many entries each has read. */
  public void finish(Session session, Catalog catalog, LongConsumer progress) throws SQLException {
    new TableLock(session, catalog, name)
        .repeat(
            table -> {
              long earlier = examined;
              boolean more = step(table);
              progress.accept(examined - earlier);
              return more;
            });
  }

  /** How many entries have been dropped so far. */
  public long removed() {
    return removed;
  }

  private boolean step(StoredTable table) throws SQLException {
    if (changelogDone || !table.layout().keepsHistory()) {
      return pruneKeyUpdates(table.session());
    }
    if (!table.layout().hasKey() && !removedRowsDone) {
      pruneRemovedRows(table);
      removedRowsDone = true;
      return true;
    }
    changelogDone = table.layout().hasKey() ? !pruneKeyedPage(table) : !pruneKeylessPage(table);
    return true;
  }

  private List<Logged> page(StoredTable table) throws SQLException {
    Row done = cursor.in(table.layout().log());
    List<Logged> page =
        table.entriesAfter(done == null ? null : StoredTable.endOf(done), false, StoredTable.PAGE);
    examined += page.size();
    return page;
  }

  /**
   * Prunes the keys of one page, and says whether another page follows. The last key of a full page
   * may have more entries, so it is left to the next page unless it is the only one.
   */
  private boolean pruneKeyedPage(StoredTable table) throws SQLException {
    List<Logged> page = page(table);
    Map<Row, List<ChangelogEntry>> entriesByKey =
        page.stream()
            .collect(groupingBy(Logged::key, LinkedHashMap::new, mapping(Logged::entry, toList())));
    boolean full = page.size() == StoredTable.PAGE;
    Row incomplete = full ? page.get(page.size() - 1).key() : null;
    if (entriesByKey.size() > 1) {
      entriesByKey.remove(incomplete);
    }
    ChangelogEdits edits = new ChangelogEdits();
    entriesByKey.forEach((key, entries) -> prune(table, key, oldPrefix(entries), edits));
    write(edits, table);
    // A key that fills the page is read again until nothing more of it is dropped.
    if (!entriesByKey.containsKey(incomplete) || edits.dropped() == 0) {
      entriesByKey.keySet().forEach(cursor::moveTo);
    }
    return full;
  }

  /**
   * The entries of a key that may be pruned. Clocks step back, so an entry is old only if all
   * before it are: of entries at 09:00, 13:00 and 11:00, only the first is older than 12:00. An
   * entry that still waits for unchanged values from the row's previous key stays, and so do those
   * after it.
   */
  private List<ChangelogEntry> oldPrefix(List<ChangelogEntry> entries) {
    return entries.stream()
        .limit(Compaction.firstAwaitingOldRow(entries))
        .takeWhile(entry -> isOld(entry.source()))
        .toList();
  }

  private boolean isOld(SourceMetadata source) {
    return (source.tsMs() != null || source.capturedTsMs() != null) && source.millis() < beforeMs;
  }

  /**
   * Keeps what a table with no history would keep, and also the last entry that was applied. With
   * {@code delete.enabled=false}, that one holds the row which is still in the state. No other
   * image stays. The insert of a key update stays too, as an erasure's way to the earlier key.
   */
  private void prune(StoredTable table, Row key, List<ChangelogEntry> old, ChangelogEdits edits) {
    if (old.isEmpty()) {
      return;
    }
    Set<Position> kept = new HashSet<>();
    Compaction.of(old).forEach(entry -> kept.add(entry.position()));
    old.stream()
        .filter(entry -> entry.op() == Op.CREATE && entry.has(Flag.KEY_CHANGE))
        .forEach(entry -> kept.add(entry.position()));
    Optional<ChangelogEntry> applied =
        old.stream()
            .filter(entry -> !entry.has(Flag.NOT_APPLIED))
            .reduce((earlier, later) -> later);
    applied.ifPresent(entry -> kept.add(entry.position()));
    Optional<TruncatePoint> truncate =
        applied
            .filter(entry -> !entry.isDelete())
            .map(table::truncateEnding)
            .filter(point -> isOld(point.source()));
    boolean gap = false;
    boolean shortened = false;
    for (ChangelogEntry entry : old) {
      if (kept.contains(entry.position())) {
        boolean holdsRow = truncate.isEmpty() && applied.filter(entry::equals).isPresent();
        shortened |= keep(new Logged(key, entry), gap, holdsRow, edits);
      } else {
        edits.drop(new Logged(key, entry));
        shortened = true;
      }
      gap = !kept.contains(entry.position());
    }
    if (shortened) {
      old.forEach(edits::raiseHorizon);
      truncate.ifPresent(point -> edits.raiseHorizon(point.entry()));
    }
  }

  /** Leaves an entry only the image of a row that still stands, and says whether it lost any. */
  private static boolean keep(
      Logged logged, boolean afterGap, boolean holdsRow, ChangelogEdits edits) {
    ChangelogEntry entry = logged.entry();
    boolean losesBefore =
        entry.beforeOrigin() != null && entry.beforeOrigin() != BeforeImageOrigin.UNKNOWN;
    boolean losesAfter = !holdsRow && !entry.isDelete() && !entry.has(Flag.NO_AFTER);
    Derivation derivation = entry.derivation();
    if (losesBefore) {
      edits.dropBeforeImage(logged);
    }
    if (losesAfter) {
      edits.dropAfterImage(logged);
      derivation = derivation.with(Flag.NO_AFTER);
    }
    edits.mark(
        logged, afterGap || losesBefore || losesAfter ? derivation.with(Flag.PRUNED) : derivation);
    return losesBefore || losesAfter;
  }

  /** With no key, the entries of a removed row stay to tell duplicates by, but not their images. */
  private void pruneRemovedRows(StoredTable table) throws SQLException {
    String removal =
        "{before_origin} IN ('event', 'restored') AND COALESCE({ts_ms}, {captured_ts_ms}) < "
            + beforeMs;
    if (table.distinct(ChangelogColumn.OP, removal, 1).isEmpty()) {
      return;
    }
    new RemovedRows(table, entry -> isOld(entry.source()))
        .forEachPage(
            images -> {
              ChangelogEdits edits = new ChangelogEdits();
              images.forEach(image -> drop(image, edits));
              write(edits, table);
            });
  }

  private static void drop(RemovedRows.Image image, ChangelogEdits edits) {
    Logged logged = image.logged();
    Derivation derivation = logged.entry().derivation();
    edits.raiseHorizon(logged.entry());
    if (image.isAfter()) {
      edits.dropAfterImage(logged);
      edits.mark(logged, derivation.with(Flag.NO_AFTER));
    } else {
      edits.dropBeforeImage(logged);
      edits.mark(logged, logged.entry().isDelete() ? derivation.with(Flag.PRUNED) : derivation);
    }
  }

  private void write(ChangelogEdits edits, StoredTable table) throws SQLException {
    edits.write(table);
    removed += edits.dropped();
  }

  /**
   * Prunes one page of a keyless table, and says whether another follows. Only the changelog tells
   * a redelivered event from an identical change there, so an entry can be dropped only if an old
   * truncate point has ended its row.
   */
  private boolean pruneKeylessPage(StoredTable table) throws SQLException {
    if (table.rules().truncatePoints().stream().noneMatch(point -> isOld(point.source()))) {
      return false;
    }
    List<Logged> page = page(table);
    ChangelogEdits edits = new ChangelogEdits();
    for (Logged logged : page) {
      ChangelogEntry entry = logged.entry();
      TruncatePoint point =
          entry.op() == Op.TRUNCATE ? null : table.rules().truncatePointEnding(entry);
      if (point != null && isOld(point.source()) && isOld(entry.source())) {
        edits.drop(logged);
        edits.raiseHorizon(entry);
        edits.raiseHorizon(point.entry());
      }
    }
    write(edits, table);
    if (page.size() < StoredTable.PAGE) {
      return false;
    }
    Row incomplete = page.get(page.size() - 1).key();
    Row lastWhole =
        page.stream()
            .map(Logged::key)
            .filter(id -> !id.equals(incomplete))
            .reduce((earlier, later) -> later)
            .orElse(null);
    if (lastWhole != null || edits.dropped() == 0) {
      cursor.moveTo(lastWhole == null ? incomplete : lastWhole);
    }
    return true;
  }

  /** Prunes one page of the rows that the halves of key updates store for each other. */
  private boolean pruneKeyUpdates(Session session) throws SQLException {
    SqlTable all = new Bookkeeping(session.dialect()).keyUpdates();
    List<Row> page =
        new RowSizeEstimator(session, all)
            .page(Row.of(name, keyUpdateDone), StoredTable.PAGE, PAGE_BYTES);
    long givenUp = Math.min(beforeMs, ago(WAIT_FOR_OTHER_HALF).toEpochMilli());
    session.delete(
        all,
        page.stream()
            .filter(row -> row.number(4) < (StoredKeyUpdates.isComplete(row) ? beforeMs : givenUp))
            .map(row -> Row.of(name, row.get(1)))
            .toList());
    page.forEach(row -> keyUpdateDone = row.text(1));
    return !page.isEmpty();
  }
}
