package io.afterimage.change.entry;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.change.entry.Arrival.NEW;
import static io.afterimage.change.entry.TruncatePoint.Cause.IGNORED;
import static io.afterimage.change.entry.TruncatePoint.Cause.SNAPSHOT;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.testkit.TestEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which rows a truncate or a full snapshot ends, whenever it comes. */
class TruncatePointTest {
  private final InMemoryKey key = new InMemoryKey();

  @Test
  void truncateEndsARowBelowItThatComesLater() {
    key.write(truncate(20), create(10, v("below")));

    assertThat(key.row()).isNull();
  }

  @Test
  void lateTruncateSparesARowAboveIt() {
    key.write(create(30, v("above")), truncate(20));

    assertThat(key.value()).isEqualTo("above");
  }

  @Test
  void truncateOfAnotherShardEndsNothing() {
    key.write(create(10, v("west")).source("name", "west"), truncate(20).source("name", "east"));

    assertThat(key.value()).isEqualTo("west");
  }

  @Test
  void truncateThatTheSettingsIgnoreEndsNothing() {
    key.write(create(10, v("a")));
    key.addPoint(IGNORED, truncate(20));

    assertThat(key.value()).isEqualTo("a");
  }

  @Test
  void onlyATruncateBetweenTwoChangesTakesBackTheRestoredImage() {
    key.write(create(10, v("a")), update(30, null, v("b")), truncate(40));
    assertThat(key.log()).containsExactly("CREATE - a", "UPDATE a b");

    key.write(truncate(20));
    assertThat(key.log()).containsExactly("CREATE - a", "UPDATE - b");
  }

  @ParameterizedTest
  @CsvSource({"1500, UPDATE - b", "2500, UPDATE a b"})
  void betweenTwoShardsTheClockTellsWhetherARowLeftInTime(long truncatedAt, String move) {
    key.write(create(10, v("a")).at(1000), update(5, null, v("b")).source("name", "west").at(2000));
    key.write(truncate(20).at(truncatedAt));

    assertThat(key.log()).containsExactly("CREATE - a", move);
  }

  @Test
  void resentTruncateIsKnownEvenWithAnotherLastCommit() {
    assertThat(key.write(truncate(20).afterCommit(15), truncate(20).afterCommit(40)))
        .isEqualTo(DUPLICATE);
    assertThat(key.write(truncate(120).afterCommit(40))).isEqualTo(NEW);
    assertThat(key.truncatePoints).hasSize(2);
  }

  @Test
  void inANewEpochOnlyItsCommitTimeMakesATruncateADuplicate() {
    key.write(truncate(20).at(1000));
    key.raiseEpoch();

    assertThat(key.write(truncate(20).at(1000))).isEqualTo(DUPLICATE);
    assertThat(key.write(truncate(20).at(9000))).isEqualTo(NEW);
  }

  @Test
  void pointsAreInOrderOfPositionHoweverTheyCame() {
    key.write(truncate(100), truncate(9), truncate(20).source("name", "west"));

    assertThat(key.truncatePoints)
        .map(point -> point.source().lsn())
        .containsExactly(9L, 20L, 100L);
  }

  @Test
  void snapshotLogsADeleteForARowThatItDidNotRead() {
    key.write(create(10, v("gone")));
    key.addPoint(SNAPSHOT, lastReadOfAnotherKey());

    assertThat(key.log()).containsExactly("CREATE - gone", "DELETE gone -");
  }

  @Test
  void readFromASlowerPartitionTakesThatDeleteBack() {
    key.write(create(10, v("a")));
    key.addPoint(SNAPSHOT, lastReadOfAnotherKey());
    key.write(read(50, v("b")));

    assertThat(key.log()).containsExactly("CREATE - a", "READ a b");
  }

  @ParameterizedTest
  @CsvSource({"999, -", "1000, racing"})
  void snapshotSparesAnInsertBelowItOnlyIfThatWasCapturedLater(long capturedAt, String value) {
    key.addPoint(SNAPSHOT, lastReadOfAnotherKey().afterCommit(0).captured(1000));
    key.write(create(40, v("racing")).afterCommit(0).captured(capturedAt));

    assertThat(key.value()).isEqualTo(value);
  }

  private static TestEvent lastReadOfAnotherKey() {
    return read(50, row("id", 2, "v", "other")).endingSnapshot();
  }
}
