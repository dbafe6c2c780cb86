package io.afterimage.sql;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Some or all columns of a table. Rows that are written or read follow {@code columns}.
 *
 * @param key the columns that find a row, in the order of their index
 * @param deleted a flag that hides its row from every read of the table, but not from writes
 */
public record SqlTable(
    TableName name, List<SqlColumn> columns, List<SqlColumn> key, @Nullable SqlColumn deleted) {
  public SqlTable(TableName name, List<SqlColumn> columns, List<SqlColumn> key) {
    this(name, columns, key, null);
  }

  /** The condition that a row under that alias is not hidden; empty where none is. */
  public Optional<String> isLive(String alias, Dialect dialect) {
    return Optional.ofNullable(deleted)
        .map(flag -> alias + "." + dialect.quote(flag.name()) + " IS NOT TRUE");
  }

  /** The same table with another flag. With null, reads see all its rows. */
  public SqlTable hiding(@Nullable SqlColumn flag) {
    return new SqlTable(name, columns, key, flag);
  }

  /** The column of exactly this name, which must be among them. */
  public SqlColumn column(String wanted) {
    return columns.stream().filter(column -> column.name().equals(wanted)).findAny().orElseThrow();
  }

  public SqlTable withColumns(List<SqlColumn> others) {
    return new SqlTable(name, others, key, deleted);
  }

  public SqlTable keyOnly() {
    return withColumns(key);
  }

  public SqlTable withKey(List<SqlColumn> others) {
    return new SqlTable(name, columns, others, deleted);
  }
}
