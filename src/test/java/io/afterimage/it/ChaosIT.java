package io.afterimage.it;

import static io.afterimage.it.Configs.FAST_VALUES;
import static io.afterimage.it.Configs.SOURCE_NAMES;
import static io.afterimage.it.Configs.postgresSource;
import static io.afterimage.it.Configs.sink;
import static io.afterimage.it.Configs.with;
import static io.afterimage.it.Connector.patiently;
import static io.afterimage.testkit.WorkerProcess.CURRENT_KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Two worker processes run Debezium and the sink, and things break while the source is written. */
class ChaosIT {
  private static final String SOURCE = "chaos";
  private static final String SINK = "chaos-sink";

  /** Random changes, each with a new version number, and the changelog that they must leave. */
  private static final class Writer implements Load.Transaction {
    private final Random random = new Random(4113);
    private final Map<Integer, Long> versions = new HashMap<>();
    private final Map<Integer, List<String>> changes = new TreeMap<>();
    private final AtomicLong clock = new AtomicLong();

    @Override
    public void run(Statement statement) throws SQLException {
      for (int left = 1 + random.nextInt(5); left > 0; left--) {
        int id = random.nextInt(200);
        Long before = versions.get(id);
        long version = clock.incrementAndGet();
        String op;
        if (before == null) {
          op = "c";
          statement.execute("INSERT INTO stock VALUES (%d, %d)".formatted(id, version));
          versions.put(id, version);
        } else if (random.nextInt(4) == 0) {
          op = "d";
          statement.execute("DELETE FROM stock WHERE id = " + id);
          versions.remove(id);
        } else {
          op = "u";
          statement.execute("UPDATE stock SET version = %d WHERE id = %d".formatted(version, id));
          versions.put(id, version);
        }
        changes
            .computeIfAbsent(id, key -> new ArrayList<>())
            .add(id + "|" + op + "|" + before + "|" + versions.get(id));
      }
    }
  }

  private final Writer writer = new Writer();

  @Test
  void noRowIsLostDoubledOrWrong() {
    try (DatabaseServer sourceServer = Engine.POSTGRESQL.startPrivateServer();
        DatabaseServer sinkServer = Engine.POSTGRESQL.startPrivateServer();
        WorkerProcess first = launchWorker();
        WorkerProcess second = launchWorker()) {
      TestDatabase source = sourceServer.create();
      TestDatabase replica = sinkServer.create();
      // The default replica identity: every before-image has to come from the sink's own history.
      source.execute("CREATE TABLE stock (id int PRIMARY KEY, version bigint NOT NULL)");
      Kafka.shared().createTopic("chaos.public.stock", 6);
      Map<String, String> sinkConfig =
          sink(replica, "topics=chaos.public.stock", SOURCE_NAMES, FAST_VALUES, "tasks.max=4");
      first.awaitReady();
      second.awaitReady();
      first
          .client()
          .put(
              SOURCE,
              postgresSource(
                  sourceServer,
                  source,
                  SOURCE,
                  "snapshot.mode=no_data",
                  "slot.retry.delay.ms=1000",
                  "slot.max.retries=60"));
      first.client().put(SINK, sinkConfig);
      patiently()
          .until(
              () ->
                  !source
                      .rows("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'")
                      .isEmpty());
      awaitSinkTasksOn(first, first, second);
      boolean firstCaptures = workersOf(SOURCE, first).contains(first.id());
      WorkerProcess doomed = firstCaptures ? first : second;
      WorkerProcess survivor = firstCaptures ? second : first;

      try (Load load = new Load(source, 10, writer)) {
        awaitProgress(doomed, replica);

        // A frozen worker loses its tasks, and wakes as a zombie that still holds old records.
        survivor.signal("STOP");
        awaitSinkTasksOn(doomed, doomed);
        survivor.signal("CONT");
        awaitSinkTasksOn(doomed, doomed, survivor);
        awaitProgress(doomed, replica);

        sinkServer.stop();
        awaitWrites(300);
        sinkServer.resume();
        awaitProgress(doomed, replica);

        // Debezium dies too, and sends again what it had not yet acknowledged.
        doomed.kill();
        awaitSinkTasksOn(survivor, survivor);
        awaitProgress(survivor, replica);

        survivor.client().put(SINK, with(sinkConfig, "tasks.max=3"));
        survivor.client().awaitRunning(SINK, 3);
        awaitProgress(survivor, replica);
      }

      List<String> expected = writer.changes.values().stream().flatMap(List::stream).toList();
      String changelog =
          "SELECT id, op, before_version, after_version FROM stock_changelog ORDER BY id, position";
      new Connector(survivor.client(), SINK)
          .await()
          .until(() -> replica.rows(changelog).size() >= expected.size());
      assertThat(replica.lines(changelog)).isEqualTo(expected);
      String state = "SELECT id, version FROM stock ORDER BY id";
      assertThat(replica.lines(state)).isEqualTo(source.lines(state));
    }
  }

  private static WorkerProcess launchWorker() {
    return WorkerProcess.launch(
        CURRENT_KAFKA,
        with(
            WorkerProcess.settings("chaos-workers"),
            "scheduled.rebalance.max.delay.ms=0",
            "session.timeout.ms=6000",
            "heartbeat.interval.ms=500",
            "consumer.session.timeout.ms=6000",
            "consumer.heartbeat.interval.ms=500",
            // Seldom, so that a crash leaves much that is written but not acknowledged.
            "offset.flush.interval.ms=5000"));
  }

  private void awaitWrites(int count) {
    long target = writer.clock.get() + count;
    patiently().until(() -> writer.clock.get() >= target);
  }

  /** Waits until the sink holds as many changes as the source will have made in a moment. */
  private void awaitProgress(WorkerProcess asked, TestDatabase replica) {
    long target = writer.clock.get() + 200;
    new Connector(asked.client(), SINK)
        .await()
        .until(
            () -> replica.rows("SELECT count(*) FROM stock_changelog").get(0).get(0),
            count -> (Long) count >= target);
  }

  private static void awaitSinkTasksOn(WorkerProcess asked, WorkerProcess... workers) {
    List<String> ids = Arrays.stream(workers).map(WorkerProcess::id).toList();
    new Connector(asked.client(), SINK)
        .await()
        .untilAsserted(() -> assertThat(workersOf(SINK, asked)).hasSameElementsAs(ids));
  }

  private static Set<String> workersOf(String connector, WorkerProcess asked) {
    return Set.copyOf(asked.client().status(connector).path("tasks").findValuesAsText("worker_id"));
  }
}
