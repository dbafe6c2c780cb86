package io.afterimage.views.plan;

import static java.util.stream.Collectors.toSet;

import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Relation.Joined;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Rewrites FROM until it is a list of inner and left joins that a change can be led through. */
final class JoinRewrites {
  private JoinRewrites() {}

  /** Leaves no parentheses, no right or full join, and no subquery in an inner join's ON. */
  static Query flatten(Query query) {
    List<Source> sources = query.sources();
    if (sources.get(0).relation() instanceof Joined first) {
      return flatten(query.splice(0, 1, first.sources()));
    }
    // These go first, since no condition that stands before one of them may move to WHERE.
    for (int i = sources.size() - 1; i > 0; i--) {
      if (sources.get(i).join() == JoinType.RIGHT) {
        return flatten(swap(query, i, leftSide(query, i)));
      } else if (sources.get(i).join() == JoinType.FULL) {
        return flatten(full(query, i));
      }
    }
    for (int i = 1; i < sources.size(); i++) {
      Source source = sources.get(i);
      if (source.relation() instanceof Joined nested) {
        return flatten(
            source.left() || !mayOpen(nested)
                ? DerivedTables.materialize(query, i, Text.TRUE)
                : withOnInWhere(query, i).splice(i, i + 1, nested.sources()));
      } else if (!source.left() && source.on().has(Subquery.class)) {
        return flatten(withOnInWhere(query, i));
      }
    }
    return query;
  }

  private static boolean mayOpen(Joined nested) {
    return nested.sources().stream().allMatch(each -> each.left() || each.join() == JoinType.INNER);
  }

  private static Query withOnInWhere(Query query, int index) {
    Source source = query.sources().get(index);
    return query
        .withSource(index, source.joined(JoinType.INNER, Text.TRUE))
        .withWhere(Conditions.and(query.where(), source.on()));
  }

  /** All that stands before a join, as one source that will have a key. */
  private static Source leftSide(Query query, int index) {
    Source first = query.sources().get(0);
    return index == 1 && !first.keyless()
        ? first
        : new Source(query.nextId(), new Joined(query.sources().subList(0, index)));
  }

  /** {@code a RIGHT JOIN b} is {@code b LEFT JOIN a}. */
  private static Query swap(Query query, int index, Source left) {
    Source right = query.sources().get(index);
    return query.splice(
        0,
        index + 1,
        List.of(right.joined(JoinType.INNER, Text.TRUE), left.joined(JoinType.LEFT, right.on())));
  }

  /** {@code a FULL JOIN b} is {@code a LEFT JOIN b}, and the rows of b that have no partner. */
  private static Query full(Query query, int index) {
    Query outer = DerivedTables.enclose(query, 0, index + 1, Text.TRUE);
    Source table = outer.sources().get(0);
    Query both = ((Derived) table.relation()).branches().get(0);
    Source right = both.sources().get(index);
    Source left = leftSide(both, index);
    Query kept = both.withSource(index, right.joined(JoinType.LEFT, right.on()));
    Query unmatched = swap(both, index, left).withWhere(Term.of(left.key().get(0), " IS NULL"));
    return outer.withSource(0, table.with(new Derived(List.of(kept, unmatched))));
  }

  /**
   * A changed row of a table with no key cannot be told from its copies. Where the join must tell,
   * it reads a derived table, whose rows have ids.
   */
  static Query giveKeys(Query query) {
    List<Source> sources = query.sources();
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.get(i);
      long mayChangeWithIt =
          sources.stream()
              .map(Source::relation)
              .filter(other -> other instanceof Derived || other.equals(source.relation()))
              .count();
      if (source.keyless() && (source.left() || mayChangeWithIt > 1)) {
        return giveKeys(DerivedTables.enclose(query, i, i + 1, Text.TRUE));
      }
    }
    return query;
  }

  /**
   * While a derived table's row is replaced, its left join gives NULLs for a moment, and a count
   * reads 0. So the join is stored before anything is divided by its columns.
   */
  static Query guardDivisions(Query query) {
    Set<Integer> replaced =
        query.sources().stream()
            .filter(source -> source.left() && source.relation() instanceof Derived)
            .map(Source::id)
            .collect(toSet());
    Predicate<Term> safe =
        term ->
            Conditions.divisors(term)
                .filter(divisor -> !divisor.has(Aggregate.class))
                .allMatch(divisor -> Collections.disjoint(divisor.sources(), replaced));
    return Stream.concat(query.outputs().stream(), query.groups().stream()).allMatch(safe)
            && safe.test(query.where())
            && safe.test(query.having())
        ? query
        : DerivedTables.encloseAll(query, safe);
  }
}
