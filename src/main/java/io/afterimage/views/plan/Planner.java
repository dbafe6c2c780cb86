package io.afterimage.views.plan;

import io.afterimage.sql.Dialect;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Relation.Intermediate;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Turns a view's query into its {@link Plan}. */
public final class Planner {
  private static final int MAX_STAGES = 100;

  private final ViewErrors refuse;
  private final Dialect dialect;
  private final Correlation.Comparisons comparisons;
  private final List<List<Query>> stages = new ArrayList<>();
  private final Map<Derived, Intermediate> planned = new HashMap<>();

  private Planner(ViewErrors refuse, Dialect dialect) {
    this.refuse = refuse;
    this.dialect = dialect;
    this.comparisons = new Correlation.Comparisons(refuse.requireViews(dialect));
  }

  /**
   * Plans a view whose tables all exist.
   *
   * @param fold gives the name that the database stores for an identifier without quotes
   */
  public static Plan plan(String view, Names names, Dialect dialect, UnaryOperator<String> fold) {
    ViewErrors refuse = new ViewErrors(view);
    Binder.BoundQuery bound =
        new Binder(refuse, names, fold, refuse.requireViews(dialect)).view(view);
    Planner planner = new Planner(refuse, dialect);
    planner.stages.add(planner.stage(bound.branches()));
    String signature = Signature.ofPlan(view, bound.names(), planner.stages);
    return new Plan(view, bound.names(), List.copyOf(planner.stages), signature);
  }

  /** Each rewrite may move a part into a derived table, which is rewritten in its turn. */
  private Query rewrite(Query bound) {
    refuse.when(
        bound.isCorrelated(), "a subquery that reads the outer query within a nested outer join");
    Query query = JoinRewrites.flatten(bound);
    query = Grouping.stack(query);
    query = Subqueries.join(query, refuse, comparisons);
    query = JoinRewrites.guardDivisions(query);
    return JoinRewrites.giveKeys(query);
  }

  private List<Query> stage(List<Query> branches) {
    return branches.stream().map(this::rewrite).map(this::overStages).toList();
  }

  /** Equal derived tables are one stage, however they came about. */
  private Intermediate intermediate(Derived table) {
    Intermediate known = planned.get(table);
    if (known == null) {
      List<Query> stage = stage(table.branches());
      if (!stages.contains(stage)) {
        stages.add(stage);
        refuse.when(stages.size() >= MAX_STAGES, "a query of more than " + MAX_STAGES + " stages");
      }
      known = new Intermediate(stages.indexOf(stage));
      planned.put(table, known);
    }
    return known;
  }

  /** The query as the database is to read it, with its sources numbered in order. */
  private Query overStages(Query query) {
    List<Integer> ids = query.sources().stream().map(Source::id).toList();
    Query numbered =
        query.replaceColumns(
            ref -> {
              boolean isUsers = query.source(ref.source()).relation() instanceof BaseTable;
              String name = isUsers ? dialect.quote(ref.column().name()) : ref.quotedName();
              return new ColumnRef(ids.indexOf(ref.source()), ref.column(), name);
            });
    List<Source> sources = new ArrayList<>();
    for (Source source : numbered.sources()) {
      int index = sources.size();
      Relation relation =
          source.relation() instanceof Derived table ? intermediate(table) : source.relation();
      Term on = index == 0 ? source.on() : andLive(source.on(), relation, index);
      sources.add(new Source(index, relation, source.join(), on));
    }
    return numbered
        .withSources(sources)
        .withWhere(andLive(numbered.where(), sources.get(0).relation(), 0));
  }

  /** The condition, which no row meets that the table at this index only keeps as deleted. */
  private Term andLive(Term condition, Relation relation, int index) {
    Optional<String> live =
        relation instanceof BaseTable base
            ? base.table().isLive(Query.alias(index), dialect)
            : Optional.empty();
    return live.map(sql -> Conditions.and(condition, new Term.Text(sql))).orElse(condition);
  }
}
