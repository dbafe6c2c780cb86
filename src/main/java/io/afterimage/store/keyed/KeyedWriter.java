package io.afterimage.store.keyed;

import static java.util.stream.Collectors.toMap;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.KeyHistory;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.TableContext;
import io.afterimage.store.table.TableWriter;
import io.afterimage.text.Log;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Writes to a table with a key: reads each key's history, reduces, and writes the difference. */
public final class KeyedWriter implements TableWriter {
  private static final Log LOG = Log.of(KeyedWriter.class);

  /** How many keys are worked on at once where a cut touches the whole table. */
  private static final int PAGE = 1000;

  private final TableContext work;
  private final Session session;
  private final Layout layout;
  private final KeyLog log;
  private final HistoryLoader loader;
  private final SelfCheck check;
  private final Arrivals arrivals;
  private final RevisionWriter writer;

  public KeyedWriter(TableContext work) {
    this.work = work;
    session = work.session();
    layout = work.layout();
    log = KeyLog.of(session, layout);
    loader = new HistoryLoader(work, log);
    check = new SelfCheck(work, log);
    arrivals = new Arrivals(work, check);
    writer = new RevisionWriter(work, log, check);
  }

  @Override
  public void write(List<Change> changes, List<TruncatePoint> points) throws SQLException {
    List<TruncatePoint> partial = new ArrayList<>();
    for (TruncatePoint point : points) {
      if (point.reason() == TruncatePoint.Reason.TRUNCATE && work.metadata().endsAll(point)) {
        work.clearState();
      } else if (point.reason() != TruncatePoint.Reason.IGNORED) {
        partial.add(point);
      }
    }
    apply(withKeyChangesMarked(changes));
    for (TruncatePoint point : partial) {
      endRowsBelow(point);
    }
    endMarks(changes, points);
    for (TruncatePoint point : work.metadata().unlogged()) {
      if (point.reason() != TruncatePoint.Reason.SNAPSHOT) {
        log.write(point);
      }
      work.metadata().markLogged(point);
    }
  }

  private void apply(List<Change> changes) throws SQLException {
    List<KeyBatch> batches = byKey(changes);
    if (loader.forChanges(batches).loadAtOnce()) {
      settle(batches);
    } else {
      handOverOldRows(batches, changes);
      loader.forChanges(deletesFirst(batches)).forEach(this::settle);
    }
    settleStaleKeys();
    arrivals.finish();
  }

  /** Deletes free the values of other unique columns, also for the rows of a later slice. */
  private static List<KeyBatch> deletesFirst(List<KeyBatch> batches) {
    return batches.stream().sorted(Comparator.comparing(KeyedWriter::leavesRow)).toList();
  }

  private static boolean leavesRow(KeyBatch batch) {
    return batch.changes.isEmpty() || batch.changes.get(batch.changes.size() - 1).after() != null;
  }

  /**
   * A new key may be in an earlier slice than its old one, and would lack its large values until
   * then. A column may not allow that, so the old keys leave their rows first.
   */
  private void handOverOldRows(List<KeyBatch> batches, List<Change> changes) throws SQLException {
    if (changes.stream().noneMatch(KeyedWriter::takesOldRow)) {
      return;
    }
    Map<Row, KeyBatch> byKey = batches.stream().collect(toMap(batch -> batch.key, batch -> batch));
    List<KeyBatch> left =
        changes.stream()
            .filter(change -> change.op() == Op.DELETE && RowImages.isHalfOfKeyChange(change))
            .map(change -> Objects.requireNonNull(byKey.get(change.key())))
            .distinct()
            .toList();
    loader.forChanges(left).forEach(this::leaveRows);
  }

  private void leaveRows(List<KeyBatch> slice) throws SQLException {
    List<KeyHistory> timelines = new ArrayList<>();
    for (KeyBatch batch : loaded(slice)) {
      KeyHistory history = timeline(batch);
      for (Change change : batch.changes) {
        work.place(change, history);
      }
      if (history.isTouched()) {
        timelines.add(history);
      }
    }
    writer.revise(timelines);
  }

  private static boolean takesOldRow(Change change) {
    return change.op() == Op.CREATE && RowImages.hasUnchanged(change.after());
  }

  private static List<KeyBatch> byKey(List<Change> changes) {
    Map<Row, KeyBatch> batches = new LinkedHashMap<>(2 * changes.size());
    for (Change change : changes) {
      batches.computeIfAbsent(change.key(), KeyBatch::new).changes.add(change);
    }
    return List.copyOf(batches.values());
  }

