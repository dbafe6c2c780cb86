package io.afterimage.views.parse;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.SqlColumn;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression, as its own text with the columns and aggregates picked out. */
public sealed interface Term {
  String sql();

  /** SQL that reads no column. */
  record Text(String sql) implements Term {
    public static final Text ONE = new Text("1");
  }

  /** A column as the user wrote it, without its quotes. */
  record Name(@Nullable String table, String column) implements Term {
    @Override
    public String sql() {
      return table == null ? column : table + "." + column;
    }
  }

  /** A column of the query's source at that index. */
  record ColumnRef(int source, SqlColumn column, String sql) implements Term {}

  /** An aggregate; {@code COUNT(*)} is the count of {@link Text#ONE}. */
  record Aggregate(AggregateFunction function, Term argument) implements Term {
    public boolean extreme() {
      return function == AggregateFunction.MIN || function == AggregateFunction.MAX;
    }

    @Override
    public String sql() {
      return function + "(" + argument.sql() + ")";
    }
  }

  /** Parts that follow each other, so that the database decides their precedence. */
  record Sequence(List<Term> parts) implements Term {
    @Override
    public String sql() {
      return parts.stream().map(Term::sql).collect(joining());
    }
  }

  /** The aggregate functions. */
  enum AggregateFunction {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX
  }

  /** A sequence of terms and strings. */
  static Term of(Object... parts) {
    return new Sequence(
        Arrays.stream(parts).map(p -> p instanceof Term t ? t : new Text(p.toString())).toList());
  }

  /** Replaces the outermost terms for which the rule gives a replacement. */
  default Term replace(Function<Term, @Nullable Term> rule) {
    Term replacement = rule.apply(this);
    if (replacement != null) {
      return replacement;
    } else if (this instanceof Sequence sequence) {
      return new Sequence(sequence.parts().stream().map(part -> part.replace(rule)).toList());
    } else if (this instanceof Aggregate aggregate) {
      return new Aggregate(aggregate.function(), aggregate.argument().replace(rule));
    }
    return this;
  }

  /** The terms of a kind within this one, itself included. */
  default <T extends Term> Stream<T> find(Class<T> kind) {
    Stream<T> within =
        this instanceof Sequence sequence
            ? sequence.parts().stream().flatMap(part -> part.find(kind))
            : this instanceof Aggregate aggregate
                ? aggregate.argument().find(kind)
                : Stream.empty();
    return kind.isInstance(this) ? Stream.concat(Stream.of(kind.cast(this)), within) : within;
  }

  default boolean aggregates() {
    return find(Aggregate.class).findAny().isPresent();
  }
}
