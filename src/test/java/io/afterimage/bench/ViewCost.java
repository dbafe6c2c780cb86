package io.afterimage.bench;

import io.afterimage.AfterimageSinkTask;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestTaskContext;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Times a task's batches on a small and a large table, with a view and without, in this process.
 */
final class ViewCost {
  private static final int BATCH = 100;
  private static final int BATCHES = 100;
  private static final int QUERIES = 10;
  private static final int BRANCHES = 1000;
  private static final Map<String, String> AGGREGATES =
      new TreeMap<>(
          Map.of(
              "count and sum", "count(*) AS n, sum(balance) AS total",
              "min and max", "min(balance) AS low, max(balance) AS high"));

  private final double scale;

  ViewCost(double scale) {
    this.scale = scale;
  }

  Report measure() throws Exception {
    var report =
        new Report(
            "view, by branch",
            "rows in the table",
            BATCH + " updates, ms",
            "with the view, ms",
            "query afresh, ms");
    // The first table measured must not pay for compiling the task.
    try (TestDatabase warmUp = accounts(BRANCHES)) {
      update(warmUp, BRANCHES, view(AGGREGATES.get("min and max")));
    }
    for (int fullSize : new int[] {100_000, 1_000_000}) {
      int rows = Math.max((int) (fullSize * scale), BATCH);
      double bare;
      try (TestDatabase database = accounts(rows)) {
        bare = update(database, rows, Map.of());
      }
      for (Map.Entry<String, String> aggregate : AGGREGATES.entrySet()) {
        try (TestDatabase database = accounts(rows)) {
          String query = query(aggregate.getValue());
          double kept = update(database, rows, view(aggregate.getValue()));
          boolean right =
              database
                  .lines("SELECT * FROM by_branch ORDER BY branch")
                  .equals(database.lines(query + " ORDER BY branch"));
          report.add(
              right ? Report.RIGHT : "WRONG",
              "%s | %,d | %.1f | %.1f | %.1f",
              aggregate.getKey(),
              rows,
              bare,
              kept,
              afresh(database, query));
        }
      }
    }
    return report;
  }

  private static String query(String aggregates) {
    return "SELECT branch, " + aggregates + " FROM accounts GROUP BY branch";
  }

  private static Map<String, String> view(String aggregates) {
    return Map.of("views", "by_branch", "views.by_branch.sql", query(aggregates));
  }

  /** A full table for the task to adopt, in which each balance starts out as its row's id. */
  private static TestDatabase accounts(int rows) {
    TestDatabase database = Engine.POSTGRESQL.create();
    database.execute(
        "CREATE TABLE accounts AS SELECT id, id %% %d AS branch, id AS balance FROM generate_series(0::bigint, %d) AS id"
            .formatted(BRANCHES, rows - 1),
        "ALTER TABLE accounts ADD PRIMARY KEY (id)",
        "VACUUM ANALYZE accounts");
    return database;
  }

  /** The median time from handing the task a batch of random updates until it has committed. */
  private static double update(TestDatabase database, int rows, Map<String, String> view)
      throws Exception {
    Map<String, String> settings = new HashMap<>(view);
    settings.put("topics", "accounts");
    settings.put("connection.url", database.url());
    var task = new AfterimageSinkTask();
    task.initialize(new TestTaskContext());
    task.start(settings);
    try {
      var timings = new Timings();
      var random = new Random(1);
      Map<Long, Long> balances = new HashMap<>();
      long offset = 0;
      for (int round = 0; round < BATCHES; round++) {
        List<SinkRecord> batch = new ArrayList<>();
        while (batch.size() < BATCH) {
          long id = random.nextInt(rows);
          long balance = random.nextInt(rows);
          batch.add(change(offset++, id, balances.getOrDefault(id, id), balance));
          balances.put(id, balance);
        }
        timings.time(
            () -> {
              task.put(batch);
              task.flush(Map.of());
            });
      }
      return timings.percentileMillis(50);
    } finally {
      task.stop();
    }
  }

  private static SinkRecord change(long offset, long id, long before, long after) {
    Map<String, Object> envelope =
        Map.of(
            "op", "u",
            "source", Map.of("table", "accounts", "lsn", offset + 1),
            "before", Map.of("id", id, "branch", id % BRANCHES, "balance", before),
            "after", Map.of("id", id, "branch", id % BRANCHES, "balance", after));
    return new SinkRecord("accounts", 0, null, Map.of("id", id), null, envelope, offset);
  }

  private static double afresh(TestDatabase database, String query) throws Exception {
    var timings = new Timings();
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      for (int round = 0; round < QUERIES; round++) {
        timings.time(() -> statement.execute(query));
      }
    }
    return timings.percentileMillis(50);
  }
}
