package io.afterimage.views.plan;

import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Rewrites each subquery of an expression into a join with a derived table that has at most one row
 * for each outer row. For example,
 *
 * <pre>
 * FROM shops s WHERE EXISTS (SELECT 1 FROM orders o WHERE o.shop = s.id)
 * FROM shops s LEFT JOIN (SELECT DISTINCT shop FROM orders) o ON o.shop = s.id
 *   WHERE o.shop IS NOT NULL
 * </pre>
 */
final class Subqueries {
  private final ViewErrors refuse;
  private final Correlation.Comparisons comparisons;
  private final Query query;
  private final Subquery subquery;

  /** The index of the first source whose ON needs the subquery, or else behind all. */
  private final int place;

  private final List<Source> lookups = new ArrayList<>();

  static Query join(Query query, ViewErrors refuse, Correlation.Comparisons comparisons) {
    Query rewritten = Quantifiers.expand(query, comparisons);
    Optional<Subquery> next = rewritten.terms().flatMap(t -> t.find(Subquery.class)).findFirst();
    return next.isEmpty()
        ? rewritten
        : join(
            new Subqueries(rewritten, next.get(), refuse, comparisons).step(), refuse, comparisons);
  }

  private Subqueries(
      Query query, Subquery subquery, ViewErrors refuse, Correlation.Comparisons comparisons) {
    this.refuse = refuse;
    this.comparisons = comparisons;
    this.query = query;
    this.subquery = subquery;
    this.place = (int) query.sources().stream().takeWhile(each -> !holdsIt(each.on())).count();
  }

  /** Replaces the subquery, or else rearranges the query so that the next step can. */
  private Query step() {
    boolean inOn = place < query.sources().size();
    if (inOn && subquery.sources().contains(query.sources().get(place).id())) {
      return filterBeforeJoining();
    }
    Query rows = rows();
    Correlation correlation = Correlation.of(rows, comparisons);
    if (correlation.rest().isCorrelated()) {
      List<Source> read =
          rows.outerColumns().map(ColumnRef::source).distinct().map(query::source).toList();
      if (read.size() > 1 || read.get(0).left() || read.get(0).keyless()) {
        // As one derived table, the outer rows have a key.
        return inOn
            ? DerivedTables.enclose(query, 0, place, Text.TRUE)
            : DerivedTables.encloseAll(query, conjunct -> !conjunct.has(Subquery.class));
      }
      correlation = Correlation.of(Correlation.byRow(rows, query, read.get(0)), comparisons);
    }
    Term value =
        (isTotal()
                ? total(correlation)
                : subquery.exists() ? exists(correlation) : only(correlation))
            .inParentheses();
    return query
        .map(whole -> whole.replace(term -> term.equals(subquery) ? value : null))
        .splice(place, place, lookups);
  }

  /** A left join's condition on the joined table alone can be applied to that table first. */
  private Query filterBeforeJoining() {
    Source source = query.sources().get(place);
    List<Term> conjuncts = new ArrayList<>(Conditions.conjuncts(source.on()));
    Term filter = Conditions.and(conjuncts.stream().filter(this::holdsIt).toList());
    refuse.when(
        !filter.sources().equals(Set.of(source.id())),
        "a condition with a subquery that reads both sides of an outer join");
    conjuncts.removeIf(this::holdsIt);
    Query rest = query.withSource(place, source.joined(source.join(), Conditions.and(conjuncts)));
    return DerivedTables.enclose(rest, place, place + 1, filter);
  }

  private boolean holdsIt(Term term) {
    return term.find(Subquery.class).anyMatch(subquery::equals);
  }

  /** Whether it aggregates with no GROUP BY, and so has a row even where nothing matches. */
  private boolean isTotal() {
    return subquery.query().aggregates() && subquery.query().groups().isEmpty();
  }

  /** The subquery with just the outputs that must be stored. */
  private Query rows() {
    Query body = subquery.query();
    if (isTotal()) {
      return body.withOutputs(aggregates()).withHaving(Text.TRUE).withDistinct(false);
    }
    return subquery.exists() ? body.withOutputs(List.of()) : body;
  }

  private List<Term> aggregates() {
    return List.copyOf(subquery.query().aggregateCalls());
  }

  /** The outer query computes the output and HAVING, also for a row that has no group. */
  private Term total(Correlation correlation) {
    List<Term> columns = lookUp(correlation.selecting(correlation.rest().outputs()), correlation);
    Query body = subquery.query();
    Term result =
        subquery.exists()
            ? Term.of(body.having().inParentheses(), " IS TRUE")
            : body.having().equals(Text.TRUE)
                ? body.outputs().get(0)
                : Term.of("CASE WHEN ", body.having(), " THEN ", body.outputs().get(0), " END");
    List<Term> aggregates = aggregates();
    return result.replace(
        term -> {
          if (!(term instanceof Aggregate aggregate)) {
            return null;
          }
          Term column = columns.get(correlation.keys().size() + aggregates.indexOf(aggregate));
          return aggregate.function() == AggregateFunction.COUNT
              ? Term.of("COALESCE(", column, ", 0)")
              : comparisons.computed(column);
        });
  }

  private Term exists(Correlation correlation) {
    List<Term> mark = correlation.keys().isEmpty() ? List.of(Text.ONE) : List.of();
    Query keys = correlation.selecting(mark).withDistinct(true);
    return Term.of(lookUp(keys, correlation).get(0), " IS NOT NULL");
  }

  /**
   * The value of the only row. Unless a key rules out a second, the rows are counted, and the first
   * is given as often, so that the database objects as it would to the query itself.
   */
  private Term only(Correlation correlation) {
    Query rows = correlation.selecting(correlation.rest().outputs());
    int keys = correlation.keys().size();
    Source first = rows.sources().get(0);
    if (rows.sources().size() == 1
        && first.relation() instanceof BaseTable
        && !first.keyless()
        && !rows.aggregates()
        && correlation.innerKeys().containsAll(first.key())) {
      return lookUp(rows, correlation).get(keys);
    }
    Derived table = new Derived(rows);
    Source all = new Source(query.nextId() + 1, table);
    Query counted = DerivedTables.over(all.id(), table);
    List<Term> groups = counted.outputs().subList(0, keys);
    List<Term> outputs = new ArrayList<>(groups);
    outputs.add(new Aggregate(AggregateFunction.COUNT, Text.ONE));
    outputs.add(new Aggregate(AggregateFunction.MIN, all.key().get(0)));
    List<Term> found = lookUp(counted.withGroups(groups).withOutputs(outputs), correlation);
    lookups.add(
        all.joined(JoinType.LEFT, new Equality(all.key().get(0), found.get(keys + 1)).term()));
    return Term.of(
        "(SELECT ",
        counted.outputs().get(keys),
        " FROM (SELECT 1 AS n UNION ALL SELECT 2) copies WHERE copies.n <= ",
        found.get(keys),
        ")");
  }

  /** Joins the rows, and gives their columns. */
  private List<Term> lookUp(Query rows, Correlation correlation) {
    int id = query.nextId();
    Derived table = new Derived(rows);
    List<Term> columns = DerivedTables.columns(id, table);
    Term on = correlation.on(columns);
    boolean always = on.equals(Text.TRUE) && rows.aggregates() && rows.groups().isEmpty();
    lookups.add(new Source(id, table, always ? JoinType.INNER : JoinType.LEFT, on));
    return columns;
  }
}
