package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.schema.OptionalIndexes;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.plan.Signature;
import io.afterimage.views.query.Relation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Indexes the columns on both sides of each join, so that a change finds its partners at once. */
public final class JoinIndexes {

  private final Plan plan;
  private final OptionalIndexes indexes;
  private final Workspace work;

  public JoinIndexes(Session session, Plan plan, OptionalIndexes indexes) {
    this.plan = plan;
    this.indexes = indexes;
    this.work = new Workspace(session, plan);
  }

  /** Creates those that are missing, or logs their statements. Call it outside a transaction. */
  public void ensure() throws SQLException {
    for (Plan.JoinColumns join : plan.joinColumns()) {
      if (join.relation() instanceof Relation.BaseTable base) {
        SqlTable state = base.table();
        List<String> names = join.columns().stream().map(SqlColumn::name).toList();
        indexes.ensure(
            base.name(),
            state.name(),
            () -> indexed(state, names) ? List.of() : statement(state, names).stream().toList(),
            "The view '%s' reads all of %s for each changed row"
                .formatted(plan.name(), state.name()));
      }
    }
  }

  private Optional<String> statement(SqlTable state, List<String> names) throws SQLException {
    String table = work.dialect.quote(state.name());
    String list = names.stream().map(work.dialect::quote).collect(joining(", "));
    String index = Ddl.JOIN_INDEX + Signature.ofIndex(state.name(), names);
    return work.viewDialect
        .orderedIndex(work.describe("SELECT " + list + " FROM " + table))
        .map(columns -> Workspace.createIndex(index, table, columns));
  }

  /** Whether some index of the whole table starts with these columns, and is there to stay. */
  private boolean indexed(SqlTable state, List<String> names) throws SQLException {
    return work.session.ddl().indexes(state.name()).stream()
        .filter(index -> !index.partial() && !index.name().startsWith(Ddl.ROW_INDEX))
        .map(index -> index.columns().stream().limit(names.size()).toList())
        .anyMatch(leading -> leading.containsAll(names));
  }
}
