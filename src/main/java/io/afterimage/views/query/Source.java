package io.afterimage.views.query;

import io.afterimage.views.query.Relation.Joined;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Text;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An entry of a FROM clause, and how it joins those before it.
 *
 * @param id unique among the sources of a query and its subqueries; in a plan, its index
 */
public record Source(int id, Relation relation, JoinType join, Term on) {
  /** A plan has only inner and left joins. */
  public enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL
  }

  /** One that stands first, or whose conditions are in WHERE. */
  public Source(int id, Relation relation) {
    this(id, relation, JoinType.INNER, Text.TRUE);
  }

  public boolean left() {
    return join == JoinType.LEFT;
  }

  public List<ColumnRef> key() {
    return relation.key().stream().map(column -> new ColumnRef(id, column)).toList();
  }

  public boolean keyless() {
    return relation.key().isEmpty();
  }

  public Source with(Relation other) {
    return new Source(id, other, join, on);
  }

  public Source joined(JoinType type, Term condition) {
    return new Source(id, relation, type, condition);
  }

  /** It and the sources within its parentheses. */
  Stream<Source> all() {
    Stream<Source> within =
        relation instanceof Joined nested
            ? nested.sources().stream().flatMap(Source::all)
            : Stream.empty();
    return Stream.concat(Stream.of(this), within);
  }

  Source map(UnaryOperator<Term> rule) {
    Relation mapped =
        relation instanceof Joined nested
            ? new Joined(nested.sources().stream().map(each -> each.map(rule)).toList())
            : relation;
    return new Source(id, mapped, join, rule.apply(on));
  }
}
