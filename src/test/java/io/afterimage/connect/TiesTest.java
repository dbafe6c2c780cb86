package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.flat;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.tombstone;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that their positions cannot order, with a changelog and without. */
@ParameterizedClass(name = "changelog {0}")
@ValueSource(booleans = {true, false})
class TiesTest {
  private static final String GTID = "cc82542b-001a-11f2-954a-02fc00000001:7";

  private final TestDatabase database = Engine.SQLITE.create();
  private final boolean changelog;
  private final TestSink sink;

  TiesTest(boolean changelog) {
    this.changelog = changelog;
    sink = TestSink.start(database, "changelog.enabled=" + changelog);
  }

  @AfterEach
  void close() {
    sink.close();
    database.close();
  }

  @Test
  void stepThatIsTakenTwiceInOneTransactionIsAppliedTwice() {
    TestEvent[] transaction = {step("a", "b"), step("b", "a"), step("a", "b")};
    sink.write(create(10, v("a")).binlog(1, null)).writeEach(transaction);
    assertState("b");
    assertLog("a", "b", "a", "b");

    sink.fromOffset(1).writeEach(transaction[0], transaction[1]);
    assertState("b");
    assertLog("a", "b", "a", "b");

    sink.fromOffset(4).writeEach(transaction);
    assertState("b");
  }

  @Test
  void resendOfATransactionThatNeverTurnsBackAddsNothing() {
    TestEvent[] transaction = {step("a", "b"), step("b", "c")};
    sink.write(create(10, v("a")).binlog(1, null)).writeEach(transaction).writeEach(transaction);

    assertState("c");
    assertLog("a", "b", "c");
  }

  @Test
  void recordThatAProducerSentTwiceIsKnownByItsCaptureTime() {
    TestEvent first = step("a", "b").at(1000);
    sink.writeEach(first, step("b", "c").at(1001), first);

    assertState("c");
  }

  @Test
  void oldChangeOfAClockDoesNotWinByComingAgain() {
    TestEvent first = tick(5900, 7, "old");
    sink.writeEach(first, tick(7000, 1, "b"), tick(6800, 2, "new"), tick(9000, 1, "newest"));
    sink.write(first);

    assertState("newest");
  }

  @Test
  void clockThatStepsBackFarLosesNoChange() {
    sink.writeEach(
        tick(90_000, 5, "a").at(1000).source("ts_ms", 90_000L),
        tick(30_000, 1, "b").at(2000).source("ts_ms", 30_000L));

    assertState("b");
  }

  @Test
  void deleteBehindAResentInsertIsNotTakenForAShiftedKey() {
    TestEvent[] start = {
      create(20, v("a")).binlog(1, GTID),
      step("a", "b").source("gtid", GTID),
      step("b", "a").source("gtid", GTID)
    };
    sink.writeEach(start).writeEach(start).write(delete(20, v("a")).binlog(1, GTID));

    assertState();
  }

  @Test
  void tiedChangesOnTwoPartitionsAreOrderedByTheirImages() {
    sink.writeEach(
        create(10, v("a")).binlog(1, null), step("b", "c").onPartition(1), step("a", "b"));

    // With no changelog the first has no before-image left to go by.
    assertThat(database.lines("SELECT v FROM t")).containsExactly(changelog ? "c" : "b");
    assertThat(database.lines("SELECT reason FROM afterimage_suspects")).hasSize(changelog ? 0 : 1);
    assertLog("a", "b", "c");
  }

  @Test
  void transactionOfAClockComesAgainAfterPruning() {
    TestEvent[] transaction = {
      inSession(create(0, v("a")), 1),
      inSession(delete(0, null).keyed(1), 2),
      inSession(create(0, v("b")), 3)
    };
    sink.writeEach(transaction);
    Cli.on(database.url(), "prune --older-than=P1D").success();
    sink.writeEach(transaction);

    assertState("b");
  }

  @Test
  void changesThatWereOpenDuringASnapshotFollowItsReadThoughOnlyTheirLsnIsKnown() {
    sink.writeEach(
        marked("r", 100, 1000, "read"),
        marked("u", 90, 1200, "first"),
        marked("u", 95, 1200, "second"));

    assertState("second");
  }

  @Test
  void tombstoneThatOpensABatchEndsTheRowOfTheOldPartition() {
    sink.write(tombstone(1).onPartition(2), flat(row("id", 1, "v", "old", "__lsn", 10)));

    assertState();
  }

  @Test
  void keysAreShiftedAndTiesOrderedInBatchesTooLargeToCheck() {
    sink.write(everyKey(id -> create(10, row("id", id, "v", "old"))));
    sink.write(everyKey(id -> update(1000, row("id", id, "v", "old"), row("id", id, "v", "a"))));
    sink.write(everyKey(id -> update(1000, row("id", id, "v", "a"), row("id", id, "v", "b"))));
    sink.write(everyKey(id -> create(2000, row("id", id, "v", "moved in"))));
    sink.write(everyKey(id -> delete(3000, row("id", id, "v", "b"))));

    assertThat(database.lines("SELECT v, COUNT(*) FROM t GROUP BY v"))
        .containsExactly("moved in|599");
    assertThat(database.lines("SELECT reason FROM afterimage_suspects")).isEmpty();
  }