  private void endMarks(List<Change> changes, List<TruncatePoint> points) throws SQLException {
    check.cut(points);
    for (Change change : changes) {
      if (change.hints().contains(Hint.SNAPSHOT_END)) {
        int origin = work.metadata().idOf(change.stream());
        check.snapshotEnded(
            TruncatePoint.of(TruncatePoint.Reason.SNAPSHOT, change, origin, work.rules().epoch()));
      }
    }
  }

  /** Without headers, a key change still shows where both its halves are in one batch. */
  private static List<Change> withKeyChangesMarked(List<Change> changes) {
    Set<SourcePosition> unmarked = new HashSet<>();
    for (Change change : changes) {
      if (takesOldRow(change) && !change.hints().contains(Hint.KEY_CHANGE)) {
        unmarked.add(change.position());
      }
    }
    if (unmarked.isEmpty()) {
      return changes;
    }
    return changes.stream()
        .map(
            change ->
                change.op() == Op.DELETE && unmarked.contains(change.position())
                    ? change.withHint(Hint.KEY_CHANGE)
                    : change)
        .toList();
  }

  /** Writes the keys that their changes alter. */
  private void settle(List<KeyBatch> slice) throws SQLException {
    writer.settle(arrivals.accept(loaded(slice)));
    settleLong(slice);
  }

  /** Works out keys again that have no changes. */
  private void rework(List<KeyBatch> slice) throws SQLException {
    writer.settle(loaded(slice).stream().map(this::timeline).toList());
    settleLong(slice);
  }

  private static List<KeyBatch> loaded(List<KeyBatch> slice) {
    return slice.stream().filter(batch -> !batch.isLong).toList();
  }

  private void settleLong(List<KeyBatch> slice) throws SQLException {
    for (KeyBatch batch : slice) {
      if (batch.isLong && log instanceof Changelog changelog) {
        new ChunkedHistoryWriter(work, changelog, writer, batch.key).write(batch, arrivals);
      }
    }
  }

  /** Writes the keys that were waiting for a row, and those that were waiting for theirs. */
  private void settleStaleKeys() throws SQLException {
    for (Map<Row, Position> stale = writer.takeStaleKeys();
        !stale.isEmpty();
        stale = writer.takeStaleKeys()) {
      loader.from(stale).forEach(this::rework);
    }
  }

  private KeyHistory timeline(KeyBatch batch) {
    return new KeyHistory(batch.key, batch.history, work.rules());
  }

  /**
   * Goes through the state for the rows that a cut ends, and repairs what was derived across it.
   */
  private void endRowsBelow(TruncatePoint point) throws SQLException {
    boolean shared = work.rules().streams().size() > 1;
    if (shared) {
      LOG.warn(
          "Table {} is fed by several source tables or connectors. The {} of {} ends only the rows"
              + " that came from there.",
          layout.name(),
          point.reason().label(),
          work.rules().streams().get(point.stream()).table());
    }
    SqlTable stateKeys = layout.state().withColumns(layout.state().key());
    List<Row> page = session.page(stateKeys, null, PAGE);
    while (!page.isEmpty()) {
      List<KeyBatch> batches = page.stream().map(KeyBatch::new).toList();
      loader.loadEnds(batches, false);
      List<KeyBatch> ended = new ArrayList<>();
      for (KeyBatch batch : batches) {
        ChangelogEntry last = batch.history.last();
        if (last == null ? !shared : point.ends(last)) {
          ended.add(batch);
        }
      }
      end(ended, point);
      page = session.page(stateKeys, page.get(page.size() - 1), PAGE);
    }
    // This batch's own entries were worked out with the cut in view.
    if (log instanceof Changelog changelog
        && work.metadata().progress().highest().isAfter(point.position())) {
      changelog.forKeysDerivedAcross(
          point,
          keys -> {
            loader
                .from(keys.stream().collect(toMap(key -> key, key -> point.position())))
                .forEach(this::rework);
            settleStaleKeys();
          });
    }
  }

  /** A truncate's one row speaks for all the keys that it ends; a sweep is logged for each. */
  private void end(List<KeyBatch> batches, TruncatePoint point) throws SQLException {
    if (point.reason() == TruncatePoint.Reason.TRUNCATE) {
      List<Row> keys = KeyBatch.keys(batches);
      writer.writeState(keys, List.of(), keys);
    } else {
      loader.withRows(batches).forEach(this::rework);
      settleStaleKeys();
    }
  }
}
