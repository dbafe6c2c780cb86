package io.afterimage.schema;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.evolution.Evolution;
import io.afterimage.schema.evolution.Migration;
import io.afterimage.schema.evolution.Migrator;
import io.afterimage.schema.layout.CatalogRows;
import io.afterimage.schema.layout.CatalogRows.CatalogEntry;
import io.afterimage.schema.layout.Layout;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.schema.layout.TableDefinition;
import io.afterimage.schema.layout.TableDefinition.Tables;
import io.afterimage.schema.naming.TakenNames;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The statements after which a connector needs no right to run DDL, worked out without running any.
 * They include the catalog's rows, so that the connector takes the tables for its own.
 */
public final class DdlScript {
  private final Session session;
  private final SchemaOptions options;
  private final CatalogRows rows;
  private final boolean installed;
  private final TakenNames taken;
  private final Set<String> schemas = new LinkedHashSet<>();
  private final List<String> statements = new ArrayList<>();

  /** Starts with the bookkeeping that the database lacks: the catalog's own, and this. */
  public DdlScript(Session session, SchemaOptions options, List<SqlTable> bookkeeping)
      throws SQLException {
    this.session = session;
    this.options = options;
    rows = new CatalogRows(session);
    installed = rows.format() > 0;
    statements.addAll(rows.installation(bookkeeping));
    taken = new TakenNames(session.ddl(), rows);
    bookkeeping.forEach(table -> taken.reserve(table.name()));
    if (installed) {
      rows.readAll().forEach(entry -> taken.assign(entry.name(), entry.names()));
    }
  }

  /**
   * Adds what a table needs for all its shapes, given in order of arrival. Call it once a table.
   *
   * @return what to do about an unsafe change; the statements then go only as far as that
   */
  public Optional<String> add(String table, List<RowSchema> rowSchemas) throws SQLException {
    CatalogEntry entry = installed ? rows.read(table).orElse(null) : null;
    MetadataCache metadata = new MetadataCache(session, options);
    Evolution.EvolutionPlan plan =
        new Evolution(metadata, table, () -> taken)
            .of(entry == null ? null : entry.definition(), rowSchemas);
    TableDefinition from = plan.from();
    TableDefinition to = plan.to();
    if (to != null) {
      String schema = to.tables().state().schema();
      String createSchema = schema == null ? null : session.ddl().createSchema(schema);
      for (String statement : Migration.of(metadata, from, to).statements()) {
        if (!statement.equals(createSchema) || schemas.add(statement)) {
          statements.add(statement);
        }
      }
      taken.assign(table, to.tables().all());
      if (to.key().isEmpty()) {
        statements.addAll(RowIndex.creation(session.ddl(), new Layout(metadata, to), rowSchemas));
      }
      // The rows of a log are carried over by the connector, which has yet to see the switch.
      Tables all = to.tables();
      if (Migrator.switchesLog(metadata, from, to)) {
        to =
            to.with(
                new Tables(
                    all.state(), !all.history(), all.changelog(), all.lastChanges(), all.views()));
      }
      if (entry == null || !to.equals(entry.definition())) {
        statements.addAll(rows.statements(entry, table, to));
      }
    }
    return Optional.ofNullable(plan.stop()).map(Throwable::getMessage);
  }

  public List<String> statements() {
    return Collections.unmodifiableList(statements);
  }
}
