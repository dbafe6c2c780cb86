package io.afterimage.sql;

import java.util.List;

/**
 * Some or all columns of a table. Rows that are written or read follow {@code columns}.
 *
 * @param key the columns that find a row, in the order of their index
 */
public record SqlTable(TableName name, List<SqlColumn> columns, List<SqlColumn> key) {
  /** The column of exactly this name, which must be among them. */
  public SqlColumn column(String wanted) {
    return columns.stream().filter(column -> column.name().equals(wanted)).findAny().orElseThrow();
  }

  public SqlTable withColumns(List<SqlColumn> others) {
    return new SqlTable(name, others, key);
  }

  public SqlTable withKey(List<SqlColumn> others) {
    return new SqlTable(name, columns, others);
  }
}
