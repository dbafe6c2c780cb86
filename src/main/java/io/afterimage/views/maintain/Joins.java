package io.afterimage.views.maintain;

import static io.afterimage.views.parse.Query.alias;
import static java.util.stream.Collectors.joining;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.views.parse.Query;
import io.afterimage.views.parse.Query.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Builds a query's FROM and WHERE: for all its rows, and for what some rows of one table
 * contribute.
 *
 * <p>The rows K of table T contribute Q(T) - Q(T without K). A write that touches only K leaves the
 * second term alone, so its change to Q is their contribution after it minus that before it. Where
 * T stands more than once, K is taken out of one occurrence after another, and the differences add
 * up.
 *
 * <p>In {@code orders LEFT JOIN shops}, shop 7 contributes +1 for each of its orders joined to it,
 * and -1 for the same order with NULLs, which is what the join would give without shop 7.
 */
final class Joins {
  /** Rows of the join, each counting {@code weight} times. */
  record Signed(int weight, String fromWhere) {}

  private final Query query;
  private final Dialect dialect;
  private final ViewDialect viewDialect;

  Joins(Query query, Workspace work) {
    this.query = query;
    this.dialect = work.dialect;
    this.viewDialect = work.viewDialect;
  }

  String all() {
    StringBuilder sql = new StringBuilder(" FROM " + table(0));
    for (int index = 1; index < query.sources().size(); index++) {
      sql.append(source(index).left() ? " LEFT JOIN " : " JOIN ")
          .append(table(index))
          .append(" ON ")
          .append(source(index).on().sql());
    }
    return sql + " WHERE (" + query.where().sql() + ")";
  }

  /**
   * What the rows named in {@code touched} contribute.
   *
   * @param touched a table of their keys or, where there is no key, of the rows themselves
   */
  List<Signed> contribution(String layout, String touched) {
    List<Signed> parts = new ArrayList<>();
    for (int index = 0; index < query.sources().size(); index++) {
      if (source(index).layout().name().equals(layout)) {
        parts.add(new Signed(1, new DeltaJoin(index, touched).matched()));
        if (source(index).left()) {
          parts.add(new Signed(-1, new DeltaJoin(index, touched).displaced()));
        }
      }
    }
    return parts;
  }

  /** One difference. It starts at the touched rows, so every other table is reached by index. */
  private final class DeltaJoin {
    private final int changed;
    private final String touched;
    private final List<Integer> joined = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private final StringBuilder from = new StringBuilder(" FROM ");

    DeltaJoin(int changed, String touched) {
      this.changed = changed;
      this.touched = touched;
    }

    /** The rows of the join that hold a touched row. */
    String matched() {
      if (source(changed).keyless()) {
        from.append(touched).append(' ').append(alias(changed));
      } else {
        from.append(touched).append(" k").append(then(changed, isTouchedKey()));
        conditions.add(isTouchedKey());
      }
      joined.add(changed);
      conditions.add(on(changed));
      joinAncestors(changed);
      return joinRest();
    }

    /** The NULL-extended rows that a left join would give, were the touched rows not there. */
    String displaced() {
      List<String> values =
          source(changed).joinKeys().stream().map(each -> each.parent().sql()).toList();
      from.append(
          "(SELECT DISTINCT %s FROM %s k%s WHERE %s AND %s) reached"
              .formatted(
                  IntStream.range(0, values.size())
                      .mapToObj(i -> values.get(i) + " AS v" + i)
                      .collect(joining(", ")),
                  touched,
                  then(changed, isTouchedKey())
                      + then(source(changed).parent(), joinCondition(changed)),
                  isTouchedKey(),
                  joinCondition(changed)));
      String reached =
          IntStream.range(0, values.size())
              .mapToObj(i -> values.get(i) + " = reached.v" + i)
              .collect(joining(" AND "));
      conditions.add(reached);
      // Scalar subqueries, since a planner may answer EXISTS by reading the whole table.
      String partners = "SELECT 1 FROM " + table(changed) + " WHERE " + on(changed);
      conditions.add(limited(partners + " AND " + untouched(changed), 1) + " IS NULL");
      conditions.add(limited(partners, 1) + " IS NOT NULL");
      joinInner(source(changed).parent(), reached);
      joinAncestors(source(changed).parent());
      return joinRest();
    }

    /** A row that has a partner has no NULL in its join key, so all these joins are inner. */
    private void joinAncestors(int start) {
      for (int child = start; child > 0; child = source(child).parent()) {
        joinInner(source(child).parent(), joinCondition(child));
      }
    }

    private String joinRest() {
      for (int index = 0; index < query.sources().size(); index++) {
        if (joined.contains(index)) {
          continue;
        }
        if (index == changed) {
          from.append(
              " LEFT JOIN %s %s ON 1 = 1"
                  .formatted(limited("SELECT * FROM " + state(index), 0), alias(index)));
        } else if (source(index).left()) {
          from.append(" LEFT JOIN ")
              .append(probe(index, joinCondition(index)))
              .append(" ON ")
              .append(on(index));
        } else {
          joinInner(index, joinCondition(index));
        }
      }
      conditions.add("(" + query.where().sql() + ")");
      return from + " WHERE " + String.join(" AND ", conditions);
    }

    private void joinInner(int index, String by) {
      from.append(then(index, by));
      conditions.add(on(index));
      joined.add(index);
    }

    /** The join's condition, without the touched rows where they were taken out before. */
    private String on(int index) {
      boolean takenOut =
          index < changed && source(index).layout().name().equals(source(changed).layout().name());
      return "(" + source(index).on().sql() + ")" + (takenOut ? " AND " + untouched(index) : "");
    }

    private String untouched(int index) {
      return "CASE WHEN %s THEN 0 ELSE 1 END = 1"
          .formatted(viewDialect.isIn(key(alias(index)), key("u"), touched + " u"));
    }

    private String isTouchedKey() {
      return source(changed).identity().stream()
          .map(key -> column(alias(changed), key) + " = " + column("k", key))
          .collect(joining(" AND "));
    }

    private List<String> key(String alias) {
      return source(changed).identity().stream().map(c -> column(alias, c)).toList();
    }
  }

  private String limited(String subquery, int rows) {
    return "(" + dialect.syntax().limit(subquery, rows) + ")";
  }

  private String then(int index, String by) {
    return viewDialect.thenJoin() + probe(index, by);
  }

  private String probe(int index, String by) {
    return viewDialect.probe(state(index), alias(index), by);
  }

  private String joinCondition(int index) {
    return source(index).joinKeys().stream()
        .map(each -> each.parent().sql() + " = " + each.own().sql())
        .collect(joining(" AND "));
  }

  private Source source(int index) {
    return query.sources().get(index);
  }

  private String table(int index) {
    return state(index) + " " + alias(index);
  }

  private String state(int index) {
    return dialect.quote(source(index).layout().state().name());
  }

  private String column(String alias, SqlColumn column) {
    return alias + "." + dialect.quote(column.name());
  }
}
