package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.end;
import static io.afterimage.testkit.TestEvent.heartbeat;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.tombstone;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.entry.Suspect;
import io.afterimage.metrics.Beans;
import io.afterimage.store.Marks;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestSink;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What JMX shows of a task on a real database. */
class TaskMonitorTest {
  private static final String NAME = "name=monitored";
  private static final String HEARTBEATS = "__debezium-heartbeat.shop";

  private final Beans beans = new Beans("monitored");
  private final TestDatabase database = Engine.SQLITE.create();

  @AfterEach
  void nothingStaysRegistered() throws JMException {
    database.close();
    assertThat(beans.names()).isEmpty();
  }

  @Test
  void countsEachKindOfEventForItsOwnTable() throws JMException {
    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.writeEach(
          read(1, v(1, "a")),
          create(10, v(2, "b")),
          create(10, v(2, "b")),
          update(30, null, v(2, "d")),
          update(20, v(2, "b"), v(2, "c")),
          update(40, null, v(3, UNCHANGED)),
          delete(50, v(1, "a")),
          tombstone(1),
          truncate(60),
          create(70, v(1, "x")).table("other"));

      assertThat(beans.table("t"))
          .containsEntry("read_events_total", 1L)
          .containsEntry("create_events_total", 1L)
          .containsEntry("update_events_total", 3L)
          .containsEntry("delete_events_total", 1L)
          .containsEntry("truncate_events_total", 1L)
          .containsEntry("repeats_total", 1L)
          .containsEntry("late_events_total", 1L)
          .containsEntry("restored_befores_total", 1L)
          .containsEntry("unknown_befores_total", 1L)
          .containsEntry("unknown_values_total", 1L);
      assertThat(beans.table("other"))
          .containsEntry("create_events_total", 1L)
          .containsEntry("flushes_total", 1L);
      assertThat(beans.task()).containsEntry("passed_over_total", 1L);
    }
  }

  @Test
  void lagsAreThoseOfTheLatestChangeAndRepeatsDoNotMoveThem() throws JMException {
    try (TestSink sink = TestSink.start(database, NAME)) {
      long start = System.currentTimeMillis();
      sink.write(create(1, v(1, "a")), create(2, v(2, "b")).at(start - 60_000));
      long most = System.currentTimeMillis() - start + 60_000;
      sink.write(create(1, v(1, "a")));

      assertThat(beans.table("t"))
          .containsEntry("capture_lag_ms", 5L)
          .containsEntry("clock_behind_ms", 0L);
      assertThat((Long) beans.table("t").get("end_to_end_lag_ms")).isBetween(60_000L, most);

      sink.write(create(3, v(3, "c")).at(start + 3_600_000));
      assertThat((Long) beans.table("t").get("clock_behind_ms")).isGreaterThan(3_000_000);
    }
  }

  @Test
  void retriesAndDeadLettersCountForTheTaskAndForTheirTable() throws JMException {
    database.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT CHECK (v <> 'bad'))");
    AtomicInteger faults = new AtomicInteger();
    Tap busy =
        (method, arguments, call) -> {
          if (method.equals("commit") && faults.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
            throw new SQLException("busy", "40001");
          }
          return call.proceed();
        };
    try (TestSink sink =
        TestSink.start(
            database, busy.opener(), NAME, "errors.tolerance=all", "flush.retry.delay.ms=1")) {
      sink.write(create(1, v(1, "a")));
      faults.set(2);
      sink.write(create(2, v(2, "b")));
      sink.write(create(3, v(3, "bad")), create(4, v(4, "c")).source("lsn", "unreadable"));

      assertThat(beans.table("t"))
          .containsEntry("retries_total", 2L)
          .containsEntry("dead_letters_total", 1L)
          .containsEntry("create_events_total", 2L);
      assertThat(beans.task())
          .containsEntry("retries_total", 2L)
          .containsEntry("dead_letters_total", 2L);
    }
  }

  @Test
  void aTransactionIsWaitingUntilItsEndComes() throws JMException {
    try (TestSink sink = TestSink.start(database, NAME, "transactions.atomic=true")) {
      sink.write(create(1, v(1, "a")).inTransaction(7, 1));
      assertThat(beans.task()).containsEntry("waiting_transactions", 1L);
      assertThat(beans.table("t")).containsEntry("waiting_transactions", 1L);

      sink.write(end(7, 2, "t", 1));
      assertThat(beans.task()).containsEntry("waiting_transactions", 0L);
      assertThat(beans.table("t")).containsEntry("waiting_transactions", 0L);
    }
  }

  @Test
  void aRestartedTaskStillKnowsThatItsSourceIsStalled() throws JMException {
    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.write(heartbeat(1000), heartbeat(2000));
      assertThat(beans.source(HEARTBEATS)).containsEntry("stalled", 0L);
    }
    database.execute("UPDATE afterimage_heartbeats SET written_ts_ms = written_ts_ms - 120000");

    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.fromOffset(1).write(heartbeat(2000));
      assertThat(beans.source(HEARTBEATS)).containsEntry("stalled", 1L);

      // The source comes back with its clock set back.
      sink.write(heartbeat(500));
      assertThat(beans.source(HEARTBEATS)).containsEntry("stalled", 0L);
    }
  }

  @Test
  void aMarkIsLoggedOnceWithNoValuesAndCountedUntilItEnds() throws JMException {
    PrintStream err = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.writeEach(update(10, null, v(7001, UNCHANGED)), update(20, null, v(7002, UNCHANGED)));
      assertThat(beans.table("t")).containsEntry("suspects", 2L);

      sink.write(create(1, v(7001, "a")), create(2, v(7002, "b")));
      assertThat(beans.table("t")).containsEntry("suspects", 0L);
    } finally {
      System.setErr(err);
    }
    assertThat(log.toString(UTF_8).lines().filter(line -> line.contains("Table t is suspect")))
        .singleElement()
        .asString()
        .contains("unknown_value in column v", Suspect.Reason.UNKNOWN_VALUE.remedy())
        .doesNotContain("7001");
  }

  @Test
  void aRestartedTaskStillKnowsThatATableIsSuspect() throws JMException, SQLException {
    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.write(create(1, v(1, "a")));
      assertThat(beans.table("t")).containsEntry("suspects", 0L);
    }
    Marks.raise(database, "t", Suspect.Reason.GAP, "v", 1, 2);

    try (TestSink sink = TestSink.start(database, NAME)) {
      sink.write(create(2, v(1, "a")).table("other"));
      assertThat(beans.table("t")).containsEntry("suspects", 2L);
      assertThat(beans.table("other")).containsEntry("suspects", 0L);
    }
  }

  private static Map<String, Object> v(int id, String value) {
    return row("id", id, "v", value);
  }
}
