package io.afterimage.store;

import io.afterimage.change.HistoryWindow;
import io.afterimage.change.KeyDelta;
import io.afterimage.change.Row;
import io.afterimage.change.TruncatePoint;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.List;

/** Where a table with a key keeps its entries. Each result follows the order of the keys given. */
sealed interface KeyLog permits Changelog, CompactedLog {
  static KeyLog of(Session session, Layout layout) {
    return layout.keepsHistory()
        ? new Changelog(session, layout)
        : new CompactedLog(session, layout);
  }

  /** Enough of each key's history to add changes that come after all of it. */
  List<HistoryWindow> ends(List<Row> keys, boolean withImages) throws SQLException;

  void write(List<KeyDelta> deltas, ReadBudget budget) throws SQLException;

  void write(TruncatePoint truncate) throws SQLException;
}
