package io.afterimage.repair;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.types.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a walk through a table's keys has come. It lasts from one transaction to the next. */
final class KeyCursor {
  private List<SqlColumn> columns = List.of();
  private @Nullable Row key;

  /** The last key that is done. If the key's columns have changed, the walk starts again. */
  @Nullable Row in(SqlTable table) {
    if (!table.key().equals(columns)) {
      columns = table.key();
      key = null;
    }
    return key;
  }

  void moveTo(Row done) {
    key = done;
  }
}
