package io.afterimage.sql;

import java.sql.SQLException;
import io.afterimage.change.Type;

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

  /** Whether a rollback undoes DDL. */
  boolean transactionalDdl();

  Fault classify(SQLException error);

  /** The error in one line, with no row value and no password. */
  String describe(SQLException error);
}
