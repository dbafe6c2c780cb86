package io.afterimage.schema.layout;

import io.afterimage.change.Change;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.definition.ColumnDefinition;
import io.afterimage.schema.definition.MetadataColumn;
import io.afterimage.schema.definition.Privacy;
import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Column;
import io.afterimage.types.Conversion;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that stand for one source table, at one moment of their evolution: its definition,
 * joined with what the database says of them. It never changes.
 *
 * <p>For a source table {@code (id, name, email)} with the key {@code id}, the columns are:
 *
 * <pre>
 * state                 id, name, email
 * log with history      id, position … derivation, before_name, before_email, after_name, after_email
 * log without history   id, position … derivation, carried
 * </pre>
 */
public final class TableLayout {
  /** Row schemas that are inferred from values can be many. */
  private static final int MOST_PROJECTORS = 256;

  private static final int OWN_COLUMNS = ChangelogColumn.values().length;

  private final TableDefinition definition;
  private final List<Column> columns;
  private final int[] keyColumns;
  private final int[] valueColumns;
  private final SqlTable state;
  private final SqlTable metadataColumns;
  private final SqlTable log;
  private final Set<TableName> parents;
  private final List<Integer> looseKeyParts = new ArrayList<>();
  private final BitSet nullable = new BitSet();
  private final List<Type> storedTypes = new ArrayList<>();

  /** Asked for each change, so by identity: an {@code LruCache} would hash every column. */
  private final IdentityHashMap<RowSchema, RowProjector> projectors = new IdentityHashMap<>();

  public TableLayout(MetadataCache metadata, TableDefinition definition) throws SQLException {
    this.definition = definition;
    columns = definition.columns().stream().map(ColumnDefinition::column).toList();
    keyColumns = definition.key().stream().mapToInt(Integer::intValue).toArray();
    valueColumns = definition.valueColumns().stream().mapToInt(Integer::intValue).toArray();
    PlannedTables tables = new PlannedTables(metadata, definition);
    metadataColumns = tables.withActualTypes(tables.metadata());
    state =
        tables
            .withActualTypes(tables.state())
            .hiding(softDeletes() ? metadataColumns.columns().get(keyColumns.length) : null);
    log = tables.withActualTypes(tables.log(definition.tables().log()));
    Optional<ExistingTable> existing = metadata.table(state.name());
    parents = existing.map(ExistingTable::parents).orElse(Set.of());
    for (SqlColumn column : state.key()) {
      if (column.type().kind() == Kind.TEXT && metadata.ddl().mayMergeTexts(state.name(), column)) {
        looseKeyParts.add(state.key().indexOf(column));
      }
    }
    for (SqlColumn column : state.columns()) {
      storedTypes.add(
          existing
              .flatMap(table -> metadata.column(table, column.name()))
              .map(ExistingColumn::type)
              .orElse(column.type()));
    }
    for (int index : valueColumns) {
      String name = state.columns().get(index).name();
      nullable.set(
          index,
          existing
              .flatMap(table -> metadata.column(table, name))
              .map(ExistingColumn::nullable)
              .orElse(columns.get(index).optional()));
    }
  }

  /** The name that changes carry. */
  public String name() {
    return definition.name();
  }

  /** Every column ever seen, in its widest type. A column keeps its index for good. */
  public List<Column> columns() {
    return columns;
  }

  /** The indexes of the key's columns; empty for a table with no key. */
  public int[] keyColumns() {
    return keyColumns;
  }

  public boolean hasKey() {
    return keyColumns.length > 0;
  }

  /** The indexes of the other columns, ascending. */
  public int[] valueColumns() {
    return valueColumns;
  }

  /**
   * The indexes, within the key, of the columns in which the state may take two texts for one, as a
   * collation that ignores case does with "a" and "A".
   */
  public List<Integer> looseKeyParts() {
    return Collections.unmodifiableList(looseKeyParts);
  }

  /** The widest type that the state's column at this index holds. */
  Type storedType(int index) {
    return storedTypes.get(index);
  }

  /** Whether the state's column at this index can hold NULL. */
  public boolean nullable(int index) {
    return nullable.get(index);
  }

  /** The indexes of the columns in which the row has a NULL that the state cannot hold. */
  public int[] refusedNulls(Row row) {
    return IntStream.of(valueColumns)
        .filter(index -> row.get(index) == null && !nullable(index))
        .toArray();
  }

  public boolean canHold(Row row) {
    return refusedNulls(row).length == 0;
  }

  /** Whether the state may hold rows that no event brought. */
  public boolean adopted() {
    return definition.adopted();
  }

  /** Whether its events say what types their columns have. */
  public boolean hasSchemas() {
    return definition.columns().stream().noneMatch(ColumnDefinition::guessed);
  }

