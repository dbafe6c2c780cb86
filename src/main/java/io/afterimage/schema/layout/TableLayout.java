package io.afterimage.schema.layout;

import io.afterimage.change.Change;
import io.afterimage.change.RowSchema;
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
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A definition joined with what the database says of its tables. */
public final class TableLayout implements Layout {
  /** Shapes that are inferred from values can be many. */
  private static final int MOST_FITTERS = 256;

  private final TableDefinition definition;
  private final List<Column> columns;
  private final int[] keyColumns;
  private final int[] valueColumns;
  private final SqlTable state;
  private final SqlTable log;
  private final Set<TableName> parents;
  private final List<Integer> looseKeyParts = new ArrayList<>();
  private final BitSet nullable = new BitSet();
  private final IdentityHashMap<RowSchema, RowProjector> fitters = new IdentityHashMap<>();

  public static TableLayout of(MetadataCache metadata, TableDefinition definition)
      throws SQLException {
    return new TableLayout(metadata, definition);
  }

  private TableLayout(MetadataCache metadata, TableDefinition definition) throws SQLException {
    this.definition = definition;
    columns = definition.columns().stream().map(ColumnDefinition::column).toList();
    keyColumns = definition.key().stream().mapToInt(Integer::intValue).toArray();
    valueColumns = definition.values().stream().mapToInt(Integer::intValue).toArray();
    SqlTables tables = new SqlTables(metadata, definition);
    state = tables.asItStands(tables.state());
    log = tables.asItStands(tables.log(definition.tables().log()));
    Optional<ExistingTable> existing = metadata.table(state.name());
    parents = existing.map(ExistingTable::parents).orElse(Set.of());
    for (SqlColumn column : state.key()) {
      if (column.type().kind() == Kind.TEXT && metadata.ddl().mayMergeTexts(state.name(), column)) {
        looseKeyParts.add(state.key().indexOf(column));
      }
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

  TableDefinition definition() {
    return definition;
  }

  public boolean fits(RowSchema schema) {
    return fitter(schema).fits();
  }

  /** The state's columns that events of this shape have. */
  public List<SqlColumn> columnsOf(RowSchema schema) {
    return IntStream.range(0, columns.size())
        .filter(fitter(schema)::has)
        .mapToObj(state.columns()::get)
        .toList();
  }

  @Override
  public String name() {
    return definition.name();
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public int[] keyColumns() {
    return keyColumns;
  }

  @Override
  public List<Integer> looseKeyParts() {
    return Collections.unmodifiableList(looseKeyParts);
  }

  @Override
  public int[] valueColumns() {
    return valueColumns;
  }

  @Override
  public boolean nullable(int index) {
    return nullable.get(index);
  }

  @Override
  public boolean adopted() {
    return definition.adopted();
  }

  @Override
  public SqlTable state() {
    return state;
  }

  @Override
  public boolean keepsHistory() {
    return definition.tables().history();
  }

  @Override
  public SqlTable log() {
    return log;
  }

  @Override
  public Set<TableName> parents() {
    return parents;
  }

  @Override
  public Change project(Change change) {
    return fitter(change.schema()).fit(change);
  }

  private synchronized RowProjector fitter(RowSchema schema) {
    RowProjector fitter = fitters.get(schema);
    if (fitter == null) {
      if (fitters.size() == MOST_FITTERS) {
        fitters.clear();
      }
      fitter = new RowProjector(definition, schema);
      fitters.put(schema, fitter);
    }
    return fitter;
  }

  @Override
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
}
