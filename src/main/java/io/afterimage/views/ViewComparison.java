package io.afterimage.views;

import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.views.maintain.Stage;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.ViewErrors;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Compares a stage's table with its query. The database cancels the rows that are equal. The rest
 * may differ by rounding alone, since a floating-point sum depends on the order of its addends.
 */
final class ViewComparison {
  private static final double DOUBLE_TOLERANCE = 1e-9;
  private static final double FLOAT_TOLERANCE = 1e-3;

  private final String view;
  private final Stage stage;
  private final Session session;
  private final ViewDialect viewDialect;
  private final List<Double> tolerances = new ArrayList<>();

  /** Rows of one side that agree in their exact columns and still wait for a partner. */
  private final Deque<Row> waiting = new ArrayDeque<>();

  private long missing;
  private long extra;

  ViewComparison(String view, Stage stage, Session session) {
    this.view = view;
    this.stage = stage;
    this.session = session;
    this.viewDialect = new ViewErrors(view).requireViews(session.dialect());
  }

  ViewCheck run() throws SQLException {
    String sql = unequalRows();
    List<SqlColumn> results = new ArrayList<>();
    for (int i = 0; i < 2 + tolerances.size(); i++) {
      results.add(
          session.dialect().column("r" + i, Type.of(i < 2 ? Kind.INT64 : Kind.TEXT), false));
    }
    session.stream(sql, results, List.of(), Row.of(), this::pair);
    waiting.forEach(this::count);
    return new ViewCheck(view, true, missing, extra);
  }

  /**
   * The query of the rows that one side has more often than the other. Each comes as a rank that is
   * the same for rows whose exact columns agree, its side (1 for the query, -1 for the table), and
   * its rounded columns as text. This notes a tolerance for each of those.
   */
  private String unequalRows() throws SQLException {
    List<ResultColumn> columns = stage.columns();
    boolean groups = stage.queries().stream().anyMatch(Query::aggregates);
    List<String> exact = new ArrayList<>();
    List<String> rounded = new ArrayList<>();
    StringBuilder numbers = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      ResultColumn column = columns.get(i);
      if (adds(i) && viewDialect.mayBeFloating(column)) {
        rounded.add("c" + i);
        numbers.append(", ").append(viewDialect.numberText("c" + i, column));
        tolerances.add(
            viewDialect.addsInSinglePrecision(column) ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE);
      } else {
        // A group may show any of its equal values. The type json has no equality.
        exact.addAll(
            groups && !column.type().equals("json")
                ? List.of("c" + i)
                : viewDialect.identity(column, "c" + i));
      }
    }
    String rank =
        exact.isEmpty() ? "1" : "DENSE_RANK() OVER (ORDER BY " + String.join(", ", exact) + ")";
    List<String> all = new ArrayList<>(exact);
    all.addAll(rounded);
    rounded.add(0, "exact_rank");
    return """
        SELECT exact_rank, side%s FROM (
          SELECT sides.*, %s AS exact_rank, SUM(side) OVER same AS net,
            ROW_NUMBER() OVER (PARTITION BY %s, side) AS nth
          FROM (SELECT 1 AS side, q.* FROM (%s) q UNION ALL SELECT -1, v.* FROM (%s) v) sides
          WINDOW same AS (PARTITION BY %3$s)) ranked
        WHERE nth <= net * side ORDER BY %6$s"""
        .formatted(
            numbers,
            rank,
            String.join(", ", all),
            stage.select(),
            stage.stored(),
            String.join(", ", rounded));
  }

  private boolean adds(int output) {
    return stage.queries().stream()
        .flatMap(query -> query.outputs().get(output).find(Aggregate.class))
        .map(Aggregate::function)
        .anyMatch(f -> f == AggregateFunction.SUM || f == AggregateFunction.AVG);
  }

  /** Rows come sorted, so one can cancel only a waiting row of the other side that is near it. */
  private void pair(Row row) {
    while (!waiting.isEmpty() && !near(waiting.getFirst(), row)) {
      count(waiting.removeFirst());
    }
    if (waiting.isEmpty() || Objects.equals(waiting.getFirst().get(1), row.get(1))) {
      waiting.addLast(row);
    } else {
      waiting.removeFirst();
    }
  }

  private void count(Row unpaired) {
    if (Objects.equals(unpaired.get(1), 1L)) {
      missing++;
    } else {
      extra++;
    }
  }

  private boolean near(Row first, Row second) {
    boolean near = Objects.equals(first.get(0), second.get(0));
    for (int i = 0; i < tolerances.size(); i++) {
      near &= near((String) first.get(i + 2), (String) second.get(i + 2), tolerances.get(i));
    }
    return near;
  }

  private static boolean near(@Nullable String first, @Nullable String second, double tolerance) {
    if (first == null || second == null || first.equals(second)) {
      return Objects.equals(first, second);
    }
    try {
      double a = Double.parseDouble(first);
      double b = Double.parseDouble(second);
      return Math.abs(a - b) <= tolerance * Math.max(1, Math.min(Math.abs(a), Math.abs(b)));
    } catch (NumberFormatException notNumbers) {
      return false;
    }
  }
}