  /** The state table. Its columns follow {@link #columns()}, and reads find no deleted row. */
  public SqlTable state() {
    return state;
  }

  /** The columns that the state has beside the source's. {@code DELETED} comes first. */
  public List<MetadataColumn> metadata() {
    return definition.metadata();
  }

  /** The state's key and then its {@link #metadata()}. Reads find the deleted rows too. */
  public SqlTable metadataColumns() {
    return metadataColumns;
  }

  /** Whether a deleted row stays in the state, with a flag. */
  public boolean softDeletes() {
    return definition.metadata().contains(MetadataColumn.DELETED);
  }

  /** The key's columns, in the key's order. */
  public List<Column> key() {
    return IntStream.of(keyColumns).mapToObj(columns::get).toList();
  }

  public Privacy privacy() {
    return definition.privacy();
  }

  /** The indexes of the columns that events call so: one, and any that were set aside for it. */
  public List<Integer> indexesOfField(String name) {
    return IntStream.range(0, columns.size())
        .filter(index -> definition.columns().get(index).source().equals(name))
        .boxed()
        .toList();
  }

  /** The state tables that this one's foreign keys point to. */
  public Set<TableName> parents() {
    return parents;
  }

  /** Whether {@link #log()} holds every change, or only each key's last. */
  public boolean keepsHistory() {
    return definition.tables().history();
  }

  /**
   * The log, whose {@code key()} is the key's columns. With history they are nullable, for a
   * truncate's row, and a unique index has them and {@code position}; without, they are the primary
   * key. A table with no key always keeps history, and has the text column {@code change_id} there.
   */
  public SqlTable log() {
    return log;
  }

  /** The index of one of the log's own columns in a row of the log. */
  public int logIndex(ChangelogColumn column) {
    return log.key().size() + column.ordinal();
  }

  public SqlColumn logColumn(ChangelogColumn column) {
    return log.columns().get(logIndex(column));
  }

  /** The index at which the log's own columns end and, with history, the before-image starts. */
  public int beforeImageStart() {
    return log.key().size() + OWN_COLUMNS;
  }

  /** The index at which the after-image starts. Each image follows {@link #valueColumns()}. */
  public int afterImageStart() {
    return beforeImageStart() + valueColumns.length;
  }

  /** Where a log with history keeps this column of the row before a change. */
  public SqlColumn beforeColumn(int index) {
    return imageColumn(beforeImageStart(), index);
  }

  /** Where a log with history keeps this column of the row after a change. */
  public SqlColumn afterColumn(int index) {
    return imageColumn(afterImageStart(), index);
  }

  /** The two images share the key's columns. */
  private SqlColumn imageColumn(int imageStart, int index) {
    int inKey = definition.key().indexOf(index);
    return log.columns()
        .get(inKey >= 0 ? inKey : imageStart + Arrays.binarySearch(valueColumns, index));
  }

  /** Whether the table holds events of this row schema as it is. */
  public boolean fits(RowSchema schema) {
    return projector(schema).fits();
  }

  /** A row schema's columns in their order, each by its index in {@link #columns()}. */
  public Map<Integer, Column> indexed(RowSchema schema) {
    return projector(schema).indexed();
  }

  /** The columns that the state had when it was made or adopted, or that format 1 gave it. */
  public List<Column> firstColumns() {
    return definition.columns().stream()
        .filter(column -> !column.names().added())
        .map(ColumnDefinition::column)
        .toList();
  }

  /** The state's columns that events of this row schema have. */
  public List<SqlColumn> columnsOf(RowSchema schema) {
    return IntStream.range(0, columns.size())
        .filter(projector(schema)::has)
        .mapToObj(state.columns()::get)
        .toList();
  }

  /**
   * The change with its rows in the order and types of {@link #columns()}, and {@link
   * Missing#ABSENT} where its row schema has no such column. Equal keys come out equal.
   */
  public Change project(Change change) {
    return projector(change.schema()).project(change);
  }

  /** A row stored when the table had those types, in today's types. Later columns take defaults. */
  public Row refit(List<Type> types, Row row) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int index = 0; index < values.length; index++) {
      Column column = columns.get(index);
      values[index] =
          index < types.size()
              ? Conversion.widen(row.get(index), types.get(index), column.type())
              : column.defaultValue();
    }
    return new Row(values);
  }

  private synchronized RowProjector projector(RowSchema schema) {
    RowProjector projector = projectors.get(schema);
    if (projector == null) {
      if (projectors.size() == MOST_PROJECTORS) {
        projectors.clear();
      }
      projector = new RowProjector(definition, schema);
      projectors.put(schema, projector);
    }
    return projector;
  }
}
