package io.afterimage.views.plan;

import io.afterimage.sql.SqlColumn;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Relation.Joined;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Moves a part of a query into a subquery in FROM, which a stage of its own then keeps. */
final class DerivedTables {
  private DerivedTables() {}

  /** Gathers the outputs of a derived table, as the query around it asks for them. */
  static final class Exports {
    private final int id;
    private final List<Term> terms = new ArrayList<>();

    Exports(int id) {
      this.id = id;
    }

    ColumnRef of(Term term) {
      if (!terms.contains(term)) {
        terms.add(term);
      }
      return column(id, terms.indexOf(term), term);
    }

    /** A table needs a column, even if only its rows count. */
    List<Term> outputs() {
      return terms.isEmpty() ? List.of(Text.ONE) : List.copyOf(terms);
    }
  }

  /** A column of a derived table. Its type is known only where it follows from other columns'. */
  static ColumnRef column(int id, int index, Term output) {
    Term value = Conditions.bare(output);
    Type type = Type.of(Kind.UNKNOWN);
    if (value instanceof Aggregate aggregate && aggregate.extreme()) {
      return column(id, index, aggregate.argument());
    } else if (value instanceof ColumnRef copied) {
      return new ColumnRef(
          id, new SqlColumn(Plan.column(index), copied.column().type(), copied.column().sqlType()));
    } else if (value instanceof Aggregate aggregate
        && aggregate.function() == AggregateFunction.COUNT) {
      type = Type.of(Kind.INT64);
    }
    return new ColumnRef(id, new SqlColumn(Plan.column(index), type, ""));
  }

  static List<Term> columns(int id, Derived table) {
    List<Term> columns = new ArrayList<>();
    for (Term output : table.branches().get(0).outputs()) {
      columns.add(column(id, columns.size(), table.branches().size() == 1 ? output : Text.ONE));
    }
    return columns;
  }

  /** {@code SELECT * FROM (table)}. */
  static Query over(int id, Derived table) {
    return new Query(List.of(new Source(id, table)), Text.TRUE, columns(id, table));
  }

  /** Encloses all of FROM, and those conjuncts of WHERE that may move. */
  static Query encloseAll(Query query, Predicate<Term> mayMove) {
    Map<Boolean, List<Term>> moves =
        Conditions.conjuncts(query.where()).stream().collect(Collectors.partitioningBy(mayMove));
    return enclose(
        query.withWhere(Conditions.and(moves.getOrDefault(false, List.of()))),
        0,
        query.sources().size(),
        Conditions.and(moves.getOrDefault(true, List.of())));
  }

  /**
   * Puts a derived table in place of the sources from the first index up to the second. It joins as
   * the first of them did.
   *
   * @param filter its WHERE
   */
  static Query enclose(Query query, int from, int to, Term filter) {
    List<Source> inner = new ArrayList<>(query.sources().subList(from, to));
    Source first = inner.set(0, inner.get(0).joined(JoinType.INNER, Text.TRUE));
    Source nested = new Source(query.nextId(), new Joined(inner), first.join(), first.on());
    return materialize(query.splice(from, to, List.of(nested)), from, filter);
  }

  /** Makes a derived table of the join in parentheses at that index. */
  static Query materialize(Query query, int index, Term filter) {
    Source source = query.sources().get(index);
    Query inner = new Query(((Joined) source.relation()).sources(), filter, List.of());
    Set<Integer> ids = inner.ids();
    Exports exports = new Exports(source.id());
    Query outer =
        query
            .withSource(index, source.with(new Joined(List.of())))
            .replaceColumns(ref -> ids.contains(ref.source()) ? exports.of(ref) : ref);
    Derived table = new Derived(inner.withOutputs(exports.outputs()));
    return outer.withSource(index, outer.sources().get(index).with(table));
  }
}
