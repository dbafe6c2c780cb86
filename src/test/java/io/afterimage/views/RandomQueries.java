package io.afterimage.views;

import io.afterimage.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Draws queries over the integer columns of the {@link Bank}, from all the constructs that a
 * database's SQL has. Each gives the two columns {@code x} and {@code y}.
 */
final class RandomQueries {
  private static final List<List<String>> TABLES =
      List.of(
          List.of("branches", "id", "parent"),
          List.of("accounts", "id", "branch"),
          List.of("cards", "account", "cap"),
          List.of("payments", "account", "amount"));

  private final Random random;
  private final boolean hasFullJoin;
  private final boolean hasAny;
  private final boolean hasSubqueriesInOn;
  private int aliases;

  RandomQueries(long seed, Engine engine) {
    random = new Random(seed);
    hasFullJoin = engine != Engine.MYSQL && engine != Engine.MARIADB;
    hasAny = engine != Engine.SQLITE;
    hasSubqueriesInOn = engine != Engine.DUCKDB;
  }

  String next() {
    return query(2);
  }

  private record From(String sql, List<String> columns) {}

  private String query(int depth) {
    return switch (depth == 0 ? 2 : random.nextInt(12)) {
      case 0 ->
          select(depth - 1) + oneOf(" UNION ALL ", " UNION ALL ", " UNION ") + select(depth - 1);
      default -> select(depth);
    };
  }

  private String select(int depth) {
    From from = from(depth, 1 + random.nextInt(depth + 1));
    List<String> columns = from.columns();
    String rest = " FROM " + from.sql() + (chance(2) ? " WHERE " + condition(depth, columns) : "");
    String group = oneOf(columns);
    return switch (random.nextInt(8)) {
      case 0 -> "SELECT DISTINCT %s AS x, %s AS y%s".formatted(group, value(depth, columns), rest);
      case 1 -> "SELECT %s AS x, %s AS y%s".formatted(aggregate(columns), aggregate(columns), rest);
      case 2, 3, 4 ->
          "SELECT %s%s AS x, %s AS y%s GROUP BY %s%s"
              .formatted(
                  chance(6) ? "DISTINCT " : "",
                  chance(5) ? aggregate(columns) : group,
                  aggregate(columns),
                  rest,
                  group,
                  chance(3)
                      ? " HAVING " + aggregate(columns) + " >= " + value(depth, List.of(group))
                      : "");
      default -> "SELECT %s AS x, %s AS y%s".formatted(group, value(depth, columns), rest);
    };
  }

  private From from(int depth, int tables) {
    if (tables == 1) {
      String alias = "r" + aliases++;
      List<String> table =
          depth > 0 && chance(3) ? List.of("(" + query(depth - 1) + ")", "x", "y") : oneOf(TABLES);
      return new From(
          table.get(0) + " " + alias,
          List.of(alias + "." + table.get(1), alias + "." + table.get(2)));
    }
    int onRight = tables > 2 && chance(3) ? 2 : 1;
    From left = from(depth, tables - onRight);
    From right = from(depth, onRight);
    String join =
        oneOf(
            "JOIN",
            "JOIN",
            "LEFT JOIN",
            "LEFT JOIN",
            "RIGHT JOIN",
            hasFullJoin ? "FULL JOIN" : "JOIN");
    List<String> all = Stream.concat(left.columns().stream(), right.columns().stream()).toList();
    String equality = oneOf(left.columns()) + " = " + oneOf(right.columns());
    String on =
        switch (random.nextInt(join.startsWith("FULL") ? 4 : 8)) {
          case 0 -> equality + " AND " + comparison(all, all);
          case 4 ->
              "(%s AND %s) OR (%1$s AND %s)"
                  .formatted(equality, comparison(all, all), comparison(all, all));
          case 7 ->
              equality
                  + (depth == 0 || !hasSubqueriesInOn || join.startsWith("RIGHT")
                      ? ""
                      : " AND " + condition(1, (chance(2) ? left : right).columns()));
          case 5 -> comparison(left.columns(), right.columns());
          case 6 -> equality.replace(" = ", " + 1 = ");
          default -> equality;
        };
    String table = onRight > 1 ? "(" + right.sql() + ")" : right.sql();
    return new From(left.sql() + " " + join + " " + table + " ON " + on, all);
  }

