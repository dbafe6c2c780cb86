package io.afterimage.store.changelog;

import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.List;

/**
 * Where a table with a key keeps its entries: a changelog, or with history off a compacted log.
 * Each result follows the order of the keys given.
 */
public sealed interface KeyLog permits Changelog, CompactedLog {
  static KeyLog of(Session session, TableLayout layout) {
    return layout.keepsHistory()
        ? new Changelog(session, layout)
        : new CompactedLog(session, layout);
  }

  /** Enough of each key's history to add changes that come after all of it. */
  List<HistoryWindow> ends(List<Row> keys, boolean withImages) throws SQLException;

  void write(List<KeyDelta> deltas, ReadBudget budget) throws SQLException;

  void write(TruncatePoint truncate) throws SQLException;
}
