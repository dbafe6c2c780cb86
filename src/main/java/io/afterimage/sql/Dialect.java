package io.afterimage.sql;

import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.List;

/** What differs between databases, apart from moving rows. */
public interface Dialect {
  String quote(String identifier);

  String quote(TableName table);

  /**
   * The column that holds this type's values exactly.
   *
   * @param indexed whether it is part of a key; such a column compares and sorts by code point
   */
  SqlColumn column(String name, Type type, boolean indexed);

  /**
   * The indexed columns of one key, sized so that they fit in one index beside an {@link
   * #asciiColumn} of 255 characters.
   */
  default List<SqlColumn> keyColumns(List<Column> key) {
    return key.stream().map(column -> column(column.name(), column.type(), true)).toList();
  }

  /** An indexed column of ASCII text, which leaves more of an index to the key than other text. */
  default SqlColumn asciiColumn(String name, int length) {
    return column(name, Type.of(Kind.TEXT, length), true);
  }

  /** The database's name, for messages. */
  String name();

  /** Whether a rollback undoes DDL. */
  boolean transactionalDdl();

  ErrorKind classify(SQLException error);

  /**
   * Whether the work gave up waiting for another session's lock, as in a {@link BlockedException}.
   */
  boolean isLockTimeout(SQLException error);

  /** The error in one line, with no row value and no password. */
  String describe(SQLException error);
}
