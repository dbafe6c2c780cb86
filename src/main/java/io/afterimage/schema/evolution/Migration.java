package io.afterimage.schema.evolution;

import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.schema.history.ChangelogViews;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that take a table from one definition to the next. They are worked out from the
 * tables as they stand, so whatever a crashed task or an operator has done already is left out.
 *
 * @param statements in the order to run them
 * @param stateStatements the first of those, up to the last that changes the state table
 * @param altered the tables that exist and are changed
 * @param objection why an operator has to run the {@code stateStatements} first
 */
public record Migration(
    List<String> statements,
    List<String> stateStatements,
    List<TableName> altered,
    Optional<String> objection) {

  public static Migration of(
      MetadataCache metadata, @Nullable TableDefinition from, TableDefinition to)
      throws SQLException {
    StateMigration state = new StateMigration(metadata, from, to);
    ChangelogMigration logs = new ChangelogMigration(metadata, from, to);
    List<String> onState = state.statements();
    List<String> onLogs = logs.statements();
    boolean tablesChange = !onState.isEmpty() || !onLogs.isEmpty();
    List<TableName> altered = new ArrayList<>();
    if (!onState.isEmpty()) {
      metadata.table(to.tables().state()).ifPresent(table -> altered.add(table.name()));
    }
    altered.addAll(logs.altered());

    // A view names every column, so it stays only while the tables do not change.
    List<TableName> kept = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    for (TableName view : existingViews(metadata.ddl(), from == null ? to : from)) {
      if (tablesChange || !to.tables().views().contains(view)) {
        statements.add(metadata.ddl().dropView(view));
      } else {
        kept.add(view);
      }
    }
    statements.addAll(onState);
    List<String> stateStatements = List.copyOf(statements);
    statements.addAll(onLogs);
    statements.addAll(logs.backfills());
    statements.addAll(viewCreations(metadata, to, kept));
    return new Migration(
        List.copyOf(statements), stateStatements, List.copyOf(altered), state.objection());
  }

  private static List<TableName> existingViews(Ddl ddl, TableDefinition table) throws SQLException {
    List<TableName> existing = new ArrayList<>();
    for (TableName view : table.tables().views()) {
      if (ddl.viewExists(view)) {
        existing.add(view);
      }
    }
    return existing;
  }

  private static List<String> viewCreations(
      MetadataCache metadata, TableDefinition table, List<TableName> kept) throws SQLException {
    List<TableName> views = table.tables().views();
    if (kept.containsAll(views)) {
      return List.of();
    }
    List<String> queries =
        new ChangelogViews(metadata.dialect()).queries(new TableLayout(metadata, table));
    return IntStream.range(0, views.size())
        .filter(i -> !kept.contains(views.get(i)))
        .mapToObj(i -> metadata.ddl().createView(views.get(i), queries.get(i)))
        .toList();
  }
}
