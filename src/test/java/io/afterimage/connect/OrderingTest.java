package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.flat;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.tombstone;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static io.afterimage.testkit.TestSink.concat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What the state must be, with a changelog and without. */
@ParameterizedClass(name = "changelog {0}")
@ValueSource(booleans = {true, false})
class OrderingTest {
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final String SERVER = "cc82542b-001a-11f2-954a-02fc00000001:";

  private final TestDatabase database = Engine.SQLITE.create();
  private final List<TestSink> sinks = new ArrayList<>();
  private final boolean changelog;

  OrderingTest(boolean changelog) {
    this.changelog = changelog;
  }

  @AfterEach
  void close() {
    sinks.forEach(TestSink::close);
    database.close();
  }

  @Test
  void lateInsertDoesNotReviveDeletedRow() {
    sink().writeEach(create(1, v(2, "other")), delete(20, v(1, "a")), create(10, v(1, "a")));

    assertThat(state()).containsExactly("2|other");
  }

  @Test
  void clockOrdersNothing() {
    sink()
        .writeEach(
            update(20, null, v(1, "new")).afterCommit(15).at(1000),
            update(10, null, v(1, "old")).afterCommit(5).at(HOUR / 10));

    assertThat(state()).containsExactly("1|new");
  }

  @Test
  void clockThatIsHoursAheadStopsTheTaskAndStillOrdersNothing() {
    TestSink sink = sink().write(update(20, null, v(1, "new")).afterCommit(15).at(1000));

    assertThatThrownBy(() -> sink.write(update(10, null, v(1, "old")).afterCommit(5).at(9 * HOUR)))
        .hasMessageContaining("position.epoch");
    assertThat(state()).containsExactly("1|new");
  }

  @Test
  void clockOrdersNothingAndStopsNothingWhereEventsHaveNoSequence() {
    sink()
        .writeEach(
            update(20, null, v(1, "new")).at(1000), update(10, null, v(1, "old")).at(9 * HOUR));

    assertThat(state()).containsExactly("1|new");
  }

  @Test
  void repeatWithAnotherLastCommitIsStillARepeat() {
    TestSink sink = sink();
    sink.writeEach(
        create(10, v(1, "a")).afterCommit(5),
        update(12, null, v(1, "b")).afterCommit(5),
        update(12, null, v(1, "b")).afterCommit(30));

    assertThat(sink.pipeline().summary().repeats()).isEqualTo(1);
  }

  @Test
  void changeFromBeforeASecondSnapshotDoesNotOvertakeItWhenSentAgain() {
    TestEvent first = update(110, null, v(1, "seen")).afterCommit(0);
    sink()
        .writeEach(
            read(100, v(1, "a")).afterCommit(0),
            first,
            read(200, v(1, "unseen")).afterCommit(0),
            first);

    assertThat(state()).containsExactly("1|unseen");
  }

  @Test
  void truncateThatComesBeforeItsTableStillEndsRowsBelowIt() {
    sink().writeEach(truncate(20), create(10, v(1, "below")), create(30, v(2, "above")));

    assertThat(state()).containsExactly("2|above");
  }

  @Test
  void sweepGivesBackARowWhoseReadWasOnASlowerPartition() {
    sink("snapshot.sweep=true")
        .write(create(1, v(1, "a")), create(2, v(2, "gone")), create(3, v(3, "c")))
        .writeEach(
            read(50, v(1, "a")).endingSnapshot(),
            read(50, v(3, "c2")),
            create(4, v(4, "gone too")));

    assertThat(state()).containsExactly("1|a", "3|c2");
    if (changelog) {
      assertThat(
              database.lines(
                  "SELECT id, lsn, before_v FROM t_changelog WHERE op = 'd' ORDER BY id"))
          .containsExactly("2|50|gone", "4|50|gone too");
    }
  }

  @Test
  void sweepSparesAnInsertThatCommittedDuringTheSnapshot() {
    sink("snapshot.sweep=true")
        .writeEach(
            read(50, v(1, "a")).afterCommit(0).endingSnapshot().at(1000),
            create(40, v(2, "racing")).afterCommit(0).at(2000));

    assertThat(state()).containsExactly("1|a", "2|racing");
  }

  @Test
  void unchangedValueFollowsARowThroughTwoKeyChangesInReverseOrder() {
    sink()
        .writeEach(
            create(30, v(3, UNCHANGED)).afterCommit(25).header("__debezium.oldkey", "2"),
            update(35, null, v(3, UNCHANGED)).afterCommit(32),
            create(20, v(2, UNCHANGED)).afterCommit(15).header("__debezium.oldkey", "1"),
            delete(30, v(2, null)).afterCommit(25).header("__debezium.newkey", "3"),
            create(10, v(1, "large")).afterCommit(5),
            delete(20, v(1, null)).afterCommit(15).header("__debezium.newkey", "2"));

    assertThat(state()).containsExactly("3|large");
  }

  @Test
  void keyChangeWithoutHeadersIsPairedWithinABatch() {
    sink()
        .write(create(10, v(1, "large")))
        .write(delete(20, v(1, null)), create(20, v(2, UNCHANGED)));

    assertThat(state()).containsExactly("2|large");
  }

