package io.afterimage.views.plan;

import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import java.util.List;
import java.util.Set;

/** Rewrites what SQL does after grouping into a query over the groups. */
final class Grouping {
  private Grouping() {}

  /**
   * DISTINCT becomes GROUP BY, and the subqueries that stand outside aggregates read plain rows.
   */
  static Query stack(Query query) {
    Query top = query;
    if (query.aggregates() && query.ungrouped().anyMatch(term -> term.has(Subquery.class))) {
      top = overGroups(query);
    } else if (query.aggregates() && query.distinct()) {
      top = overOutputs(query);
    }
    return query.distinct() ? top.withGroups(top.outputs()).withDistinct(false) : top;
  }

  private static Query overOutputs(Query query) {
    DerivedTables.Exports exports = new DerivedTables.Exports(0);
    List<Term> outputs = query.outputs().stream().<Term>map(exports::of).toList();
    query.groups().forEach(exports::of);
    Derived groups = new Derived(query.withOutputs(exports.outputs()).withDistinct(false));
    return new Query(List.of(new Source(0, groups)), Text.TRUE, outputs);
  }

  /** HAVING becomes WHERE. */
  private static Query overGroups(Query query) {
    int id = query.nextId();
    DerivedTables.Exports exports = new DerivedTables.Exports(id);
    query.groups().forEach(exports::of);
    List<Term> outputs = query.outputs().stream().map(each -> lift(each, query, exports)).toList();
    Term where = lift(query.having(), query, exports);
    Query groups = query.withOutputs(exports.outputs()).withHaving(Text.TRUE).withDistinct(false);
    return new Query(List.of(new Source(id, new Derived(groups))), where, outputs);
  }

  private static Term lift(Term whole, Query query, DerivedTables.Exports exports) {
    Set<Integer> own = query.ids();
    return whole.replace(
        term -> {
          boolean constant = term instanceof Term.Text;
          if (term instanceof Aggregate || (!constant && query.groups().contains(term))) {
            return exports.of(term);
          }
          return term instanceof ColumnRef || term instanceof Subquery
              ? term.replaceColumns(ref -> own.contains(ref.source()) ? exports.of(ref) : ref)
              : null;
        });
  }
}
