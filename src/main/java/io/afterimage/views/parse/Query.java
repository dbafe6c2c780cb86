package io.afterimage.views.parse;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.views.parse.Term.ColumnRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A view's query with every name resolved against the present layouts.
 *
 * @param table where the result is kept
 * @param groups what tells groups apart; the first {@code declaredGroups} are those of GROUP BY,
 *     and the rest are columns that follow from them
 * @param signature changes whenever the result or the types of the tables that keep it could
 */
public record Query(
    String name,
    TableName table,
    List<Source> sources,
    Term where,
    List<Term> groups,
    int declaredGroups,
    List<Output> outputs,
    String signature) {

  /**
   * A table of the FROM clause.
   *
   * @param joinKeys what ties it to one earlier source, its parent; empty for the first
   */
  public record Source(TableLayout layout, boolean left, Term on, List<JoinKey> joinKeys) {
    public int parent() {
      return joinKeys.get(0).parent().source();
    }

    public boolean keyless() {
      return layout.keyColumns().length == 0;
    }

    /** The columns by which a write names its rows: the key, or else all. */
    public List<SqlColumn> identity() {
      return keyless() ? layout.state().columns() : layout.state().key();
    }
  }

  /** Two columns that a join equates. */
  public record JoinKey(ColumnRef own, ColumnRef parent) {}

  public record Output(String name, Term term) {}

  public static String alias(int source) {
    return "t" + source;
  }

  public boolean aggregates() {
    return !groups.isEmpty() || outputs.stream().anyMatch(output -> output.term().aggregates());
  }

  public boolean reads(TableLayout layout, SqlColumn column) {
    return Stream.of(
            Stream.of(where),
            groups.stream(),
            outputs.stream().map(Output::term),
            sources.stream().map(Source::on))
        .flatMap(terms -> terms)
        .flatMap(term -> term.find(ColumnRef.class))
        .anyMatch(
            ref ->
                ref.column().name().equals(column.name())
                    && sources.get(ref.source()).layout().name().equals(layout.name()));
  }

  /** The columns whose values it compares: those of groups, extremes and joins. */
  public List<ColumnRef> comparedColumns() {
    List<Term> compared = new ArrayList<>(groups);
    for (Output output : outputs) {
      output
          .term()
          .find(Term.Aggregate.class)
          .filter(Term.Aggregate::extreme)
          .forEach(compared::add);
    }
    for (Source source : sources) {
      source.joinKeys().forEach(key -> compared.add(Term.of(key.own(), key.parent())));
    }
    return compared.stream().flatMap(term -> term.find(ColumnRef.class)).toList();
  }

  /** The names of the layouts that it reads. */
  public Set<String> tables() {
    Set<String> names = new TreeSet<>();
    sources.forEach(source -> names.add(source.layout().name()));
    return names;
  }
}
