package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SessionOpener;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);
  private static final String STATE = "SELECT id, v FROM t ORDER BY id";

  @ParameterizedTest
  @EnumSource(Engine.class)
  void rowThatTheDatabaseRejectsGoesToTheQueueAlone(Engine engine) {
    try (TestDatabase database = withTable(engine, "CHECK (v <> 'bad')");
        TestSink sink = TestSink.start(database, "errors.tolerance=all")) {
      sink.write(
          create(1, v(1, "a")),
          create(2, v(2, "b")),
          update(3, null, v(2, "bad")),
          create(4, v(3, "c")));

      assertThat(sink.context.deadLetters).extracting(SinkRecord::kafkaOffset).containsExactly(2L);
      assertThat(database.lines(STATE)).containsExactly("1|a", "2|b", "3|c");
    }
  }

  @Test
  void rejectedRowFailsTheTaskWithItsCoordinatesAndHoldsItsOffset() {
    try (TestDatabase database = withTable(Engine.POSTGRESQL, "CHECK (v <> 'secret')");
        TestSink sink = TestSink.start(database)) {
      assertThatThrownBy(() -> sink.write(create(1, v(1, "a")), create(2, v(2, "secret"))))
          .hasMessageContaining("topic t, partition 0, offset 1")
          .hasMessageNotContaining("secret")
          .hasNoCause();
      assertThat(committable(sink, 2)).isEqualTo(1);
    }
  }

  @Test
  void unreadableRecordFailsTheTaskOnceThoseBeforeItHaveLanded() {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database)) {
      assertThatThrownBy(
              () -> sink.write(create(1, v(1, "a")), create(2, v(2, "b")).source("lsn", "soon")))
          .hasMessageContaining("topic t, partition 0, offset 1");
      assertThat(database.lines(STATE)).containsExactly("1|a");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void rowsMaySwapTheValuesOfAUniqueColumn(Engine engine) {
    try (TestDatabase database = withTable(engine, "UNIQUE");
        TestSink sink = TestSink.start(database)) {
      sink.write(create(1, v(1, "a")), create(2, v(2, "b")))
          .write(
              update(3, null, v(1, "spare")),
              update(4, null, v(2, "a")),
              update(5, null, v(1, "b")));

      assertThat(database.lines(STATE)).containsExactly("1|b", "2|a");
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Engine.class,
      names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void childWaitsForAParentThatComesInALaterPoll(Engine engine) {
    try (TestDatabase database = withTable(engine, "");
        TestSink sink = TestSink.start(database, "flush.retry.delay.ms=60000")) {
      database.execute(
          "CREATE TABLE child (id BIGINT PRIMARY KEY, parent BIGINT, FOREIGN KEY (parent) REFERENCES t (id))");
      Map<String, Object> child = row("id", 7, "parent", 1);
      sink.put(create(2, child).table("child"), create(3, v(2, "other")));
      await().until(() -> database.lines(STATE).size() == 1);

      sink.write(create(1, v(1, "parent")));
      assertThat(database.lines("SELECT id, parent FROM child")).containsExactly("7|1");

      sink.write(delete(5, v(1, "parent")), delete(4, child).table("child"));
      assertThat(database.lines(STATE)).containsExactly("2|other");
    }
  }

  @Test
  void realDuplicateOfAUniqueValueIsSetAsideOnceNothingMoreComes() {
    try (TestDatabase database = withTable(Engine.SQLITE, "UNIQUE");
        SimulatedWorker worker =
            new SimulatedWorker(database, "errors.tolerance=all", "flush.retry.delay.ms=1")) {
      worker.produce(create(1, v(1, "a")), create(2, v(2, "a")));

      worker.pollUntil(() -> worker.context.deadLetters.size() == 1);
      assertThat(database.lines(STATE)).containsExactly("1|a");
    }
  }

  @Test
  void deadLettersAreReportedOnConnectsThread() {
    try (TestDatabase database = withTable(Engine.SQLITE, "CHECK (v <> 'bad')");
        SimulatedWorker worker = new SimulatedWorker(database, "errors.tolerance=all")) {
      worker.produce(create(1, v(1, "bad")), create(2, v(2, "b")).source("lsn", "soon")).drain();

      assertThat(worker.context.deadLetters).hasSize(2);
      assertThat(worker.context.reportedFrom).containsExactly(Thread.currentThread());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRESQL"})
  void oneRecordWithNoKeyIsABadRecord(Engine engine) {
    TestEvent[] events = {
      create(1, v(1, "a")), create(2, v(2, "b")).keyless(), create(3, v(3, "c"))
    };
    try (TestDatabase database = engine.create()) {
      try (TestSink sink = TestSink.start(database)) {
        assertThatThrownBy(() -> sink.write(events))
            .hasMessageContainingAll("offset 1", "The record has no key");
      }
      try (TestSink sink = TestSink.start(database, "errors.tolerance=all")) {
        sink.write(events);

        assertThat(sink.context.deadLetters)
            .extracting(SinkRecord::kafkaOffset)
            .containsExactly(1L);
        assertThat(database.lines(STATE)).containsExactly("1|a", "3|c");
      }
    }
  }

  @Test
  void partitionsThatWerePausedBeforeARebalanceAreReadAfterIt() {
    CountDownLatch slow = new CountDownLatch(1);
    try (TestDatabase database = withTable(Engine.SQLITE, "");
        SimulatedWorker worker = new SimulatedWorker(database, waitingFor(slow), "batch.size=2")) {
      worker.recordsPerPoll = 2;
      worker.produce(updates(1, 10));
      worker.pollUntil(() -> worker.delivered > 0 && worker.context.paused.contains(PARTITION));

      worker.revoke();
      slow.countDown();
      worker.putNothing();

      worker.drain();
      assertThat(database.lines(STATE)).hasSize(10);
    }
  }

  @Test
  void recordThatIsKeptForADeadLetterCountsWithItsExcludedFields() {
    CountDownLatch slow = new CountDownLatch(1);
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink =
            TestSink.start(
                database,
                waitingFor(slow),
                "batch.max.bytes=1048576",
                "errors.tolerance=all",
                "field.exclude.list=v")) {
      sink.put(create(1, v(1, "x".repeat(2 << 20))));

      assertThat(sink.context.paused).isNotEmpty();
      slow.countDown();
    }
  }

  @Test
  void restartOfTheDatabaseIsRetriedAndSendsNothingToTheQueue() {
    try (DatabaseServer server = Engine.POSTGRESQL.startPrivateServer()) {
      TestDatabase database = server.create();
      try (TestSink sink =
          TestSink.start(database, "errors.tolerance=all", "flush.retry.delay.ms=50")) {
        sink.write(create(1, v(1, "a")));
        server.stop();
        sink.put(create(2, v(2, "b")));
        assertThat(committable(sink, 2)).isEqualTo(1);

        server.resume();
        sink.write();

        assertThat(database.lines(STATE)).containsExactly("1|a", "2|b");
        assertThat(sink.context.deadLetters).isEmpty();
      }
    }
  }

  @Test
  void taskFailsOnAnEmptyPollWhenRetriesRunOut() {
    AtomicInteger attempts = new AtomicInteger();
    SessionOpener down =
        options -> {
          attempts.incrementAndGet();
          throw new SQLException("refused", "08001");
        };
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestSink sink =
            TestSink.start(
                database,
                down,
                "flush.max.retries=2",
                "flush.retry.delay.ms=1",
                "errors.tolerance=all")) {
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> sink.pipeline().put(List.of()))
                      .hasMessageContaining("after 2 retries"));
      assertThat(attempts).hasValue(3);
    }
  }

  @Test
  void slowDatabasePausesTheConsumerOnceTheBufferHoldsItsBytes() {
    CountDownLatch slow = new CountDownLatch(1);
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, waitingFor(slow), "batch.max.bytes=1048576")) {
      sink.put(create(1, v(1, "x".repeat(2 << 20))));
      assertThat(sink.context.paused).isNotEmpty();

      slow.countDown();
      sink.write();
      assertThat(sink.context.paused).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void tasksCreateAndWriteTheSameTablesAtOnce(Engine engine) {
    try (TestDatabase database = engine.create()) {
      List<TestSink> tasks =
          Stream.generate(() -> TestSink.start(database, "flush.max.retries=0", "batch.size=4"))
              .limit(4)
              .toList();
      try {
        for (int task = 0; task < tasks.size(); task++) {
          List<TestEvent> events = new ArrayList<>();
          for (int lsn = 1; lsn <= 12; lsn++) {
            events.add(update(lsn, null, v(lsn % 3, "v" + lsn)).table(lsn % 2 == 0 ? "t" : "u"));
          }
          Collections.shuffle(events, new Random(task));
          tasks.get(task).put(events.toArray(TestEvent[]::new));
        }
        tasks.forEach(task -> task.write());
      } finally {
        tasks.forEach(TestSink::close);
      }

      assertThat(database.lines(STATE)).containsExactly("0|v12", "1|v10", "2|v8");
      assertThat(database.rows("SELECT op FROM u_changelog")).hasSize(6);
    }
  }

  @Test
  void usualBatchTakesTheSameStatementsWhateverItsSize() {
    AtomicInteger steps = new AtomicInteger();
    Tap tap =
        (method, arguments, call) -> {
          steps.addAndGet(Tap.isStep(method) ? 1 : 0);
          return call.proceed();
        };
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, tap.opener())) {
      sink.write(updates(1, 500));
      steps.set(0);
      sink.write(updates(1000, 2));
      int forTwo = steps.getAndSet(0);
      sink.write(updates(2000, 500));

      assertThat(steps).hasValue(forTwo);
    }
  }

  private static SessionOpener waitingFor(CountDownLatch latch) {
    Tap tap =
        (method, arguments, call) -> {
          latch.await();
          return call.proceed();
        };
    return tap.opener();
  }

  private static TestEvent[] updates(int lsn, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> update(lsn + i, null, v(i, "v")))
        .toArray(TestEvent[]::new);
  }

  private static long committable(TestSink sink, long consumed) {
    return sink.pipeline()
        .written(Map.of(PARTITION, new OffsetAndMetadata(consumed)))
        .get(PARTITION)
        .offset();
  }

  private static TestDatabase withTable(Engine engine, String constraint) {
    TestDatabase database = engine.create();
    database.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(20) " + constraint + ")");
    return database;
  }

  private static Map<String, Object> v(int id, String value) {
    return row("id", id, "v", value);
  }
}
