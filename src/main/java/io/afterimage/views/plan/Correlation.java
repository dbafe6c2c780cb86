package io.afterimage.views.plan;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.Joined;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Subquery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A subquery, taken apart into what can be computed for all outer rows at once and how an outer row
 * finds its share of that.
 *
 * @param rest the subquery without the other two
 * @param keys each equates a value of the subquery, on the left, with one of the outer row
 * @param guards conditions on the outer row alone
 */
record Correlation(Query rest, List<Equality> keys, List<Term> guards) {

  /** Knows where a stored value does not compare as the value that it stands for. */
  record Comparisons(ViewDialect dialect) {
    boolean groupAsTheyCompare(Term grouped, Term other) {
      return dialect.groupsAsItCompares(typeOf(grouped), typeOf(other));
    }

    /** A stored aggregate, as it compares where the database has just computed it. */
    Term computed(Term column) {
      return dialect.asComputed().isEmpty() ? column : Term.of(dialect.asComputed(), column);
    }

    private static ViewDialect.OperandType typeOf(Term term) {
      SqlColumn column = DerivedTables.column(0, 0, term).column();
      return new ViewDialect.OperandType(column.type().kind(), column.sqlType());
    }
  }

  /** The rest is still correlated if the subquery reads the outer row in any other way. */
  static Correlation of(Query subquery, Comparisons comparisons) {
    Set<Integer> own = subquery.ids();
    Predicate<Term> inner = term -> !term.sources().isEmpty() && own.containsAll(term.sources());
    Predicate<Term> outer =
        term -> !term.sources().isEmpty() && Collections.disjoint(own, term.sources());
    List<Term> rest = new ArrayList<>();
    List<Equality> keys = new ArrayList<>();
    List<Term> guards = new ArrayList<>();
    for (Term conjunct : Conditions.conjuncts(subquery.where())) {
      Conditions.asEquality(conjunct).stream()
          .flatMap(Equality::bothWays)
          .filter(each -> inner.test(each.left()) && outer.test(each.right()))
          .filter(each -> comparisons.groupAsTheyCompare(each.left(), each.right()))
          .findFirst()
          .ifPresentOrElse(keys::add, () -> (outer.test(conjunct) ? guards : rest).add(conjunct));
    }
    return new Correlation(subquery.withWhere(Conditions.and(rest)), keys, guards);
  }

  /**
   * The subquery with its own copy of the one outer source that it reads, and tied to the outer row
   * by that source's key alone.
   */
  static Query byRow(Query subquery, Query outer, Source source) {
    int id = outer.nextId();
    Source copy = new Source(id, source.relation());
    UnaryOperator<ColumnRef> toCopy = ref -> ref.source() == source.id() ? ref.of(id) : ref;
    Query moved = subquery.replaceColumns(toCopy);
    List<Term> conditions = new ArrayList<>(List.of(moved.where()));
    // Nothing need be computed for a row that the outer query drops.
    Conditions.conjuncts(outer.where()).stream()
        .filter(each -> !each.has(Subquery.class) && each.sources().equals(Set.of(source.id())))
        .forEach(each -> conditions.add(each.replaceColumns(toCopy)));
    source.key().forEach(column -> conditions.add(new Equality(column.of(id), column).term()));
    return moved
        .withSources(List.of(copy, new Source(id + 1, new Joined(moved.sources()))))
        .withWhere(Conditions.and(conditions));
  }

  List<Term> innerKeys() {
    return keys.stream().map(key -> Conditions.bare(key.left())).toList();
  }

  /** The rest, for all outer rows at once: its keys, and then these values. */
  Query selecting(List<Term> values) {
    Query query = rest.withOutputs(Stream.concat(innerKeys().stream(), values.stream()).toList());
    return rest.aggregates()
        ? query.withGroups(Stream.concat(rest.groups().stream(), innerKeys().stream()).toList())
        : query;
  }

  /** How an outer row finds its rows in a table that starts with these columns for the keys. */
  Term on(List<Term> columns) {
    List<Term> conditions = new ArrayList<>(guards);
    for (int i = 0; i < keys.size(); i++) {
      conditions.add(new Equality(columns.get(i), keys.get(i).right()).term());
    }
    return Conditions.and(conditions);
  }
}
