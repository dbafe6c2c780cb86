package io.afterimage.views.plan;

import io.afterimage.views.parse.ParsedView.Name;
import io.afterimage.views.plan.NameScope.Visible;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** SQL's rules for what a query that groups may select. */
final class GroupRules {
  private GroupRules() {}

  /** Whether an expression, as it is written, has one value in each group. */
  static boolean isGrouped(Term written, Query query, NameScope scope) {
    Term term =
        written.replace(
            each ->
                each instanceof Name name && scope.candidates(name).size() == 1
                    ? scope.resolve(name)
                    : null);
    return query.groups().contains(term)
        || (term instanceof ColumnRef ref && fixedByGroups(query).contains(ref.source()));
  }

  /** The sources with one row in each group: their key is grouped, or equated with what is. */
  private static Set<Integer> fixedByGroups(Query query) {
    List<Equality> equalities = new ArrayList<>(Conditions.equalities(query.where()));
    if (query.allSources().allMatch(source -> source.join() == JoinType.INNER)) {
      query.allSources().forEach(source -> equalities.addAll(Conditions.equalities(source.on())));
    }
    Set<Integer> fixed = new HashSet<>();
    Predicate<Term> known =
        term ->
            query.groups().contains(term)
                || (term instanceof ColumnRef ref && fixed.contains(ref.source()));
    Predicate<Term> follows =
        column ->
            known.test(column)
                || equalities.stream()
                    .anyMatch(e -> e.left().equals(column) && known.test(e.right()));
    List<Integer> found;
    do {
      found =
          query
              .allSources()
              .filter(source -> !source.keyless() && source.key().stream().allMatch(follows))
              .map(Source::id)
              .toList();
    } while (fixed.addAll(found));
    return fixed;
  }

  static void check(Query query, NameScope scope, ViewErrors refuse) {
    refuse.when(
        !query.having().equals(Text.TRUE) && !query.aggregates(),
        "HAVING with neither GROUP BY nor an aggregate");
    refuse.when(
        query
            .terms()
            .flatMap(term -> term.find(Aggregate.class))
            .map(Term::sources)
            .anyMatch(read -> !read.isEmpty() && Collections.disjoint(read, query.ids())),
        "an aggregate in a subquery that reads only columns of an outer query");
    List<ColumnRef> dependents = query.dependents();
    for (Visible column : scope.columns()) {
      if (column.term() instanceof ColumnRef ref
          && dependents.contains(ref)
          && !fixedByGroups(query).contains(ref.source())) {
        throw refuse.because(
            "the column " + column.name() + " is neither in GROUP BY nor in an aggregate");
      }
    }
  }
}
