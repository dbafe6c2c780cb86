package io.afterimage.schema.evolution;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.definition.ColumnDefinition;
import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.schema.definition.TableDefinition.Tables;
import io.afterimage.schema.definition.Widening;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.PlannedTables;
import io.afterimage.schema.naming.ColumnNames;
import io.afterimage.schema.naming.Namespace;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A key with other columns, or of a type that cannot be reached. The operator renames the tables,
 * as {@code orders} to {@code orders_key1}, and the history starts anew.
 */
final class KeyColumnsChange implements UnsafeChange {
  private final MetadataCache metadata;
  private final Ddl ddl;
  private final TableDefinition table;
  private final RowSchema schema;
  private final Widening widening;

  KeyColumnsChange(MetadataCache metadata, TableDefinition table, RowSchema schema) {
    this.metadata = metadata;
    this.ddl = metadata.ddl();
    this.table = table;
    this.schema = schema;
    this.widening = new Widening(table, schema);
  }

  @Override
  public String cause() {
    String change =
        widening.hasSameKey()
            ? TypeChange.describe(table, widening.conflicts())
            : "the key changed from %s to %s".formatted(list(table.keyNames()), list(schema.key()));
    return ("In table %s, %s, and its history is kept by the old key. If the source's key is"
            + " unchanged, check primary.key.mode and primary.key.fields. Otherwise the old tables"
            + " must be kept under other names, and a new history starts.%s")
        .formatted(
            table.name(),
            change,
            rowsHoldKey() ? "" : " The rows lack the new key, so take a new snapshot afterwards.");
  }

  private static String list(Collection<String> key) {
    return key.isEmpty() ? "none" : key.stream().sorted().collect(joining(", ", "(", ")"));
  }

  @Override
  public List<String> statements() throws SQLException {
    List<String> statements = new ArrayList<>();
    for (TableName log : table.tables().logs()) {
      Optional<ExistingTable> existing = metadata.table(log);
      if (existing.isPresent() && metadata.table(aside(log)).isEmpty()) {
        statements.addAll(ddl.renameTable(existing.get(), aside(log).name()));
      }
    }
    TableName name = table.tables().state();
    ExistingTable state = metadata.table(name).orElse(null);
    PlannedTables tables = new PlannedTables(metadata, afterStatements());
    if (state != null && metadata.table(aside(name)).isEmpty() && !hasKey(state, tables)) {
      statements.addAll(replacement(state, tables));
    }
    return statements;
  }

  private List<String> replacement(ExistingTable old, PlannedTables tables) throws SQLException {
    SqlTable created = rowsHoldKey() ? withOldValues(tables) : tables.state();
    List<NewColumn> columns = new ArrayList<>();
    for (NewColumn planned : tables.stateColumns()) {
      SqlColumn column = created.columns().get(columns.size());
      columns.add(new NewColumn(column, planned.nullable(), planned.defaultValue()));
    }
    List<String> statements = new ArrayList<>(ddl.renameTable(old, aside(created.name()).name()));
    statements.addAll(ddl.createUpdatedTable(created.name(), columns, created.key()));
    if (rowsHoldKey()) {
      statements.add(copy(old, created));
    }
    return statements;
  }

  /** The new table, with the old one's types outside the key, so that its rows can be copied. */
  private SqlTable withOldValues(PlannedTables tables) throws SQLException {
    SqlTable planned = tables.state();
    List<SqlColumn> columns = new ArrayList<>(tables.withActualTypes(planned).columns());
    planned.key().forEach(key -> columns.set(planned.columns().indexOf(key), key));
    return planned.withColumns(columns);
  }

  /** Whether the operator changed the primary key in place. */
  private boolean hasKey(ExistingTable state, PlannedTables tables) {
    Set<String> key = tables.state().key().stream().map(SqlColumn::name).collect(toSet());
    return !widening.hasSameKey() && Set.copyOf(state.primaryKey()).equals(key);
  }

  /** Whether the stored rows have values for all of the new key, so that they can be copied. */
  private boolean rowsHoldKey() {
    Set<String> known = table.columns().stream().map(ColumnDefinition::source).collect(toSet());
    return schema.keyColumns().stream()
        .allMatch(c -> known.contains(c.name()) ? widening.indexOf(c) >= 0 : hasConstant(c));
  }

  /** Debezium gives a serial column the default 0, which no row has. */
  private static boolean hasConstant(Column column) {
    return Widening.constantDefault(column) != null
        && !Long.valueOf(0).equals(column.defaultValue());
  }

  private String copy(ExistingTable old, SqlTable created) {
    Dialect dialect = metadata.dialect();
    String columns =
        created.columns().stream()
            .filter(column -> old.column(column.name()).isPresent())
            .map(column -> dialect.quote(column.name()))
            .collect(joining(", "));
    TableName name = created.name();
    return "INSERT INTO %s (%s) SELECT %s FROM %s"
        .formatted(dialect.quote(name), columns, columns, dialect.quote(aside(name)));
  }

  /** The columns are named again, since a key's column has one name in the log and others two. */
  @Override
  public TableDefinition afterStatements() throws SQLException {
    List<ColumnDefinition> columns = new ArrayList<>();
    table.columns().forEach(column -> columns.add(column.withNames(null)));
    List<Integer> key = new ArrayList<>();
    for (Column column : schema.keyColumns()) {
      int index = columns.stream().map(c -> c.column().name()).toList().indexOf(column.name());
      ColumnDefinition fresh = ColumnDefinition.unnamed(column, schema);
      if (index < 0) {
        index = columns.size();
        columns.add(fresh);
      } else if (widening.indexOf(column) < 0) {
        columns.set(index, fresh);
      }
      key.add(index);
    }
    List<Set<String>> formerKeys = new ArrayList<>(table.formerKeys());
    formerKeys.add(table.keyNames());
    Tables old = table.tables();
    TableName changelog = old.history() ? old.changelog() : null;
    TableName lastChanges = old.history() ? null : old.lastChanges();
    Tables tables = new Tables(old.state(), old.history(), changelog, lastChanges, old.views());
    TableDefinition rekeyed =
        new TableDefinition(table.name(), tables, true, columns, key, List.copyOf(formerKeys));
    return new ColumnNames(metadata, rekeyed).named(schema.inferred());
  }

  private TableName aside(TableName name) {
    String suffix = "_key" + (table.formerKeys().size() + 1);
    return new TableName(name.schema(), Namespace.formatted(ddl, name.name(), s -> s + suffix));
  }
}
