package io.afterimage.dialect;

import static io.afterimage.dialect.BoundTable.all;
import static io.afterimage.dialect.BoundTable.list;

import io.afterimage.dialect.BoundTable.BoundColumn;
import java.util.List;

/**
 * The bulk statements of a database that can take all rows of a batch as one table and join it. The
 * target is {@code t}. The source is {@code u}, with columns {@code c0}, {@code c1} and so on.
 */
public final class JoinedRows {
  private JoinedRows() {}

  /** The query that gives an INSERT its rows. */
  public static String select(BoundTable table, String source) {
    return "SELECT " + list(table.columns(), JoinedRows::value) + " FROM " + source;
  }

  public static String update(BoundTable table, String source) {
    String assignments = list(table.values(), column -> column.name() + " = " + value(column));
    return "UPDATE %s t SET %s FROM %s WHERE %s"
        .formatted(table.name(), assignments, source, matches(table.keyInRow()));
  }

  /** The source holds only keys. */
  public static String delete(BoundTable table, String source) {
    return "DELETE FROM %s t USING %s WHERE %s"
        .formatted(table.name(), source, matches(table.key()));
  }

  public static String matches(List<BoundColumn> key) {
    return all(key, column -> "t." + column.name() + " = " + value(column));
  }

  /** The column's name in the source. */
  public static String column(BoundColumn column) {
    return "c" + column.index();
  }

  private static String value(BoundColumn column) {
    return column.codec().from("u." + column(column));
  }
}