  @Test
  void unchangedValueThatWasNeverSeenIsNull() {
    sink().write(update(10, null, v(1, UNCHANGED)));

    assertThat(state()).containsExactly("1|null");
  }

  @Test
  void positionsOfTwoShardsAreNotCompared() {
    TestEvent onFirst = create(9000, v(1, "first")).source("name", "east");
    sink().writeEach(onFirst, update(5, null, v(1, "moved")).source("name", "west"), onFirst);

    assertThat(state()).containsExactly("1|moved");
  }

  @Test
  void truncateOfOneShardSparesTheOther() {
    sink()
        .write(
            create(1, v(1, "east")).source("name", "east"),
            create(2, v(2, "west")).source("name", "west"))
        .write(truncate(9).source("name", "east"));

    assertThat(state()).containsExactly("2|west");
  }

  @Test
  void tombstoneAmongFlatRowsDeletesAndSurvivesRedelivery() {
    TestEvent[] life = {
      flat(row("id", 1, "v", "a", "__lsn", 10)),
      tombstone(1),
      flat(row("id", 1, "v", "b", "__lsn", 30))
    };
    TestSink sink = sink().writeEach(life[0], life[1]);
    assertThat(state()).isEmpty();

    sink.write(life[2]).fromOffset(0).writeEach(life[0], life[1]);
    assertThat(state()).containsExactly("1|b");

    sink.fromOffset(3).writeEach(life);
    assertThat(state()).containsExactly("1|b");
  }

  @Test
  void restoredSourceStopsTheTaskUntilTheEpochIsRaised() {
    TestEvent old = create(500, v(1, "old")).afterCommit(490).at(HOUR);
    TestEvent restored = update(100, null, v(1, "new")).afterCommit(90).at(2 * HOUR);

    assertThatThrownBy(() -> sink().write(old, restored))
        .hasMessageContaining("offset 1")
        .hasMessageContaining("position.epoch=1");
    assertThat(state()).containsExactly("1|old");

    sink("position.epoch=1").writeEach(old, restored);
    assertThat(state()).containsExactly("1|new");
    assertThatThrownBy(() -> sink().write(old)).hasMessageContaining("Set position.epoch=1");
    if (changelog) {
      sink("position.epoch=1").write(old);
      assertThat(database.lines("SELECT after_v FROM t_changelog ORDER BY position"))
          .containsExactly("old", "new");
    }
  }

  @Test
  void newSnapshotAtALowerPositionStopsTheTask() {
    TestSink sink = sink().write(create(500, v(1, "old")).at(HOUR));

    assertThatThrownBy(() -> sink.write(read(100, v(1, "new")).at(HOUR + 5000)))
        .hasMessageContaining("position.epoch");
  }

  @Test
  void failoverIsSeenByItsGtidWithinTheSameSecond() {
    TestSink sink = sink().write(create(500, v(1, "old")).at(HOUR).binlog(9, SERVER + 41));

    assertThatThrownBy(
            () -> sink.write(update(100, null, v(1, "new")).at(HOUR).binlog(1, SERVER + 42)))
        .hasMessageContaining("position.epoch");
  }

  @Test
  void recreatedTopicOfBareRowsStopsTheTask() {
    TestSink sink = sink().write(flat(v(1, "old")));

    assertThatThrownBy(() -> sink.fromOffset(0).write(flat(v(1, "new"))))
        .hasMessageContaining("position.epoch");
  }

  @Test
  void operatorCanDeclareASuspectRecordOld() {
    sink("position.restart=warn")
        .writeEach(create(500, v(1, "kept")).at(HOUR), read(100, v(1, "old")).at(2 * HOUR));

    assertThat(state()).containsExactly("1|kept");
  }

  @Test
  void deletesAndTruncatesCanBeKeptFromTheState() {
    sink("delete.enabled=false", "truncate.enabled=false")
        .write(create(1, v(1, "a")), create(2, v(2, "b")), delete(3, v(2, "b")))
        .writeEach(delete(4, v(1, "a")), truncate(5));

    assertThat(state()).containsExactly("1|a", "2|b");
  }

  @Test
  void deletingAKeylessRowThatWasNeverSeenSparesALaterIdenticalOne() {
    sink().writeEach(delete(10, row("v", "twin")), create(20, row("v", "twin")));

    assertThat(database.lines("SELECT v FROM t")).containsExactly("twin");
  }

  @Test
  void secondSnapshotOfAKeylessTableReplacesTheFirst() {
    sink()
        .write(
            read(10, row("v", "a")),
            read(10, row("v", "a")),
            read(10, row("v", "gone")).endingSnapshot())
        .writeEach(read(20, row("v", "a")).endingSnapshot(), read(20, row("v", "a")));

    assertThat(database.lines("SELECT v FROM t")).containsExactly("a", "a");
  }

  private TestSink sink(String... settings) {
    TestSink sink = TestSink.start(database, concat(settings, "changelog.enabled=" + changelog));
    sinks.add(sink);
    return sink;
  }

  private List<String> state() {
    return database.lines("SELECT id, v FROM t ORDER BY id");
  }

  private static Map<String, Object> v(int id, String value) {
    return row("id", id, "v", value);
  }
}
