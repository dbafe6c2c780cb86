package io.afterimage.store.keyed;

import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes to the state of a table with a key, and tells the listener before and after. */
final class KeyedState {
  private final TableContext table;
  private final TableLayout layout;

  KeyedState(TableContext table) {
    this.table = table;
    layout = table.layout();
  }

  /** Gives each key whose row has changed its current row, or none. */
  void write(List<KeyDelta> deltas) throws SQLException {
    List<Row> keys = new ArrayList<>(deltas.size());
    List<Row> rows = new ArrayList<>(deltas.size());
    List<Row> deleted = new ArrayList<>();
    for (KeyDelta delta : deltas) {
      if (!delta.rowChanged()) {
        continue;
      }
      keys.add(delta.key());
      ChangelogEntry current = delta.current();
      if (current == null) {
        deleted.add(delta.key());
      } else {
        rows.add(Objects.requireNonNull(current.after()));
      }
    }
    write(keys, rows, deleted);
  }

  void delete(List<Row> keys) throws SQLException {
    write(keys, List.of(), keys);
  }

  /** Deletes go first, since they free the values of other unique columns. */
  private void write(List<Row> keys, List<Row> rows, List<Row> deleted) throws SQLException {
    if (keys.isEmpty()) {
      return;
    }
    Session session = table.session();
    table.listener().beforeKeys(layout, keys);
    session.delete(layout.state(), deleted);
    if (table.options().mode() == WriteOptions.Mode.UPDATE) {
      session.update(layout.state(), rows);
    } else {
      session.upsert(layout.state(), rows);
    }
    table.listener().afterKeys(layout);
  }
}
