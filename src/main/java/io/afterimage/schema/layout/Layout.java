package io.afterimage.schema.layout;

import io.afterimage.change.Change;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.util.List;
import java.util.Set;

/** The tables that stand for one source table, at one moment of their evolution. Immutable. */
public interface Layout {
  /** The name that changes carry. */
  String name();

  /** Every column ever seen, in its widest type. A column keeps its place for good. */
  List<Column> columns();

  /** The places of the key's columns; empty for a table with no key. */
  int[] keyColumns();

  /** The places, within the key, of columns in which the state may take two texts for one. */
  List<Integer> looseKeyParts();

  /** The places of the other columns, ascending. */
  int[] valueColumns();

  /** Whether the state's column at this place can hold NULL. */
  boolean nullable(int index);

  /** Whether the state may hold rows that no event brought. */
  boolean adopted();

  /** The state table. Its columns follow {@link #columns()}. */
  SqlTable state();

  /** Whether {@link #log()} holds every change, or only each key's last. */
  boolean keepsHistory();

  /**
   * The log. Its columns are the key's, each {@link ChangelogColumn}, and then, with history, the
   * before-image and the after-image of {@link #valueColumns()}; without, one binary column, {@code
   * carried}. Its {@code key()} is the key's columns. With history they are nullable, for a
   * truncate's row, and a unique index has them and {@code position}; without, they are the primary
   * key. A table with no key always keeps history, and a text column {@code change_id} stands in
   * for the key.
   */
  SqlTable log();

  /** The state tables that this one's foreign keys point to. */
  Set<TableName> parents();

  /**
   * The change with its rows in the order and types of {@link #columns()}, and {@link
   * Missing#ABSENT} where its shape has no such column. Equal keys come out equal.
   */
  Change project(Change change);

  /** A row stored when the table had those types, in today's types. Later columns take defaults. */
  Row refit(List<Type> types, Row row);
}