  @Test
  void zombieCannotApplyTheStartOfAResendThatWasPassedOver() {
    TestEvent[] transaction = {step("a", "b"), step("b", "c")};
    sink.write(transaction[0], transaction[1], transaction[0], transaction[1]);
    sink.fromOffset(2).write(transaction[0]);

    assertState("c");
  }

  @Test
  void changeWithOtherValuesIsNoRepeatEvenAtAPositionThatIsUnique() {
    sink.writeEach(update(10, null, v("a")), update(10, null, v("b")));

    assertState("b");
    assertLog("a", "b");
  }

  @Test
  void changesThatDifferOnlyInJsonAreToldApart() {
    sink.writeEach(
        update(10, null, v(Map.of("n", 1))).binlog(1, null),
        update(10, null, v(Map.of("n", 2))).binlog(1, null));

    assertState("{\"n\":2}");
  }

  @Test
  void insertThatWaitedForADeleteFollowsItThoughOnlyItsLowerLsnIsKnown() {
    TestEvent[] life = {
      marked("c", 10, 1000, "old"), marked("d", 30, 2000, "old"), marked("c", 20, 2001, "new")
    };
    sink.writeEach(life);
    assertState("new");

    sink.writeEach(life);
    assertState("new");
  }

  @Test
  void equalRowsShiftedUnderADeferrableKeyStay() {
    sink.writeEach(
        create(10, v("same")).source("txId", 1),
        create(20, v("same")).source("txId", 2).header("__debezium.oldkey", "0"),
        delete(22, v("same")).source("txId", 2).header("__debezium.newkey", "2"));

    assertState("same");
  }

  @Test
  void rowThatIsInsertedAndDeletedAheadOfItsTruncateIsNoShiftedKey() {
    sink.writeEach(
        inRun(create(10, v("same")).source("txId", 1)),
        inRun(create(20, v("same")).source("txId", 2)),
        inRun(delete(22, v("same")).source("txId", 2)),
        inRun(truncate(18).source("txId", 2).onPartition(1)));

    assertState();
  }

  @Test
  void tombstoneFromAnAddedPartitionEndsTheRowsThatItOvertook() {
    sink.fromOffset(40).write(flat(row("id", 1, "v", "a", "__lsn", 10)));
    sink.fromOffset(0).write(tombstone(1).onPartition(2));
    sink.fromOffset(41).write(flat(row("id", 1, "v", "b", "__lsn", 20)));
    assertState();

    sink.fromOffset(1).write(flat(row("id", 1, "v", "c", "__lsn", 30)).onPartition(2));
    assertState("c");
  }

  @Test
  void tombstoneFromTheOldPartitionSparesTheRowOfTheNewOne() {
    sink.write(flat(row("id", 1, "v", "new", "__lsn", 30)).onPartition(2));
    sink.fromOffset(40).writeEach(flat(row("id", 1, "v", "old", "__lsn", 10)), tombstone(1));

    assertState("new");
  }

  @Test
  void rowThatComesBackBehindAResentTombstoneHasItsLargeValueOrIsSuspect() {
    TestEvent[] resent = {
      tombstone(1),
      flat(row("id", 1, "v", "large", "__lsn", 10)),
      flat(row("id", 1, "v", UNCHANGED, "__lsn", 20))
    };
    sink.write(flat(row("id", 1, "v", "first", "__lsn", 5))).writeEach(resent).writeEach(resent);

    assertThat(database.lines("SELECT v FROM t")).containsExactly(changelog ? "large" : "null");
    assertThat(database.lines("SELECT reason FROM afterimage_suspects"))
        .isEqualTo(changelog ? List.of() : List.of("unknown_value"));
  }

  private void assertState(String... values) {
    assertThat(database.lines("SELECT v FROM t")).containsExactly(values);
    assertThat(database.lines("SELECT reason FROM afterimage_suspects")).isEmpty();
  }

  private void assertLog(String... values) {
    if (changelog) {
      assertThat(database.lines("SELECT after_v FROM t_changelog ORDER BY position"))
          .containsExactly(values);
    }
  }

  /** A statement of one compressed MySQL transaction. */
  private static TestEvent step(String from, String to) {
    return update(20, v(from), v(to)).binlog(1, null);
  }

  /** An update with MongoDB's position. */
  private static TestEvent tick(long time, long ord, String value) {
    return update(0, null, v(value)).at(time).source("ord", ord);
  }

  /** A change of one MongoDB transaction, captured at that time. */
  private static TestEvent inSession(TestEvent event, long captured) {
    return event.at(captured).source("ts_ms", 1L).source("ord", 1L).source("txnNumber", 1L);
  }

  private static TestEvent[] everyKey(IntFunction<TestEvent> event) {
    return IntStream.range(1, 600)
        .mapToObj(id -> event.apply(id).binlog(1, GTID))
        .toArray(TestEvent[]::new);
  }

  private static TestEvent marked(String op, long lsn, long time, String value) {
    return flat(
        row(
            "id",
            1,
            "v",
            value,
            "__op",
            op,
            "__deleted",
            op.equals("d"),
            "__lsn",
            lsn,
            "__source_ts_ms",
            time));
  }

  private static TestEvent inRun(TestEvent event) {
    return event.run("run");
  }

  private static Map<String, Object> v(Object value) {
    return row("id", 1, "v", value);
  }
}
