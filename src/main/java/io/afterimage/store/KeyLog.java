package io.afterimage.store;

import io.afterimage.change.Cut;
import io.afterimage.change.History;
import io.afterimage.change.Revision;
import io.afterimage.change.Row;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.List;

/** Where a table with a key keeps its entries. Each result follows the order of the keys given. */
sealed interface KeyLog permits Changelog, LastChanges {
  static KeyLog of(Session session, Layout layout) {
    return layout.keepsHistory()
        ? new Changelog(session, layout)
        : new LastChanges(session, layout);
  }

  /** Enough of each key's history to add changes that come after all of it. */
  List<History> ends(List<Row> keys, boolean withImages) throws SQLException;

  void write(List<Revision> revisions, Budget budget) throws SQLException;

  void write(Cut truncate) throws SQLException;
}
