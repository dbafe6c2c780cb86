package io.afterimage.bench;

import io.afterimage.change.Change;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import io.afterimage.util.Chunks;
import io.afterimage.views.Tpch;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Times batches of line items under three views of TPC-H, beside their queries run afresh. */
final class TpchCost {
  private static final int BATCH = 100;
  private static final int BATCHES = 30;
  private static final int QUERIES = 5;
  private static final int LOAD_BATCH = 10_000;

  private static final Map<String, String> VIEWS =
      new TreeMap<>(
          Map.of(
              "q10", "a join of four tables, grouped",
              "q18", "IN over a grouped subquery with HAVING",
              "q21", "EXISTS and NOT EXISTS"));

  private final double scale;
  private final Report report =
      new Report(
          "view", "line items", BATCH + " updates, ms", "with the view, ms", "query afresh, ms");

  TpchCost(double scale) {
    this.scale = scale;
  }

  Report measure() throws Exception {
    for (int fullSize : new int[] {50_000, 500_000}) {
      int lines = Math.max((int) (fullSize * scale), BATCH);
      Tpch history = new Tpch(1, lines / 4);
      try (TestDatabase database = Engine.POSTGRESQL.create()) {
        load(database, history);
        double bare = update(database, history, Map.of());
        for (String name : VIEWS.keySet()) {
          measure(name, database, history, lines, bare);
        }
      }
    }
    return report;
  }

  private void measure(String name, TestDatabase database, Tpch history, int lines, double bare)
      throws Exception {
    String query = Tpch.queries(Engine.POSTGRESQL).get(name);
    double kept = update(database, history, Map.of(name, query));
    var afresh = new Timings();
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      for (int round = 0; round < QUERIES; round++) {
        afresh.time(() -> statement.execute(query));
      }
    }
    boolean right = sorted(database, query).equals(sorted(database, "SELECT * FROM " + name));
    report.add(
        right ? Report.RIGHT : "WRONG",
        "%s: %s | %,d | %.0f | %.0f | %.0f",
        name.toUpperCase(Locale.ROOT),
        VIEWS.get(name),
        lines,
        bare,
        kept,
        afresh.percentileMillis(50));
  }

  private static List<String> sorted(TestDatabase database, String query) {
    return database.lines(query).stream().sorted().toList();
  }

  private static void load(TestDatabase database, Tpch history) throws SQLException {
    try (TestStore store = new TestStore(database)) {
      for (List<Change> batch : Chunks.ofSize(history.load().toList(), LOAD_BATCH)) {
        store.write(batch);
      }
    }
  }

  /** The median time of a batch. Any view from before is retired. */
  private static double update(TestDatabase database, Tpch history, Map<String, String> views)
      throws Exception {
    try (TestStore store = new TestStore(database, views, "name=bench")) {
      database.execute("VACUUM ANALYZE");
      var timings = new Timings();
      for (int round = 0; round < BATCHES; round++) {
        List<Change> batch = history.lineUpdates(BATCH);
        timings.time(() -> store.write(batch));
      }
      return timings.percentileMillis(50);
    }
  }
}
