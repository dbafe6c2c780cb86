package io.afterimage.bench;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** One contender draining one capture, with a fresh worker, into an empty database. */
record Drain(Rig rig, Scenario scenario, Contender contender, Capture capture, int tasks) {
  private static final Pattern HEAP_AFTER_GC = Pattern.compile("Pause .* \\d+M->(\\d+)M\\(");

  /** On two busy cores the JIT compiler has work for about this long. */
  private static final Duration WARM_UP = Duration.ofMinutes(1);

  /**
   * @param closingRate records a second over the second half, if timed by offsets, else NaN
   * @param logBytes what the changelog and its index take for each change; 0 where not known
   * @param check {@link Report#RIGHT}, or what is wrong with the rows
   */
  record DrainResult(
      double rate,
      double closingRate,
      Duration cpu,
      long heapMegabytes,
      long logBytes,
      String check) {}

  /**
   * @param settings added to the contender's own
   * @param warm whether the worker drains the capture again and again before the clock starts
   * @param record whether to keep a flight recording
   */
  record DrainOptions(Map<String, String> settings, boolean warm, boolean record) {}

  DrainResult run(DrainOptions options) throws Exception {
    try (WorkerProcess worker = rig.launchWorker(workerSettings(), scenario.maxHeap())) {
      if (options.warm()) {
        warmUp(worker, options);
      }
      return measure(worker, options);
    }
  }

  /** A commit waits for the writer, so more frequent ones would keep its batches small. */
  private Map<String, String> workerSettings() {
    return byOffsets()
        ? Map.of("offset.flush.interval.ms", contender.writesRows() ? "1000" : "100")
        : Map.of();
  }

  private boolean byOffsets() {
    return scenario.timedByOffsets() || !contender.writesRows();
  }

  private void warmUp(WorkerProcess worker, DrainOptions options) throws Exception {
    worker.awaitReady();
    if (options.record()) {
      // The first recording throws compiled code away.
      jcmd(worker, "JFR.start", "name=warm-up", "settings=profile");
    }
    Instant end = Instant.now().plus(WARM_UP);
    while (Instant.now().isBefore(end)) {
      String name = rig.uniqueName("drain");
      try (TestDatabase database = scenario.createDatabase()) {
        drain(worker, name, database, options);
        worker.client().call("DELETE", "/connectors/" + name, null);
      }
    }
  }

  /** Returns the closing rate. */
  private double drain(
      WorkerProcess worker, String name, TestDatabase database, DrainOptions options)
      throws Exception {
    Map<String, String> settings = contender.settings(rig, capture.workload(), database.url());
    settings.put("topics", String.join(",", capture.topics()));
    settings.put("tasks.max", String.valueOf(tasks));
    settings.putAll(options.settings());
    worker.client().put(name, settings);
    if (byOffsets()) {
      return awaitOffsets(worker, name);
    }
    awaitEndMarks(worker, name, database);
    return Double.NaN;
  }

  private DrainResult measure(WorkerProcess worker, DrainOptions options) throws Exception {
    try (TestDatabase database = scenario.createDatabase()) {
      rig.warm(capture);
      worker.awaitReady();
      if (options.record()) {
        jcmd(worker, "JFR.start", "name=drain", "settings=profile");
      }

      Duration cpuBefore = cpu(worker);
      long start = System.nanoTime();
      double closingRate = drain(worker, rig.uniqueName("drain"), database, options);
      double rate = capture.records() * 1e9 / (System.nanoTime() - start);
      Duration cpu = cpu(worker).minus(cpuBefore);

      if (options.record()) {
        String file = "%s-%s-%d-%d.jfr".formatted(scenario, contender, capture.records(), tasks);
        jcmd(worker, "JFR.dump", "name=drain", "filename=" + Rig.OUTPUT.resolve(file));
      }
      // The rows are checked as they stand now: nothing that the sink still holds may count.
      worker.kill();
      return new DrainResult(
          rate, closingRate, cpu, peakHeap(worker), logBytes(database), check(database));
    }
  }

  private long logBytes(TestDatabase database) {
    if (!contender.writesHistory() || scenario.engine() != Engine.POSTGRESQL) {
      return 0;
    }
    String sizes =
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname LIKE '%changelog'";
    return Long.parseLong(database.lines(sizes).get(0)) / capture.changes();
  }

  private double awaitOffsets(WorkerProcess worker, String name) throws Exception {
    NavigableMap<Long, Long> reachedAt = new TreeMap<>(Map.of(0L, System.nanoTime()));
    Rig.await(
        worker,
        name,
        () -> {
          reachedAt.putIfAbsent(rig.committed(name), System.nanoTime());
          return reachedAt.lastKey() >= capture.records();
        });
    Map.Entry<Long, Long> half = reachedAt.floorEntry(capture.records() / 2);
    // The last commit comes some time after the last record, so the one before it is the end.
    Map.Entry<Long, Long> end = reachedAt.lowerEntry(capture.records());
    return (end.getKey() - half.getKey()) * 1e9 / (end.getValue() - half.getValue());
  }

  private void awaitEndMarks(WorkerProcess worker, String name, TestDatabase database)
      throws Exception {
    Deque<String> unfinished = new ArrayDeque<>(capture.tables());
    try (Connection connection = database.connect()) {
      Rig.await(
          worker,
          name,
          () -> {
            while (!unfinished.isEmpty() && hasEnded(connection, unfinished.peek())) {
              unfinished.pop();
            }
            return unfinished.isEmpty();
          });
    }
  }

  private boolean hasEnded(Connection connection, String table) {
    try {
      return count(connection, table + " WHERE id < 0") == capture.workload().endMarks();
    } catch (SQLException notCreatedYet) {
      return false;
    }
  }

  private String check(TestDatabase database) throws SQLException {
    if (!contender.writesRows()) {
      return Report.NOTHING_TO_CHECK;
    }
    try (Connection connection = database.connect()) {
      Fingerprint rows = Fingerprint.of(connection, capture.workload(), capture.tables());
      if (!rows.equals(capture.rows())) {
        return "WRONG: %d rows unlike the source's %d"
            .formatted(rows.count(), capture.rows().count());
      }
      if (contender.writesHistory()) {
        long logged = 0;
        for (String table : capture.tables()) {
          logged += count(connection, table + "_changelog");
        }
        if (logged != capture.changes()) {
          return "WRONG: %d of %d changes logged".formatted(logged, capture.changes());
        }
      }
      return Report.RIGHT;
    }
  }

  static long count(Connection connection, String from) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT count(*) FROM " + from)) {
      result.next();
      return result.getLong(1);
    }
  }

  private static Duration cpu(WorkerProcess worker) {
    return worker.handle().info().totalCpuDuration().orElseThrow();
  }

  private static long peakHeap(WorkerProcess worker) {
    return HEAP_AFTER_GC
        .matcher(worker.log())
        .results()
        .mapToLong(collection -> Long.parseLong(collection.group(1)))
        .max()
        .orElse(0);
  }

  private static void jcmd(WorkerProcess worker, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString());
    command.add(String.valueOf(worker.handle().pid()));
    command.addAll(List.of(arguments));
    if (new ProcessBuilder(command).start().waitFor() != 0) {
      throw new IllegalStateException(command + " failed");
    }
  }
}
