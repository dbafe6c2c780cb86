package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.cli.Cli;
import io.afterimage.metrics.Beans;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import javax.management.JMException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One table's trouble, while the others go on. */
class ParkingTest {
  private static final TopicPartition T = new TopicPartition("t", 0);
  private static final TopicPartition OTHER = new TopicPartition("other", 0);
  private static final String TABLE_SCOPE = "failure.scope=table";
  private static final String IDS = "SELECT id FROM t ORDER BY id";

  @ParameterizedTest
  @EnumSource(Engine.class)
  void tableThatNeedsAnOperatorWaitsInKafkaAndComesBackInOrder(Engine engine) throws JMException {
    try (TestDatabase database = withTable(engine, "other", "");
        SimulatedWorker worker =
            new SimulatedWorker(
                database, TABLE_SCOPE, "schema.evolution=none", "batch.max.bytes=5000")) {
      worker.recordsPerPoll = 10;
      IntStream.rangeClosed(1, 200)
          .forEach(lsn -> worker.produce(update(lsn, null, row("id", lsn % 2, "v", lsn))));

      awaitOtherGoingOn(worker);
      worker.pollUntil(() -> worker.context.paused.contains(T));
      assertThat(worker.committed(T)).isZero();
      assertThat(worker.delivered).isLessThan(100);
      assertThat(new Beans("worked").table("t")).containsEntry("parked", 1L);
      Cli status = worker.status("--check");
      assertThat(status.status()).isEqualTo(1);
      assertThat(status.out()).contains("t: parked", "Table t is missing");

      database.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v BIGINT)");
      worker.drain();

      assertThat(database.lines("SELECT v FROM t ORDER BY id")).containsExactly("200", "199");
      assertThat(database.lines("SELECT op FROM t_changelog")).hasSize(200);
      assertThat(worker.summary().late()).isZero();
      assertThat(new Beans("worked").table("t")).containsEntry("parked", 0L);
      worker.status("--check").success();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"unreadable", "refused", "orphan", "restarted"})
  void badRecordParksItsTableAtItsOffset(String kind) {
    TestEvent bad =
        switch (kind) {
          case "unreadable" -> insert(20).source("lsn", "soon");
          case "refused" -> create(20, row("id", 20, "v", -1));
          case "orphan" -> create(20, row("id", 20, "v", 10));
          default -> update(5, row("id", 10, "v", 10), row("id", 10, "v", 12)).at(9_000_000);
        };
    try (TestDatabase database = withTable(Engine.SQLITE, "t", "UNIQUE CHECK (v > 0)");
        SimulatedWorker worker =
            new SimulatedWorker(database, TABLE_SCOPE, "flush.max.retries=0")) {
      worker.produce(insert(10)).drain().produce(insert(11), bad);
      worker.pollUntil(() -> worker.status("--json").out().contains("\"state\":\"parked\""));

      worker.produce(insert(30));
      awaitOtherGoingOn(worker);

      assertThat(worker.committed(T)).isEqualTo(2);
      assertThat(database.lines(IDS)).containsExactly("10", "11");
      assertThat(worker.status("").success()).contains("t: parked", "partition 0, offset 2");
    }
  }

  @Test
  void faultOfNoOneTableStillFailsTheTask() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database, TABLE_SCOPE)) {
      worker.produce(insert(1)).drain();
      database.execute("ALTER TABLE afterimage_offsets RENAME COLUMN revision TO other");

      assertThatThrownBy(() -> worker.produce(insert(2)).drain())
          .hasMessageContaining("The database refused to go on");
    }
  }

  @Test
  void statusShowsAFailureUntilTheTaskRunsAgain() {
    try (TestDatabase database = withTable(Engine.SQLITE, "t", "");
        SimulatedWorker worker = new SimulatedWorker(database, "schema.evolution=none")) {
      worker.produce(insert(1)).drain().produce(insert(2).table("other"));
      assertThatThrownBy(worker::drain).hasMessageContaining("Table other is missing");

      worker.restart(
          () -> {
            Cli status = worker.status("--check");
            assertThat(status.status()).isEqualTo(1);
            assertThat(status.out())
                .containsPattern("t +stalled")
                .contains("Task 0 of worked has failed: Table other is missing");
            database.execute("CREATE TABLE other (id BIGINT PRIMARY KEY, v BIGINT)");
          });

      worker.drain().status("--check").success();
    }
  }

  @Test
  void taskThatStoppedIsNoFaultAndOneThatFellSilentIs() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).drain().close();
      database.execute("UPDATE afterimage_tasks SET written_ts_ms = written_ts_ms - 600000");
      assertThat(worker.status("--check").success()).contains("stopped");

      database.execute("UPDATE afterimage_tasks SET run = 1");

      Cli status = worker.status("--check");
      assertThat(status.status()).isEqualTo(1);
      assertThat(status.out()).contains("Task 0 of worked is silent").containsPattern("t +stalled");
    }
  }

  @Test
  void tasksThatAConnectorNoLongerHasAreForgotten() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database, "tasks.max=1")) {
      worker.produce(insert(1)).drain();

      worker.restart(
          () -> database.execute("UPDATE afterimage_tasks SET task_id = 1, failure = 'old'"));

      worker.drain().status("--check").success();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void newColumnWaitsForAReaderForAsLongAsItTakes(Engine engine) throws SQLException {
    try (TestDatabase database = engine.create();
        SimulatedWorker worker = new SimulatedWorker(database, "flush.max.retries=0");
        Connection analyst = database.connect();
        Statement statement = analyst.createStatement()) {
      worker.produce(insert(1)).drain();
      analyst.setAutoCommit(false);
      statement.executeQuery(IDS).close();

      worker.produce(create(2, row("id", 2, "v", 2, "added", "a")));
      awaitOtherGoingOn(worker);
      worker.pollUntil(() -> worker.status("").out().matches("(?s).*t: parked.*session \\d+.*"));
      assertThat(worker.committed(T)).isEqualTo(1);

      analyst.rollback();
      worker.drain();
      assertThat(database.lines("SELECT added FROM t WHERE id = 2")).containsExactly("a");
    }
  }

  @Test
  void viewThatWaitsForAReaderHoldsUpOnlyItsOwnTables() throws SQLException {
    try (TestDatabase database = Engine.POSTGRESQL.create();
        SimulatedWorker worker =
            new SimulatedWorker(database, "views=top", "views.top.sql=SELECT MAX(v) AS v FROM t");
        Connection analyst = database.connect();
        Statement statement = analyst.createStatement()) {
      worker.produce(insert(1)).drain();
      analyst.setAutoCommit(false);
      statement.executeQuery("SELECT v FROM top").close();

      worker.produce(create(2, row("id", 2, "v", 1.5)));
      worker.pollUntil(() -> worker.status("").out().contains("t: parked"));
      awaitOtherGoingOn(worker);

      analyst.rollback();
      worker.drain();
      assertThat(database.lines("SELECT CAST(v AS float8) FROM top")).containsExactly("1.5");
    }
  }

  private static void awaitOtherGoingOn(SimulatedWorker worker) {
    worker.produce(insert(1).table("other"));
    worker.pollUntil(
        () -> {
          worker.commit();
          return worker.committed(OTHER) == 1;
        });
  }

  private static TestDatabase withTable(Engine engine, String name, String constraint) {
    TestDatabase database = engine.create();
    database.execute(
        "CREATE TABLE " + name + " (id BIGINT PRIMARY KEY, v BIGINT " + constraint + ")");
    return database;
  }

  private static TestEvent insert(int id) {
    return create(id, row("id", id, "v", id));
  }
}
