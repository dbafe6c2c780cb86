package io.afterimage.it;

import static io.afterimage.it.Orders.order;
import static io.afterimage.it.Orders.publish;
import static io.afterimage.it.Orders.schemaless;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Backup;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Faults after which a task on a real worker must go on by itself, or say why it does not. */
class RecoveryIT {
  private final TestDatabase database = Engine.POSTGRESQL.create();
  private final Kafka kafka = Kafka.shared();

  @AfterEach
  void drop() {
    database.close();
  }

  @Test
  void rebalanceDuringBackPressureLeavesNoPartitionPaused() throws SQLException {
    kafka.createTopic("slow", 4);
    kafka.createTopic("bystanders", 1);
    database.execute(
        "CREATE TABLE slow (id bigint PRIMARY KEY, total bigint)",
        "CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS"
            + " 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END'",
        "CREATE TRIGGER gate AFTER INSERT ON slow EXECUTE FUNCTION gate()");
    var config =
        schemaless(
            database,
            "slow",
            "tasks.max=2",
            "batch.size=20",
            "consumer.override.max.poll.records=20",
            "consumer.override.heartbeat.interval.ms=200");
    try (var connector = Connector.start("slow", config);
        Connection gate = database.connect();
        Statement statement = gate.createStatement()) {
      // A member that does not poll keeps the next rebalance going until it leaves.
      try (var bystander = memberOf("connect-slow")) {
        connector
            .await()
            .until(
                () ->
                    bystander.poll(Duration.ofMillis(100)).isEmpty()
                        && kafka.busyTasksOf("slow") == 3);
        statement.execute("SELECT pg_advisory_lock(1)");
        publish("slow", 1, 1000);
        holdFor(connector, Duration.ofSeconds(3), "slow", 0);

        connector.client().call("POST", "/connectors/slow/tasks/1/restart", null);
        assertThat(WorkerProcess.shared().log()).doesNotContain("Graceful stop of task slow-1");
        holdFor(connector, Duration.ofSeconds(3), "slow", 0);
        statement.execute("SELECT pg_advisory_unlock(1)");
        connector
            .await()
            .during(Duration.ofSeconds(2))
            .until(() -> count("slow"), rows -> rows > 0 && rows < 1000);
      }
      awaitCount(connector, "slow", 1000);
    }
  }

  @Test
  void commitsThatTheDatabaseLostAreReadAgain() {
    try (var connector = start("lost", 3)) {
      awaitWritten(connector, 1, 30);
      Backup standby = Backup.of(database);
      awaitWritten(connector, 31, 60);

      // With no new record to make the task look.
      database.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND pid <> pg_backend_pid()");
      standby.restore();
      awaitCount(connector, "lost", 60);

      whileStopped(connector, standby::restore);
      awaitCount(connector, "lost", 60);
      connector.await().until(() -> status("--check").status() == 0);
    }
  }

  @Test
  void tableIsSuspectIfKafkaNoLongerHasWhatWasLost() throws Exception {
    try (var connector = start("gone", 1)) {
      awaitWritten(connector, 1, 10);
      Backup backup = Backup.of(database);
      awaitWritten(connector, 11, 30);
      deleteRecordsBelow("gone", 20);

      whileStopped(connector, backup::restore);

      awaitCount(connector, "gone", 20);
      assertThat(status("--check").status()).isEqualTo(1);
      assertThat(status("--json").out()).contains("\"reason\":\"records_gone\"");
    }
  }

  @Test
  void offsetsThatAnOperatorMovesForwardStayThere() {
    try (var connector = start("skipped", 1)) {
      awaitWritten(connector, 1, 10);
      Object offset =
          Map.of(
              "partition", Map.of("kafka_topic", "skipped", "kafka_partition", 0),
              "offset", Map.of("kafka_offset", 15));

      whileStopped(
          connector,
          () -> {
            publish("skipped", 11, 20);
            connector
                .client()
                .call("PATCH", "/connectors/skipped/offsets", Map.of("offsets", List.of(offset)));
          });

      connector.await().until(() -> kafka.committedBy("skipped") == 20);
      holdFor(connector, Duration.ofSeconds(1), "skipped", 15);
      status("--check").success();
    }
  }

  @Test
  void parkedTableKeepsItsOffsetsAndComesBackWhileTheOthersGoOn() {
    kafka.createTopic("broken", 2);
    kafka.createTopic("sound", 1);
    database.execute(
        "CREATE TABLE broken (id bigint PRIMARY KEY, total bigint CONSTRAINT small CHECK (total < 0))");
    var config =
        schemaless(
            database,
            "broken,sound",
            "failure.scope=table",
            "batch.size=50",
            "flush.retry.delay.ms=100");
    try (var connector = Connector.start("parked", config)) {
      publish("broken", 1, 400);
      connector.await().until(() -> status("").out().contains("broken: parked"));
      publish("sound", 1, 30);
      connector.await().until(() -> kafka.committedBy("parked") == 30);
      assertThat(count("sound")).isEqualTo(30);
      assertThat(status("--check").status()).isEqualTo(1);

      database.execute("ALTER TABLE broken DROP CONSTRAINT small");

      awaitCount(connector, "broken", 400);
      connector.await().until(() -> status("--check").status() == 0);
    }
  }

  @Test
  void statusShowsTheFailureOfATask() {
    try (var connector = start("failed", 1)) {
      awaitWritten(connector, 1, 1);
      kafka.produce(List.of(order("failed", 2, "no-such-op", 2)));
      connector.awaitFailure();

      Connector.patiently()
          .atMost(Duration.ofSeconds(20))
          .until(() -> status("--check").status() == 1);
      assertThat(status("").success())
          .contains("stalled", "Cannot read the record at topic failed");
    }
  }

  private Connector start(String topic, int partitions) {
    kafka.createTopic(topic, partitions);
    return Connector.start(topic, schemaless(database, topic));
  }

  private void awaitWritten(Connector connector, int first, int last) {
    publish(connector.name(), first, last);
    connector.await().until(() -> kafka.committedBy(connector.name()) == last);
  }

  private void whileStopped(Connector connector, Runnable work) {
    String path = "/connectors/" + connector.name();
    connector.client().call("PUT", path + "/stop", null);
    connector
        .await()
        .until(
            () ->
                connector.client().status(connector.name()).path("tasks").isEmpty()
                    && kafka.busyTasksOf(connector.name()) == 0);
    work.run();
    connector.client().call("PUT", path + "/resume", null);
  }

  private void deleteRecordsBelow(String topic, long offset)
      throws ExecutionException, InterruptedException {
    kafka
        .admin()
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }

  private KafkaConsumer<String, String> memberOf(String group) {
    var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers", kafka.bootstrapServers(), "group.id", group),
            new StringDeserializer(),
            new StringDeserializer());
    consumer.subscribe(List.of("bystanders"));
    return consumer;
  }

  private void awaitCount(Connector connector, String table, long rows) {
    connector.await().atMost(Duration.ofSeconds(45)).until(() -> count(table), n -> n == rows);
  }

  private void holdFor(Connector connector, Duration time, String table, long rows) {
    connector.await().during(time).until(() -> count(table) == rows);
  }

  private long count(String table) {
    return (Long) database.rows("SELECT count(*) FROM " + table).get(0).get(0);
  }

  private Cli status(String flags) {
    return Cli.on(database.url(), ("status " + flags).strip());
  }
}
