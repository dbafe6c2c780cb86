package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view's query, checked as far as it can be without its tables. */
public final class ViewDefinition {
  /** An entry of the select list. */
  sealed interface Item {}

  /** All columns, or all of one table. */
  record Star(@Nullable String table) implements Item {}

  /**
   * One expression.
   *
   * @param alias as written, with its quotes
   * @param text the expression as written
   */
  record Value(Term term, @Nullable String alias, String text) implements Item {}

  /** A condition, with those of its conjuncts that equate two columns. */
  record Condition(Term term, List<Equality> equalities) {
    static final Condition TRUE = new Condition(new Term.Text("1 = 1"), List.of());
  }

  record Equality(Term.Name left, Term.Name right) {}

  /** A table of the FROM clause, and how it joins those before it. */
  record From(TableName table, String alias, boolean left, Condition on, List<String> using) {}

  final String name;
  final String sql;
  final List<Item> items;
  final List<From> from;
  final Condition where;
  final List<Term> groupBy;

  ViewDefinition(
      String name,
      String sql,
      List<Item> items,
      List<From> from,
      Condition where,
      List<Term> groupBy) {
    this.name = name;
    this.sql = sql;
    this.items = items;
    this.from = from;
    this.where = where;
    this.groupBy = groupBy;
  }

  /**
   * Reads a view's query.
   *
   * @throws OperatorException naming the construct that cannot be kept incrementally
   */
  public static ViewDefinition parse(String name, String sql) {
    return new SelectParser(name).parse(sql);
  }
}
