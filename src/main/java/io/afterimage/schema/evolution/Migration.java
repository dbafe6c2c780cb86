package io.afterimage.schema.evolution;

import io.afterimage.schema.history.ChangelogViews;
import io.afterimage.schema.layout.Layout;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.TableDefinition;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The statements that take a table from one definition to the next. They are worked out from the
 * tables as they stand, so whatever a crashed task or an operator has done already is left out.
 *
 * @param statements in the order to run them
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
    boolean reshaped = !onState.isEmpty() || !onLogs.isEmpty();
    List<TableName> altered = new ArrayList<>();
    if (!onState.isEmpty()) {
      metadata.table(to.tables().state()).ifPresent(table -> altered.add(table.name()));
    }
    altered.addAll(logs.altered());

    Ddl ddl = metadata.ddl();
    List<TableName> views = to.tables().views();
    List<TableName> standing = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    for (TableName view : from == null ? views : from.tables().views()) {
      if (!ddl.viewExists(view)) {
        continue;
      }
      if (reshaped || !views.contains(view)) {
        statements.add(ddl.dropView(view));
      } else {
        standing.add(view);
      }
    }
    statements.addAll(onState);
    List<String> stateStatements = List.copyOf(statements);
    statements.addAll(onLogs);
    statements.addAll(logs.backfills());
    if (!standing.containsAll(views)) {
      List<String> queries =
          new ChangelogViews(metadata.dialect()).queries(new Layout(metadata, to));
      for (int i = 0; i < views.size(); i++) {
        if (!standing.contains(views.get(i))) {
          statements.add(ddl.createView(views.get(i), queries.get(i)));
        }
      }
    }
    return new Migration(
        List.copyOf(statements), stateStatements, List.copyOf(altered), state.objection());
  }
}
