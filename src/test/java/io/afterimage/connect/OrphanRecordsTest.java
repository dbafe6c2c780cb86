package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Children that come before their parents, at a sink with foreign keys. */
class OrphanRecordsTest {
  private static final TopicPartition CHILD = new TopicPartition("child", 0);
  private static final String SMALL_BATCHES = "batch.max.bytes=20000";
  private static final String PATIENT = "flush.retry.delay.ms=60000";

  private final AtomicInteger refusals = new AtomicInteger();
  private final Tap counting =
      (method, arguments, call) -> {
        try {
          return call.proceed();
        } catch (SQLException e) {
          refusals.incrementAndGet();
          throw e;
        }
      };

  @ParameterizedTest
  @ValueSource(strings = {"parent", "child"})
  void moreChildrenThanABatchHoldsWaitForTheirParent(String parents) {
    try (TestDatabase database = family(parents);
        SimulatedWorker worker = new SimulatedWorker(database, SMALL_BATCHES, PATIENT)) {
      worker.produce(children(1, 150, 1000));
      worker.produce(update(500, null, row("id", 140, "up", 1000, "v", "later")).table("child"));
      worker.produce(create(501, row("id", 500, "up", null, "v", "free")).table("child"));
      worker.pollUntil(() -> database.lines("SELECT id FROM child").size() == 1);
      worker.commit();
      assertThat(worker.committed(CHILD)).isZero();

      worker.produce(create(600, row("id", 1000, "up", null, "v", "")).table(parents)).drain();

      assertThat(database.lines("SELECT id FROM child WHERE up = 1000")).hasSize(150);
      assertThat(database.lines("SELECT v FROM child WHERE id = 140")).containsExactly("later");
      assertThat(worker.summary().late()).isZero();
      worker.status("--check").success();
    }
  }

  @Test
  void parentsThatWereDroppedAreReadAgainBeforeTheirChildrenAreRefused() {
    try (TestDatabase database = family("child");
        SimulatedWorker worker =
            new SimulatedWorker(database, SMALL_BATCHES, "flush.retry.delay.ms=200")) {
      worker.produce(children(1, 100, 101)).produce(children(101, 101, 300));
      worker.produce(children(102, 200, 101));
      worker.produce(create(300, row("id", 300, "up", null, "v", "")).table("child")).drain();

      assertThat(database.lines("SELECT id FROM child")).hasSize(201);
    }
  }

  @Test
  void orphansBeyondWhatABatchHoldsAreEachSetAsideOnce() {
    try (TestDatabase database = family("parent");
        SimulatedWorker worker =
            new SimulatedWorker(
                database, SMALL_BATCHES, "errors.tolerance=all", "flush.max.retries=0")) {
      worker.produce(children(1, 60, 1000)).drain();

      assertThat(worker.context.deadLetters)
          .extracting(SinkRecord::kafkaOffset)
          .doesNotHaveDuplicates()
          .hasSize(60);
    }
  }

  @Test
  void slowBatchIsNoSignThatTheParentWillNotCome() {
    AtomicBoolean slow = new AtomicBoolean();
    Tap tap =
        (method, arguments, call) -> {
          Thread.sleep(slow.getAndSet(false) ? 3500 : 0);
          return call.proceed();
        };
    try (TestDatabase database = family("parent");
        SimulatedWorker worker =
            new SimulatedWorker(database, tap.opener(), "flush.retry.delay.ms=300")) {
      worker.produce(children(1, 1, 1000)).produce(create(2, row("id", 2)).table("parent"));
      worker.pollUntil(() -> database.lines("SELECT id FROM parent").size() == 1);
      worker.commit();

      slow.set(true);
      worker.produce(create(3, row("id", 3)).table("parent"));
      worker.pollUntil(() -> database.lines("SELECT id FROM parent").size() == 2);
      worker.commit();
      worker.produce(create(4, row("id", 1000)).table("parent")).drain();

      assertThat(database.lines("SELECT id FROM child")).containsExactly("1");
    }
  }

  @Test
  void laterBatchesDoNotSearchForTheSameOrphansAgain() {
    try (TestDatabase database = family("parent");
        SimulatedWorker worker = new SimulatedWorker(database, counting.opener(), PATIENT)) {
      database.execute("INSERT INTO parent (id) VALUES (7)");
      for (int first = 1; first <= 2000; first += 40) {
        worker.produce(children(first, first, 1000)).produce(children(first + 1, first + 39, 7));
        worker.poll();
        worker.commit();
      }
      worker.pollUntil(() -> database.lines("SELECT id FROM child").size() == 1950);

      // Six to find each of the fifty, and two for each time that it is tried by itself.
      assertThat(refusals).hasValueBetween(50, 1200);
    }
  }

  private static List<TestEvent> children(int first, int last, int parent) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(id -> create(id, row("id", id, "up", parent, "v", "")).table("child"))
        .toList();
  }

  private static TestDatabase family(String parents) {
    TestDatabase database = Engine.POSTGRESQL.create();
    database.execute(
        "CREATE TABLE parent (id bigint PRIMARY KEY, up bigint, v text)",
        "CREATE TABLE child (id bigint PRIMARY KEY, up bigint REFERENCES " + parents + ", v text)");
    return database;
  }
}
