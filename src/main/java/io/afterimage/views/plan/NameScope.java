package io.afterimage.views.plan;

import io.afterimage.views.parse.ParsedView.Name;
import io.afterimage.views.parse.ParsedView.NestedQuery;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Conditions.Equality;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns that the names in one SELECT can mean: its own, and then those around it. */
final class NameScope {
  /**
   * A column of FROM.
   *
   * @param table the name that qualifies it, if any does
   * @param hidden whether USING has merged it with another, so that only a qualified name reaches
   *     it
   */
  record Visible(@Nullable String table, String name, Term term, boolean hidden) {}

  private final ViewErrors refuse;
  private final @Nullable NameScope outer;
  private final List<Visible> columns = new ArrayList<>();

  /** A subquery that is written twice is one term, as GROUP BY and DISTINCT need. */
  final Map<NestedQuery, Subquery> subqueries = new HashMap<>();

  /** Whether databases differ in the order of {@code *}, as most put those of USING first. */
  boolean hasNoOrder;

  NameScope(ViewErrors refuse, @Nullable NameScope outer) {
    this.refuse = refuse;
    this.outer = outer;
  }

  /** An empty one for a join in parentheses, which cannot see the tables beside it. */
  NameScope sibling() {
    return new NameScope(refuse, outer);
  }

  List<Visible> columns() {
    return columns;
  }

  /** Takes in the columns of a join's right side, and gives the condition of its USING. */
  Term join(NameScope right, List<String> using, JoinType join) {
    Term on = Text.TRUE;
    for (int i = 0; i < using.size(); i++) {
      hasNoOrder |=
          join == JoinType.RIGHT || of(null).indexOf(only(new Name(null, using.get(i)))) != i;
      on = Conditions.using(on, merge(using.get(i), right, join));
    }
    hasNoOrder |= right.hasNoOrder;
    columns.addAll(right.columns);
    return on;
  }

  /** Makes one column of two, and gives their equality. */
  private Equality merge(String name, NameScope right, JoinType join) {
    Visible first = only(new Name(null, name));
    Visible second = right.only(new Name(null, name));
    right.columns.set(right.columns.indexOf(second), hide(second));
    if (join == JoinType.RIGHT || join == JoinType.FULL) {
      Term either =
          join == JoinType.RIGHT
              ? second.term()
              : Term.of("coalesce(", Term.list(List.of(first.term(), second.term())), ")");
      int index = columns.indexOf(first);
      columns.set(index, hide(first));
      columns.add(index, new Visible(null, first.name(), either, false));
    }
    return new Equality(second.term(), first.term());
  }

  private static Visible hide(Visible column) {
    return new Visible(column.table(), column.name(), column.term(), true);
  }

  Term resolve(Name name) {
    boolean here = name.table() == null ? !candidates(name).isEmpty() : !of(name.table()).isEmpty();
    return here || outer == null || !outer.knows(name) ? only(name).term() : outer.resolve(name);
  }

  private boolean knows(Name name) {
    return !candidates(name).isEmpty() || (outer != null && outer.knows(name));
  }

  private Visible only(Name name) {
    List<Visible> found = candidates(name);
    if (found.size() > 1) {
      throw refuse.because("the column " + name.sql() + " is ambiguous, so name its table");
    } else if (found.isEmpty()) {
      List<String> known = star(name.table()).stream().map(Visible::name).toList();
      throw refuse.because("there is no column " + name.sql() + " among " + known);
    }
    return found.get(0);
  }

  /** The columns of its own that the name may mean. */
  List<Visible> candidates(Name name) {
    return Names.named(of(name.table()), Visible::name, name.column());
  }

  /** The columns of {@code *} or {@code table.*}. */
  List<Visible> star(@Nullable String table) {
    List<Visible> found = of(table);
    if (found.isEmpty()) {
      throw refuse.because("no table goes by the name " + table + " there");
    }
    return found;
  }

  private List<Visible> of(@Nullable String table) {
    return columns.stream()
        .filter(each -> table == null ? !each.hidden() : table.equalsIgnoreCase(each.table()))
        .toList();
  }
}
