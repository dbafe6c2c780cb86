package io.afterimage.schema.evolution;

import static java.util.stream.Collectors.toSet;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.PlannedTables;
import io.afterimage.schema.naming.Namespace;
import io.afterimage.sql.Alteration;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The statements that bring a state table, ours or another sink's, up to a definition. */
final class StateMigration {

  private final MetadataCache metadata;
  private final Ddl ddl;
  private final TableDefinition to;
  private final SqlTable planned;
  private final List<NewColumn> plannedColumns;
  private final List<SqlColumn> formerColumns;

  /** What only an operator may do. Each ends the sentence "Table t". */
  private final List<String> needs = new ArrayList<>();

  StateMigration(MetadataCache metadata, @Nullable TableDefinition from, TableDefinition to) {
    this.metadata = metadata;
    this.ddl = metadata.ddl();
    this.to = to;
    PlannedTables tables = new PlannedTables(metadata, to);
    planned = tables.state();
    plannedColumns = tables.stateColumns();
    formerColumns = from == null ? List.of() : new PlannedTables(metadata, from).state().columns();
  }

  /** Why the connector may not run the {@link #statements} itself, once they are worked out. */
  Optional<String> objection() {
    if (needs.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of("Table %s %s.".formatted(planned.name(), String.join("; and it ", needs)));
  }

  List<String> statements() throws SQLException {
    ExistingTable existing = metadata.table(planned.name()).orElse(null);
    if (existing == null) {
      return creation();
    }
    List<Alteration> changes = alterations(existing);
    if (!needs.isEmpty()) {
      // A conversion within one column type leaves no sign of having been run, so it stays ours.
      changes.removeIf(
          c -> c instanceof Alteration.Retype r && r.from().sqlType().equals(r.to().sqlType()));
    }
    List<String> statements = new ArrayList<>();
    if (!changes.isEmpty()) {
      statements.addAll(ddl.alter(existing, changes));
    }
    if (!planned.key().isEmpty() && !hasUniqueKey(existing)) {
      String index = Namespace.formatted(ddl, planned.name().name(), stem -> stem + "_key");
      statements.add(ddl.createIndex(index, planned.name(), planned.key(), true));
      needs.add("has no primary key or unique index on the events' key, which an upsert needs");
    }
    if (!needs.isEmpty() && !metadata.options().evolveState() && !changes.isEmpty()) {
      needs.add("is not altered, because schema.evolution (or auto.evolve) says so");
    }
    return statements;
  }

  private List<Alteration> alterations(ExistingTable existing) {
    List<Alteration> changes = new ArrayList<>();
    for (int index = 0; index < plannedColumns.size(); index++) {
      NewColumn wanted = plannedColumns.get(index);
      ExistingColumn column = metadata.column(existing, wanted.column().name()).orElse(null);
      if (column == null) {
        changes.add(addition(index, wanted));
        continue;
      }
      refuseGenerated(column);
      retype(index, column, wanted.column()).ifPresent(changes::add);
      if (to.columns().get(index).relaxed() && wanted.nullable() && !column.nullable()) {
        changes.add(new Alteration.DropNotNull(column.name()));
        needsEvolution("must hold NULL in column " + column.name());
      }
    }
    return changes;
  }

  private List<String> creation() throws SQLException {
    if (ddl.viewExists(planned.name())) {
      throw new OperatorException(
          "%s is a view, so it cannot hold the rows of %s. Change collection.name.format."
              .formatted(planned.name(), to.name()));
    }
    if (!metadata.options().createState()) {
      needs.add("is missing, and schema.evolution (or auto.create) says not to create it");
    }
    List<String> statements = new ArrayList<>();
    String schema = planned.name().schema();
    if (schema != null && !ddl.schemaExists(schema)) {
      statements.add(ddl.createSchema(schema));
    }
    statements.addAll(ddl.createUpdatedTable(planned.name(), plannedColumns, planned.key()));
    return statements;
  }

  private Alteration addition(int index, NewColumn wanted) {
    if (to.key().contains(index)) {
      throw new OperatorException(
          ("Table %s has no column %s, which is part of the events' key. Check primary.key.mode"
                  + " and primary.key.fields, or give the table that column.")
              .formatted(planned.name(), wanted.column().name()));
    }
    needsEvolution("lacks column " + wanted.column().name());
    boolean nullable = wanted.nullable() || wanted.defaultValue() == null;
    return new Alteration.Add(new NewColumn(wanted.column(), nullable, wanted.defaultValue()));
  }

  private void refuseGenerated(ExistingColumn column) {
    if (column.generated()) {
      throw new OperatorException(
          ("Column %s of table %s is computed by the database, so it cannot take the events'"
                  + " values. Leave it out with field.exclude.list.")
              .formatted(column.name(), planned.name()));
    }
  }

  /**
   * A column that is as we would have made it follows the source. Any other stays as it stands for
   * as long as it can hold the values, and is never made narrower.
   */
  private Optional<Alteration> retype(int index, ExistingColumn column, SqlColumn wanted) {
    Type type = wanted.type();
    SqlColumn former = index < formerColumns.size() ? formerColumns.get(index) : null;
    boolean found = to.columns().get(index).names().found();
    boolean accepted = type.kind() == Kind.UNKNOWN || ddl.accepts(column.sqlType(), type);
    if (former == null || (found && former.type().kind() == Kind.UNKNOWN)) {
      // We have not written to this column yet, so only its owner may change it.
      if (accepted || column.sqlType().equals(wanted.sqlType())) {
        return Optional.empty();
      }
      needs.add(cannotHold(column, type));
      return Optional.of(new Alteration.Retype(column.as(column.type()), wider(column, wanted)));
    }
    if (former.type().equals(type) && (found || former.equals(wanted))) {
      return Optional.empty();
    }
    // A JSON number says nothing of its digits: whoever made the column knew better.
    if (found
        && to.columns().get(index).guessed()
        && column.type().kind().hasFractions()
        && type.kind().hasFractions()) {
      return Optional.empty();
    }
    boolean asWeMadeIt = column.sqlType().equals(former.sqlType());
    boolean asWanted = column.sqlType().equals(wanted.sqlType());
    if (!asWeMadeIt && (asWanted || (accepted && holds(column, former.type(), type)))) {
      return Optional.empty();
    }
    if (!asWanted) {
      needsEvolution(cannotHold(column, type));
    }
    return Optional.of(
        new Alteration.Retype(
            column.as(former.type()), asWeMadeIt ? wanted : wider(column, wanted)));
  }

  /** A column of a type of its own, such as an enum, is not changed for a longer text. */
  private static boolean holds(ExistingColumn column, Type former, Type type) {
    boolean sameKind = former.kind() == type.kind() && column.type().kind() != type.kind();
    return Types.holds(column.type(), type) || (sameKind && !Types.holds(type, column.type()));
  }

  private SqlColumn wider(ExistingColumn column, SqlColumn wanted) {
    Type both = Types.widen(column.type(), wanted.type()).orElse(wanted.type());
    if (both.kind() != wanted.type().kind() || both.equals(wanted.type())) {
      return wanted;
    }
    return metadata.dialect().column(column.name(), both, planned.key().contains(wanted));
  }

  private static String cannotHold(ExistingColumn column, Type type) {
    return "cannot hold values of type %s in column %s (%s)"
        .formatted(Types.name(type), column.name(), column.sqlType());
  }

  private boolean hasUniqueKey(ExistingTable existing) {
    Set<String> key = planned.key().stream().map(SqlColumn::name).collect(toSet());
    return Set.copyOf(existing.primaryKey()).equals(key)
        || existing.uniqueIndexes().stream().anyMatch(index -> Set.copyOf(index).equals(key));
  }

  private void needsEvolution(String need) {
    if (!metadata.options().evolveState()) {
      needs.add(need);
    }
  }
}
