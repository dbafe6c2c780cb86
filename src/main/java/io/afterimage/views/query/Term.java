package io.afterimage.views.query;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.afterimage.sql.SqlColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression, as its own text with the columns, aggregates and subqueries picked out. */
public interface Term {

  String sql();

  /** The terms directly within this one. Those of a subquery are not among them. */
  default List<Term> parts() {
    return List.of();
  }

  default Term withParts(List<Term> parts) {
    return this;
  }

  /** SQL that reads no column. */
  record Text(String sql) implements Term {
    public static final Text ONE = new Text("1");
    public static final Text TRUE = new Text("1 = 1");
  }

  /**
   * A column of the source with that id.
   *
   * @param quotedName only a plan quotes it
   */
  record ColumnRef(int source, SqlColumn column, String quotedName) implements Term {
    public ColumnRef(int source, SqlColumn column) {
      this(source, column, column.name());
    }

    @Override
    public String sql() {
      return Query.alias(source) + "." + quotedName;
    }

    public ColumnRef of(int otherSource) {
      return new ColumnRef(otherSource, column, quotedName);
    }
  }

  /** Parts that follow each other, so that the database decides their precedence. */
  record Sequence(List<Term> parts) implements Term {
    @Override
    public String sql() {
      return parts.stream().map(Term::sql).collect(joining());
    }

    @Override
    public Term withParts(List<Term> others) {
      return new Sequence(others);
    }
  }

  /** The aggregate functions. */
  enum AggregateFunction {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    /** One that lists its values, such as {@code string_agg}. Its argument is the whole call. */
    LIST
  }

  /** An aggregate; {@code COUNT(*)} is the count of {@link Text#ONE}. */
  record Aggregate(AggregateFunction function, boolean distinct, Term argument) implements Term {
    public Aggregate(AggregateFunction function, Term argument) {
      this(function, false, argument);
    }

    public boolean extreme() {
      return function == AggregateFunction.MIN || function == AggregateFunction.MAX;
    }

    public boolean lists() {
      return function == AggregateFunction.LIST;
    }

    @Override
    public String sql() {
      return lists()
          ? argument.sql()
          : function + (distinct ? "(DISTINCT " : "(") + argument.sql() + ")";
    }

    @Override
    public List<Term> parts() {
      return List.of(argument);
    }

    @Override
    public Term withParts(List<Term> parts) {
      return new Aggregate(function, distinct, parts.get(0));
    }
  }

  /** Whether a query has a row, or else its only value. No plan holds one. */
  record Subquery(Query query, boolean exists) implements Term {
    @Override
    public String sql() {
      throw new IllegalStateException("A subquery must be planned first");
    }
  }

  /** {@code operand < ANY (subquery)}, with any operator. IN is {@code = ANY}. */
  record Quantified(Term operand, String operator, Term subquery) implements Term {
    @Override
    public String sql() {
      return operand.sql() + " " + operator + " " + subquery.sql();
    }

    @Override
    public List<Term> parts() {
      return List.of(operand, subquery);
    }

    @Override
    public Term withParts(List<Term> parts) {
      return new Quantified(parts.get(0), operator, parts.get(1));
    }
  }

  /** A sequence of terms and strings. */
  static Term of(Object... parts) {
    return new Sequence(
        Arrays.stream(parts).map(p -> p instanceof Term t ? t : new Text(p.toString())).toList());
  }

  /** The terms with commas between them. */
  static Term list(List<Term> terms) {
    List<Term> parts = new ArrayList<>();
    terms.forEach(term -> parts.add(of(parts.isEmpty() ? "" : ", ", term)));
    return new Sequence(parts);
  }

  /** A list in parentheses, which may have one entry. */
  static Term row(List<Term> terms) {
    return of("(", list(terms), ")");
  }

  default Term inParentheses() {
    return row(List.of(this));
  }

  /** Replaces the outermost terms for which the rule gives a replacement. */
  default Term replace(Function<Term, @Nullable Term> rule) {
    Term replacement = rule.apply(this);
    if (replacement != null) {
      return replacement;
    }
    List<Term> replaced = new ArrayList<>();
    for (Term part : parts()) {
      replaced.add(part.replace(rule));
    }
    return withParts(replaced);
  }

  /** Replaces every column, also within subqueries. */
  default Term replaceColumns(UnaryOperator<ColumnRef> rule) {
    return replace(
        term -> {
          if (term instanceof Subquery nested) {
            return new Subquery(nested.query().replaceColumns(rule), nested.exists());
          }
          return term instanceof ColumnRef ref ? rule.apply(ref) : null;
        });
  }

  /** The terms of a kind within this one, itself included, but not within its subqueries. */
  default <T extends Term> Stream<T> find(Class<T> kind) {
    List<T> found = new ArrayList<>();
    collect(kind, found);
    return found.stream();
  }

  private <T extends Term> void collect(Class<T> kind, List<T> found) {
    if (kind.isInstance(this)) {
      found.add(kind.cast(this));
    }
    for (Term part : parts()) {
      part.collect(kind, found);
    }
  }

  default boolean has(Class<? extends Term> kind) {
    return find(kind).findAny().isPresent();
  }

  /** The columns that it reads, with those that its subqueries read from outside themselves. */
  default Stream<ColumnRef> columns() {
    return Stream.concat(
        find(ColumnRef.class),
        find(Subquery.class).flatMap(nested -> nested.query().outerColumns()));
  }

  /** The ids of the sources of its {@link #columns}. */
  default Set<Integer> sources() {
    return columns().map(ColumnRef::source).collect(toSet());
  }
}
