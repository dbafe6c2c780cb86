package io.afterimage.sql;

/** One change to a table's columns. */
public sealed interface Alteration {
  /** Adds a column. One that is NOT NULL needs a default. */
  record Add(NewColumn column) implements Alteration {}

  /** Converts a column and its values. Both sides have the same name. */
  record Retype(SqlColumn from, SqlColumn to) implements Alteration {}

  /** Lets a column hold NULL. */
  record DropNotNull(String column) implements Alteration {}

  /** Removes a default, also that of a column added earlier in the same list. */
  record DropDefault(String column) implements Alteration {}
}