  private String condition(int depth, List<String> columns) {
    String not = chance(2) ? "NOT " : "";
    String column = oneOf(columns);
    return switch (depth == 0 ? random.nextInt(2) : random.nextInt(10)) {
      case 0 -> column + " IS " + not + "NULL";
      case 1 -> comparison(columns, columns);
      case 2, 3 -> not + "EXISTS " + subquery(depth, columns, this::oneOf);
      case 4, 5 -> column + " " + not + "IN " + subquery(depth, columns, this::oneOf);
      case 6 ->
          hasAny
              ? column
                  + oneOf(" < ", " >= ", " <> ")
                  + oneOf("ANY ", "ALL ")
                  + subquery(depth, columns, own -> oneOf(own) + oneOf("", " + 1"))
              : "(%s, %s) %sIN (%s)".formatted(column, oneOf(columns), not, query(depth - 1));
      case 7 -> column + oneOf(" < ", " = ", " >= ") + scalar(depth, columns);
      default ->
          "(%s%s%s)"
              .formatted(
                  condition(depth, columns), oneOf(" AND ", " OR "), condition(depth - 1, columns));
    };
  }

  private String value(int depth, List<String> columns) {
    return switch (depth == 0 ? 2 : random.nextInt(6)) {
      case 0 -> scalar(depth, columns);
      case 1 ->
          "CASE WHEN %1$s THEN 1 WHEN NOT (%1$s) THEN 0 END"
              .formatted(condition(depth - 1, columns));
      default -> oneOf(columns);
    };
  }

  private String scalar(int depth, List<String> outer) {
    return chance(4)
        ? "(SELECT branch FROM accounts WHERE id %s= %s)"
            .formatted(chance(2) ? "+ 0 " : "", oneOf(outer))
        : subquery(depth, outer, this::aggregate, false);
  }

  private String subquery(int depth, List<String> outer, Function<List<String>, String> output) {
    return subquery(depth, outer, output, chance(4));
  }

  private String subquery(
      int depth, List<String> outer, Function<List<String>, String> output, boolean grouped) {
    From from = from(depth - 1, chance(4) ? 2 : 1);
    List<String> own = from.columns();
    List<String> conditions = new ArrayList<>(List.of("1 = 1"));
    if (!chance(3)) {
      conditions.add(oneOf(own) + " = " + oneOf(outer));
    }
    if (chance(3)) {
      conditions.add(comparison(chance(4) ? outer : own, outer));
    }
    if (chance(3)) {
      conditions.add(condition(depth - 1, chance(2) ? own : List.of(oneOf(own), oneOf(outer))));
    }
    return "(SELECT %s FROM %s WHERE %s%s)"
        .formatted(
            grouped ? aggregate(own) : output.apply(own),
            from.sql(),
            String.join(" AND ", conditions),
            grouped ? " GROUP BY " + oneOf(own) + (chance(2) ? " HAVING count(*) > 1" : "") : "");
  }

  private String aggregate(List<String> columns) {
    String call =
        oneOf(
                "count(*)",
                "count(%s)",
                "sum(%s)",
                "min(%s)",
                "max(%s)",
                "count(DISTINCT %s)",
                "sum(DISTINCT %s)")
            .replace("%s", oneOf(columns));
    return hasFullJoin && chance(5)
        ? call + " FILTER (WHERE " + comparison(columns, columns) + ")"
        : call;
  }

  private String comparison(List<String> left, List<String> right) {
    return oneOf(left) + oneOf(" < ", " <= ", " <> ") + (chance(4) ? "2" : oneOf(right));
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  private String oneOf(String... values) {
    return oneOf(List.of(values));
  }

  private <T> T oneOf(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
