package io.afterimage.views.parse;

import io.afterimage.sql.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view's query as it was written, with no name resolved yet. */
public record ParsedView(
    String name, List<SelectEntry> items, List<From> from, Condition where, List<Term> groupBy) {

  /** An entry of the select list. */
  public sealed interface SelectEntry {}

  /** All columns, or all of one table. */
  public record Star(@Nullable String table) implements SelectEntry {}

  /**
   * One expression.
   *
   * @param alias as written, with its quotes
   * @param text the expression as written
   */
  public record Value(Term term, @Nullable String alias, String text) implements SelectEntry {}

  /** A condition, with those of its conjuncts that equate two columns. */
  public record Condition(Term term, List<Equality> equalities) {
    static final Condition TRUE = new Condition(new Term.Text("1 = 1"), List.of());
  }

  public record Equality(Term.Name left, Term.Name right) {}

  /** A table of the FROM clause, and how it joins those before it. */
  public record From(
      TableName table, String alias, boolean left, Condition on, List<String> using) {}
}
