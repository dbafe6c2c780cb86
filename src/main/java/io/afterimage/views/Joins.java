package io.afterimage.views;

import static io.afterimage.views.Query.alias;
import static java.util.stream.Collectors.joining;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import io.afterimage.views.Query.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Words a query's FROM and WHERE: for all its rows, and for what some rows of one table contribute.
 *
 * <p>The rows K of table T contribute Q(T) - Q(T without K). A write that touches only K leaves the
 * second term alone, so its change to Q is their contribution after it minus that before it. Where
 * T stands more than once, K is taken out of one place after another, and the differences add up.
 */
final class Joins {
  /** Rows of the join, each counting {@code weight} times. */
  record Signed(int weight, String fromWhere) {}

  private final Query query;
  private final Dialect dialect;
  private final Flavor flavor;

  Joins(Query query, Dialect dialect) {
    this.query = query;
    this.dialect = dialect;
    this.flavor = Flavor.of(dialect);
  }

  String all() {
    StringBuilder sql = new StringBuilder(" FROM " + table(0));
    for (int place = 1; place < query.sources().size(); place++) {
      sql.append(source(place).left() ? " LEFT JOIN " : " JOIN ")
          .append(table(place))
          .append(" ON ")
          .append(source(place).on().sql());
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
    for (int place = 0; place < query.sources().size(); place++) {
      if (source(place).layout().name().equals(layout)) {
        parts.add(new Signed(1, new Part(place, touched).matched()));
        if (source(place).left()) {
          parts.add(new Signed(-1, new Part(place, touched).displaced()));
        }
      }
    }
    return parts;
  }

  /** One difference. It starts at the touched rows, so every other table is reached by index. */
  private final class Part {
    private final int changed;
    private final String touched;
    private final List<Integer> joined = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private final StringBuilder from = new StringBuilder(" FROM ");

    Part(int changed, String touched) {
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
          source(changed).link().stream().map(each -> each.parent().sql()).toList();
      from.append(
          "(SELECT DISTINCT %s FROM %s k%s WHERE %s AND %s) reached"
              .formatted(
                  IntStream.range(0, values.size())
                      .mapToObj(i -> values.get(i) + " AS v" + i)
                      .collect(joining(", ")),
                  touched,
                  then(changed, isTouchedKey()) + then(source(changed).parent(), link(changed)),
                  isTouchedKey(),
                  link(changed)));
      String reached =
          IntStream.range(0, values.size())
              .mapToObj(i -> values.get(i) + " = reached.v" + i)
              .collect(joining(" AND "));
      conditions.add(reached);
      // Scalar subqueries, since a planner may answer EXISTS by reading the whole table.
      String partner = "(SELECT 1 FROM " + table(changed) + " WHERE " + on(changed);
      conditions.add(partner + " AND " + untouched(changed) + " LIMIT 1) IS NULL");
      conditions.add(partner + " LIMIT 1) IS NOT NULL");
      joinInner(source(changed).parent(), reached);
      joinAncestors(source(changed).parent());
      return joinRest();
    }

    /** A row that has a partner has no NULL in its link, so all these joins are inner. */
    private void joinAncestors(int start) {
      for (int child = start; child > 0; child = source(child).parent()) {
        joinInner(source(child).parent(), link(child));
      }
    }

    private String joinRest() {
      for (int place = 0; place < query.sources().size(); place++) {
        if (joined.contains(place)) {
          continue;
        }
        if (place == changed) {
          from.append(
              " LEFT JOIN (SELECT * FROM %s LIMIT 0) %s ON 1 = 1"
                  .formatted(state(place), alias(place)));
        } else if (source(place).left()) {
          from.append(" LEFT JOIN ")
              .append(probe(place, link(place)))
              .append(" ON ")
              .append(on(place));
        } else {
          joinInner(place, link(place));
        }
      }
      conditions.add("(" + query.where().sql() + ")");
      return from + " WHERE " + String.join(" AND ", conditions);
    }

    private void joinInner(int place, String by) {
      from.append(then(place, by));
      conditions.add(on(place));
      joined.add(place);
    }

    /** The join's condition, without the touched rows where they were taken out before. */
    private String on(int place) {
      boolean takenOut =
          place < changed && source(place).layout().name().equals(source(changed).layout().name());
      return "(" + source(place).on().sql() + ")" + (takenOut ? " AND " + untouched(place) : "");
    }

    private String untouched(int place) {
      return "CASE WHEN (%s) IN (SELECT %s FROM %s u) THEN 0 ELSE 1 END = 1"
          .formatted(key(alias(place)), key("u"), touched);
    }

    private String isTouchedKey() {
      return source(changed).identity().stream()
          .map(key -> column(alias(changed), key) + " = " + column("k", key))
          .collect(joining(" AND "));
    }

    private String key(String alias) {
      return source(changed).identity().stream().map(c -> column(alias, c)).collect(joining(", "));
    }
  }

  private String then(int place, String by) {
    return flavor.thenJoin() + probe(place, by);
  }

  private String probe(int place, String by) {
    return flavor.probe(state(place), alias(place), by);
  }

  private String link(int place) {
    return source(place).link().stream()
        .map(each -> each.parent().sql() + " = " + each.own().sql())
        .collect(joining(" AND "));
  }

  private Source source(int place) {
    return query.sources().get(place);
  }

  private String table(int place) {
    return state(place) + " " + alias(place);
  }

  private String state(int place) {
    return dialect.quote(source(place).layout().state().name());
  }

  private String column(String alias, SqlColumn column) {
    return alias + "." + dialect.quote(column.name());
  }
}
