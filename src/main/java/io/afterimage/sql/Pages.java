package io.afterimage.sql;

import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks through a table in the order of its key, a page at a time. Each page starts after the last
 * key of the one before, so the caller may write to the table in between.
 */
public final class Pages {
  private final Session session;
  private final SqlTable table;
  private final int[] key;
  private int size;
  private @Nullable Object first;
  private @Nullable Row after;
  private List<Row> rows = List.of();

  /** The table's columns must include its key's. */
  public Pages(Session session, SqlTable table, int size) {
    this.session = session;
    this.table = table;
    this.size = size;
    key = table.key().stream().mapToInt(table.columns()::indexOf).toArray();
  }

  /** Keeps to the rows after this key that have the same value in its first column. */
  public Pages within(Row start) {
    after = start;
    first = start.get(0);
    return this;
  }

  /** Sets the size of the pages from here on. */
  public void resize(int rowsPerPage) {
    size = rowsPerPage;
  }

  /** Reads the next page, and says whether it has any row. */
  public boolean next() throws SQLException {
    rows = session.page(table, after, size);
    if (first != null) {
      rows = rows.stream().takeWhile(row -> Objects.equals(first, row.get(key[0]))).toList();
    }
    if (rows.isEmpty()) {
      return false;
    }
    after = rows.get(rows.size() - 1).select(key);
    return true;
  }

  public List<Row> rows() {
    return rows;
  }
}
