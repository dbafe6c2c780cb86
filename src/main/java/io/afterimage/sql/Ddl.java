package io.afterimage.sql;

import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Looks at tables and builds the statements that change them. It runs no DDL itself, so that the
 * same text can be executed or shown to a person.
 */
public interface Ddl {
  /** Starts the name of an index that a view made, and makes again if it is dropped. */
  String JOIN_INDEX = "afterimage_join_";

  /** Starts the name of an index for {@link Session#deleteCopies}. A change of type drops it. */
  String ROW_INDEX = "afterimage_rows_";

  /** The table of exactly this name, or else the only one that differs from it in letter case. */
  Optional<ExistingTable> inspect(TableName table) throws SQLException;

  /** Whether {@link #inspect} would find it. */
  boolean exists(TableName table) throws SQLException;

  boolean viewExists(TableName view) throws SQLException;

  boolean schemaExists(String schema) throws SQLException;

  /** All indexes of a table that exists. */
  List<ExistingIndex> indexes(TableName table) throws SQLException;

  /** Whether an index can save a query the sorting of its rows. */
  boolean readsIndexesInOrder();

  /** The most columns that a state table may have. Its changelog has twice as many. */
  int columnLimit();

  /** The type that Debezium's JDBC sink would create in place of ours, where that loses nothing. */
  String debeziumSinkType(String sqlType);

  /** Does nothing where the schema exists. */
  String createSchema(String schema);

  /** Whether values of this type can be written to and read from a column of that real type. */
  boolean accepts(String sqlType, Type type);

  /** Whether this column of a table may hold two different texts to be equal. */
  boolean mayMergeTexts(TableName table, SqlColumn column) throws SQLException;

  List<String> createTable(TableName table, List<NewColumn> columns, List<SqlColumn> primaryKey);

  /** As {@link #createTable}, for a table whose rows are replaced again and again. */
  default List<String> createUpdatedTable(
      TableName table, List<NewColumn> columns, List<SqlColumn> primaryKey) {
    return createTable(table, columns, primaryKey);
  }

  /** The index's name must be unique in the schema. */
  String createIndex(String name, TableName table, List<SqlColumn> columns, boolean unique);

  /** Those of a row's columns that a {@link #ROW_INDEX} can hold; none where none would help. */
  List<SqlColumn> rowIndexColumns(List<SqlColumn> columns);

  /** An index of {@link #rowIndexColumns}, for which no value is too large. */
  String createRowIndex(String name, TableName table, List<SqlColumn> columns);

  /** The names of the table's indexes that start with {@link #ROW_INDEX}. */
  List<String> rowIndexes(TableName table) throws SQLException;

  List<String> dropRowIndexes(TableName table) throws SQLException;

  /**
   * The statements that make all these changes, keeping rows and indexes. Drop the views on the
   * table before a {@link Alteration.Retype}.
   */
  List<String> alter(ExistingTable table, List<Alteration> changes) throws SQLException;

  /** Gives each column in the map its new name. */
  List<String> renameColumns(ExistingTable table, Map<String, String> names) throws SQLException;

  /** The table stays in its schema. */
  List<String> renameTable(ExistingTable table, String newName) throws SQLException;

  /** The value as a constant that a statement can assign to the column. */
  String literal(SqlColumn column, Object value);

  /** Does nothing where there is no such table. */
  String dropTable(TableName table);

  String createView(TableName view, String query);

  /** Does nothing where there is no such view. */
  String dropView(TableName view);

  /** The name that the database stores for an identifier written without quotes. */
  String fold(String identifier);

  /** Whether two columns of a table may differ in letter case alone. */
  boolean caseSensitive();

  /** Whether the database takes this identifier as it is, neither refusing nor cutting it. */
  boolean fits(String identifier);

  /** The names that the database keeps for columns of its own. */
  List<String> systemColumns();

  /** Whether a table can be put in a schema. */
  boolean hasSchemas();

  /** One name in the connection's own schema, for a qualified name that cannot stand as it is. */
  String flatten(List<String> parts);
}
