package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.end;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WholeTransactionsTest {
  private static final String ATOMIC = "transactions.atomic=true";
  private static final String STATE = "SELECT id, n FROM t ORDER BY id";

  @ParameterizedTest
  @EnumSource(Engine.class)
  void transactionWaitsForItsLastChangeAcrossTasksAndSaysSo(Engine engine) {
    try (TestDatabase database = engine.create();
        TestSink one = TestSink.start(database, ATOMIC);
        TestSink other = TestSink.start(database, ATOMIC)) {
      one.write(read(1, n(1, 0)), change(7, 1, 10, n(1, 5)), end(7, 20, "t", 2));
      assertThat(database.lines(STATE)).containsExactly("1|0");
      assertThat(one.pipeline().summary().waiting())
          .containsExactly("transaction 7 waits for 1 of 2 changes of t");
      assertThat(database.lines("SELECT waiting_for FROM afterimage_transactions"))
          .containsExactly("1 of 2 changes of t");

      other.write(change(7, 1, 10, n(1, 5)));
      assertThat(database.lines(STATE)).containsExactly("1|0");

      other.write(change(7, 2, 11, n(2, -5)));
      assertThat(database.lines(STATE)).containsExactly("1|5", "2|-5");
      assertThat(database.rows("SELECT connector FROM afterimage_staged")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void transactionLargerThanAPageIsPublishedWhole(Engine engine) {
    String large = "x".repeat(1 << 19);
    try (TestDatabase database = engine.create();
        TestSink sink = TestSink.start(database, ATOMIC, "changelog.enabled=false")) {
      sink.write(
          IntStream.rangeClosed(1, 40)
              .mapToObj(i -> change(7, i, i, row("id", i % 2, "n", i, "body", large)))
              .toArray(TestEvent[]::new));
      assertThat(database.lines(STATE)).isEmpty();

      sink.write(end(7, 99, "t", 40));
      assertThat(database.lines(STATE)).containsExactly("0|40", "1|39");
    }
  }

  @Test
  void completeTransactionWaitsForAnEarlierOneUntilAnOperatorReleasesThat() {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, ATOMIC)) {
      sink.write(change(7, 1, 10, n(1, 1)), change(8, 1, 30, n(2, 2)), end(8, 40, "t", 1));
      assertThat(database.lines(STATE)).isEmpty();

      database.execute(
          "UPDATE afterimage_transactions SET released = true WHERE transaction_id = '7'");
      await().until(() -> database.lines(STATE).equals(List.of("1|1", "2|2")));
    }
  }

  @Test
  void tablesThatWeDoNotSubscribeToAndRepeatsOfPublishedTransactionsDoNotBlock() {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, ATOMIC, "topics=t,transaction")) {
      sink.write(change(7, 1, 10, n(1, 1)), end(7, 20, "t", 1, "audit", 3))
          .write(change(7, 1, 10, n(1, 1)))
          .write(change(8, 1, 30, n(1, 2)), end(8, 40, "t", 1));

      assertThat(database.lines(STATE)).containsExactly("1|2");
      assertThat(sink.pipeline().summary().waiting()).isEmpty();
    }
  }

  @Test
  void stagedChangesOutliveAWideningAndATruncateKeepsItsTurn() {
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestSink sink = TestSink.start(database, ATOMIC)) {
      sink.write(read(1, n(9, 9)), truncate(10).inTransaction(7, 1), change(7, 2, 11, n(1, 1)))
          .write(change(7, 3, 12, row("id", 2, "n", "two", "more", true)));
      assertThat(database.lines(STATE)).containsExactly("9|9");

      sink.write(end(7, 20, "t", 3));
      assertThat(database.lines(STATE)).containsExactly("1|1", "2|two");
    }
  }

  @Test
  void incrementalReadDoesNotShowPartOfAWaitingTransaction() {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, ATOMIC)) {
      sink.write(change(7, 1, 10, n(1, 1)), read(30, n(1, 1)).snapshot("incremental"));
      assertThat(database.lines(STATE)).isEmpty();

      sink.write(end(7, 20, "t", 1));
      assertThat(database.lines("SELECT op FROM t_changelog ORDER BY position"))
          .containsExactly("u", "r");
    }
  }

  @Test
  void refusedTransactionStopsTheTaskAndBlamesNoRecord() {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database, ATOMIC, "errors.tolerance=all")) {
      database.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT CHECK (n > 0))");

      assertThatThrownBy(
              () ->
                  sink.write(
                      change(7, 1, 10, n(1, 1)), change(7, 2, 11, n(2, -1)), end(7, 20, "t", 2)))
          .hasMessageContaining("stays staged");
      assertThat(database.lines(STATE)).isEmpty();
      assertThat(sink.context.deadLetters).isEmpty();
    }
  }

  @Test
  void turningTheSettingOffPublishesWhatWasStaged() {
    try (TestDatabase database = Engine.SQLITE.create()) {
      TestSink.start(database, ATOMIC).write(create(10, n(1, 1)).inTransaction(7, 1)).close();
      TestSink.start(database).write().close();

      assertThat(database.lines(STATE)).containsExactly("1|1");
    }
  }

  private static TestEvent change(int xid, int order, int lsn, Map<String, Object> row) {
    return update(lsn, null, row).inTransaction(xid, order);
  }

  private static Map<String, Object> n(int id, int value) {
    return row("id", id, "n", value);
  }
}
