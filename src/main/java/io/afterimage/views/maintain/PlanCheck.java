package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.views.plan.JoinOrder;
import io.afterimage.views.plan.JoinOrder.JoinStep;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.ColumnRef;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What only the database can tell of a plan. It makes no table. */
record PlanCheck(Workspace work, Plan plan, List<Stage> stages) {

  void run() throws SQLException {
    checkNames();
    work.describe(asOneQuery());
    for (Stage stage : stages) {
      for (Query query : stage.queries()) {
        checkCollations(query, !stage.equals(last()));
      }
    }
  }

  private void checkNames() {
    Set<String> taken = new HashSet<>(Set.of("rowid", "_rowid_"));
    for (String name : plan.columns()) {
      if (!taken.add(name.toLowerCase(Locale.ROOT)) || !work.session.ddl().fits(name)) {
        throw work.refuse.because(
            "the column name '%s' is taken or too long, so give it another with AS"
                .formatted(name));
      }
    }
  }

  /** WITH stands in for the tables of the earlier stages. */
  private String asOneQuery() {
    String earlier =
        stages.subList(0, stages.size() - 1).stream()
            .map(
                stage ->
                    "%s AS (SELECT 0 AS %s, q.* FROM (%s) q)"
                        .formatted(
                            work.table(stage.relation()), Relation.ROW_ID.name(), stage.select()))
            .collect(joining(", "));
    return earlier.isEmpty() ? last().select() : "WITH " + earlier + " " + last().select();
  }

  /** Copies of these columns are compared: those of groups, extremes, joins and earlier stages. */
  private void checkCollations(Query query, boolean readLater) throws SQLException {
    List<Term> compared = new ArrayList<>(query.groupKey());
    query.aggregateCalls().stream()
        .filter(a -> a.extreme() || a.distinct() || a.lists())
        .forEach(compared::add);
    compared.addAll(readLater ? query.outputs() : List.of());
    for (JoinStep step : new JoinOrder(query).from(0)) {
      step.keys().forEach(key -> compared.add(key.term()));
    }
    for (ColumnRef ref : compared.stream().flatMap(Term::columns).distinct().toList()) {
      Relation relation = query.source(ref.source()).relation();
      Optional<String> loses =
          work.viewDialect.losesCollation(work.table(relation), ref.quotedName());
      if (relation instanceof BaseTable && loses.isPresent() && work.sql.number(loses.get()) == 1) {
        String construct = "grouping, joining or a subquery by %s, which has a COLLATE clause,";
        throw work.refuse.of(construct.formatted(ref.quotedName()));
      }
    }
  }

  private Stage last() {
    return stages.get(stages.size() - 1);
  }
}
