package io.afterimage.it;

import static io.afterimage.it.Configs.FAST_VALUES;
import static io.afterimage.it.Configs.SOURCE_NAMES;
import static io.afterimage.it.Configs.postgresSource;
import static io.afterimage.it.Configs.sink;
import static io.afterimage.it.Configs.with;
import static io.afterimage.it.Connector.patiently;
import static io.afterimage.testkit.WorkerProcess.CURRENT_KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Backup;
import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TcpProxy;
import io.afterimage.testkit.TempFolders;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Two worker processes run Debezium and the sink, and things break while the source is written. */
class ChaosIT {
  private static final String SOURCE = "chaos";
  private static final String SINK = "chaos-sink";

  private final Stock stock = new Stock();

  @Test
  void noRowIsLostDoubledOrWrong() throws SQLException {
    try (DatabaseServer sourceServer = Engine.POSTGRESQL.startPrivateServer();
        DatabaseServer sinkServer = Engine.POSTGRESQL.startPrivateServer();
        TcpProxy proxy = TcpProxy.to(sinkServer.port());
        WorkerProcess first = launchWorker();
        WorkerProcess second = launchWorker()) {
      TestDatabase source = sourceServer.create();
      TestDatabase replica = sinkServer.create();
      // The default replica identity: every before-image has to come from the sink's own history.
      source.execute(Stock.CREATE);
      Kafka.shared().createTopic("chaos.public.stock", 6);
      Map<String, String> sinkConfig =
          sink(
              replica,
              "topics=chaos.public.stock",
              SOURCE_NAMES,
              FAST_VALUES,
              "tasks.max=4",
              "batch.size=100",
              // The time-out is only shorter than the default, so that the test is.
              "connection.url="
                  + replica.url().replace(":" + sinkServer.port(), ":" + proxy.port())
                  + "&socketTimeout=4");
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

      try (Load load = new Load(source, 10, stock)) {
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

        // The standby that takes over has fallen behind.
        Backup standby = Backup.of(replica);
        awaitProgress(doomed, replica);
        long acknowledged = Kafka.shared().committedBy(SINK);
        patiently().until(() -> Kafka.shared().committedBy(SINK) > acknowledged);
        proxy.redirect(TempFolders.freePort());
        standby.restore();
        proxy.redirect(sinkServer.port());
        awaitProgress(doomed, replica);

        proxy.silence();
        awaitProgress(doomed, replica);

        restartUnderBackPressure(doomed, replica);
        awaitProgress(doomed, replica);

        // Debezium dies too, and sends again what it had not yet acknowledged.
        doomed.kill();
        awaitSinkTasksOn(survivor, survivor);
        awaitProgress(survivor, replica);

        survivor.client().put(SINK, with(sinkConfig, "tasks.max=3"));
        survivor.client().awaitRunning(SINK, 3);
        awaitProgress(survivor, replica);
      }

      List<String> expected = stock.changelog();
      String changelog =
          "SELECT id, op, before_version, after_version FROM stock_changelog ORDER BY id, position";
      new Connector(survivor.client(), SINK)
          .await()
          .until(() -> replica.rows(changelog).size() >= expected.size());
      assertThat(replica.lines(changelog)).isEqualTo(expected);
      assertThat(replica.lines(Stock.ROWS)).isEqualTo(source.lines(Stock.ROWS));
      patiently().until(() -> replica.rows("SELECT reason FROM afterimage_suspects").isEmpty());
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

  /** The database takes nothing for a while, so that every task has paused its partitions. */
  private void restartUnderBackPressure(WorkerProcess asked, TestDatabase replica)
      throws SQLException {
    try (Connection connection = replica.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("LOCK TABLE stock IN SHARE MODE");
      awaitWrites(1000);
      asked.client().call("POST", "/connectors/" + SINK + "/tasks/1/restart", null);
    }
  }

  private void awaitWrites(int count) {
    long target = stock.changeCount() + count;
    patiently().until(() -> stock.changeCount() >= target);
  }

  /** Waits until the sink holds as many changes as the source will have made in a moment. */
  private void awaitProgress(WorkerProcess asked, TestDatabase replica) {
    long target = stock.changeCount() + 200;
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
