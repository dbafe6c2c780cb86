package io.afterimage.views.plan;

import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.Term.Quantified;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rewrites IN, ANY and ALL into EXISTS, with SQL's rules for NULL. */
final class Quantifiers {
  private final Correlation.Comparisons comparisons;

  /** Equal terms must stay equal, or an output would no longer match its GROUP BY. */
  private final Map<Query, Query> asTables = new HashMap<>();

  private final int firstId;

  private Quantifiers(Query query, Correlation.Comparisons comparisons) {
    this.comparisons = comparisons;
    this.firstId = query.nextId();
  }

  static Query expand(Query query, Correlation.Comparisons comparisons) {
    Quantifiers rewrite = new Quantifiers(query, comparisons);
    Query filtered = query;
    if (query.where().has(Quantified.class)) {
      // A conjunct of WHERE drops its row whether it is false or NULL.
      List<Term> conjuncts =
          Conditions.conjuncts(query.where()).stream()
              .map(each -> each instanceof Quantified any ? rewrite.isTrue(any) : each)
              .toList();
      filtered = query.withWhere(Conditions.and(conjuncts));
    }
    return filtered.map(
        whole -> whole.replace(term -> term instanceof Quantified any ? rewrite.value(any) : null));
  }

  private Term value(Quantified any) {
    return Term.of(
            "CASE WHEN ",
            isTrue(any),
            " THEN TRUE WHEN ",
            meetsNull(any),
            " THEN NULL ELSE FALSE END")
        .inParentheses();
  }

  private Term isTrue(Quantified any) {
    Query rows = rowsOf(any);
    Term value = rows.outputs().get(0);
    if (any.operator().matches("[<>]=?")
        && !rows.aggregates()
        && comparisons.groupAsTheyCompare(value, any.operand())) {
      // Comparing with the one value that matters spares comparing each row with all.
      var extreme = any.operator().startsWith("<") ? AggregateFunction.MAX : AggregateFunction.MIN;
      Query bound = rows.withOutputs(List.of(new Aggregate(extreme, value))).withDistinct(false);
      return Term.of(any.operand(), " " + any.operator() + " ", new Subquery(bound, false));
    }
    return exists(rows, comparison(any, rows));
  }

  /** Whether some comparison gives NULL. */
  private Term meetsNull(Quantified any) {
    Query rows = rowsOf(any);
    if (rows.outputs().size() > 1) {
      return exists(rows, isNull(comparison(any, rows)));
    }
    return Term.of(
        Conditions.and(isNull(any.operand()), exists(rows, Text.TRUE)),
        " OR ",
        exists(rows, isNull(rows.outputs().get(0))));
  }

  /** A grouped subquery is read as a table where it can be, so that all three tests share it. */
  private Query rowsOf(Quantified any) {
    Query query = ((Subquery) any.subquery()).query();
    return query.aggregates() && !query.isCorrelated()
        ? asTables.computeIfAbsent(
            query, each -> DerivedTables.over(firstId + asTables.size(), new Derived(each)))
        : query;
  }

  /** Rows are equal where all their fields are. */
  private static Term comparison(Quantified any, Query rows) {
    List<Term> fields = new ArrayList<>();
    for (Term field : Conditions.fields(any.operand())) {
      Term value = rows.outputs().get(fields.size());
      fields.add(Term.of(field.inParentheses(), " " + any.operator() + " ", value.inParentheses()));
    }
    return Conditions.and(fields);
  }

  private static Term isNull(Term value) {
    return Term.of(value.inParentheses(), " IS NULL");
  }

  private static Term exists(Query rows, Term condition) {
    return new Subquery(
        rows.aggregates()
            ? rows.withHaving(Conditions.and(rows.having(), condition))
            : rows.withWhere(Conditions.and(rows.where(), condition)),
        true);
  }
}
