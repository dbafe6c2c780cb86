package io.afterimage.store.keyed;

import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.sql.Pages;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.text.Log;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies truncate points to a table with a key. A truncate ends only the rows below its position,
 * since other partitions may already have brought newer ones.
 */
final class KeyedTruncates {
  private static final Log LOG = Log.of(KeyedTruncates.class);

  private final TableContext table;
  private final KeyLog log;
  private final KeyedState state;
  private final HistoryLoader loader;
  private final KeyedWriter writer;

  KeyedTruncates(
      TableContext table, KeyLog log, KeyedState state, HistoryLoader loader, KeyedWriter writer) {
    this.table = table;
    this.log = log;
    this.state = state;
    this.loader = loader;
    this.writer = writer;
  }

  /** Empties the state for a truncate above all its rows. Gives the points that may spare some. */
  List<TruncatePoint> clearIfAllRowsEnd(List<TruncatePoint> points) throws SQLException {
    List<TruncatePoint> partial = new ArrayList<>();
    table.noteLostRows(
        points.stream().filter(point -> point.cause() == TruncatePoint.Cause.TRUNCATE),
        this::holdsUnloggedRows);
    for (TruncatePoint point : points) {
      if (point.cause() == TruncatePoint.Cause.TRUNCATE && table.metadata().endsAll(point)) {
        table.clearState(point.entry());
      } else if (point.cause() != TruncatePoint.Cause.IGNORED) {
        partial.add(point);
      }
    }
    return partial;
  }

  /** Among shards, a truncate spares the rows that no event brought. */
  private boolean holdsUnloggedRows() throws SQLException {
    if (table.rules().streams().size() > 1) {
      return false;
    }
    for (Pages pages = keysOfState(); pages.next(); ) {
      if (log.ends(pages.rows(), false).stream().anyMatch(end -> end.last() == null)) {
        return true;
      }
    }
    return false;
  }

  private Pages keysOfState() {
    SqlTable rows = table.layout().state();
    return new Pages(table.session(), rows.keyOnly(), StoredTable.PAGE);
  }

  void endRowsBelow(List<TruncatePoint> points) throws SQLException {
    for (TruncatePoint point : points) {
      endRows(point);
      rewriteEntriesDerivedAcross(point);
    }
  }

  private void endRows(TruncatePoint point) throws SQLException {
    boolean shared = table.rules().streams().size() > 1;
    if (shared) {
      LOG.warn(
          "Table {} is fed by several source tables or connectors. The {} of {} ends only the rows"
              + " that came from there.",
          table.layout().name(),
          point.cause().label(),
          table.rules().streams().get(point.stream()).table());
    }
    Pages pages = keysOfState();
    while (pages.next()) {
      List<KeyBatch> keys = pages.rows().stream().map(KeyBatch::new).toList();
      loader.loadLastEntries(keys, false);
      List<KeyBatch> ended = new ArrayList<>();
      for (KeyBatch key : keys) {
        ChangelogEntry last = key.history.last();
        if (last == null ? !shared : point.ends(last)) {
          ended.add(key);
        }
      }
      // A truncate's one entry speaks for all the keys that it ends. A sweep is logged for each.
      if (point.cause() == TruncatePoint.Cause.TRUNCATE) {
        state.end(KeyBatch.keys(ended), point.entry());
      } else {
        writer.rewrite(loader.withRows(ended));
      }
    }
  }

  /**
   * An entry above a late truncate may have restored its before-image from a row that the truncate
   * had ended. This batch's own entries were resolved with the truncate in view.
   */
  private void rewriteEntriesDerivedAcross(TruncatePoint point) throws SQLException {
    if (table.metadata().progress().highest().isAfter(point.position())) {
      writer.deriveAgainFrom(point.position(), point.cause() == TruncatePoint.Cause.SNAPSHOT);
    }
  }

  /** Gives each truncate its entry, also those that came before the table existed. */
  void writeEntries() throws SQLException {
    for (TruncatePoint point : table.metadata().unlogged()) {
      if (point.cause() != TruncatePoint.Cause.SNAPSHOT) {
        log.write(point);
      }
      table.metadata().markLogged(point);
    }
  }
}
