package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.change.entry.Arrival.LATE;
import static io.afterimage.change.entry.Arrival.NEW;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.flat;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.tombstone;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.testkit.TestEvent;
import org.junit.jupiter.api.Test;

/** Where a change goes among its key's entries. */
class PositionResolverTest {
  private final InMemoryKey key = new InMemoryKey();

  @Test
  void lateChangeGoesWhereItsLsnSays() {
    key.write(create(10, v("a")), update(30, null, v("c")));

    assertThat(key.write(update(20, null, v("b")))).isEqualTo(LATE);
    assertThat(key.log()).containsExactly("CREATE - a", "UPDATE a b", "UPDATE b c");
  }

  @Test
  void insertThatWaitedForADeleteRanksByTheCommitBeforeIt() {
    key.write(create(10, v("old")).afterCommit(5), delete(30, v("old")).afterCommit(25));

    assertThat(key.write(create(20, v("new")).afterCommit(35))).isEqualTo(NEW);
    assertThat(key.value()).isEqualTo("new");
  }

  @Test
  void resendWithAnotherLastCommitIsADuplicate() {
    key.write(update(12, null, v("a")).afterCommit(5));

    assertThat(key.write(update(12, null, v("a")).afterCommit(30))).isEqualTo(DUPLICATE);
    assertThat(key.entries()).hasSize(1);
  }

  @Test
  void changeThatWasOpenDuringASnapshotFollowsItsRead() {
    key.write(read(100, v("read")).afterCommit(80));

    assertThat(key.write(update(90, null, v("open")).afterCommit(80))).isEqualTo(NEW);
    assertThat(key.value()).isEqualTo("open");
  }

  @Test
  void changeThatCommittedBeforeASnapshotStaysBelowItsRead() {
    key.write(read(100, v("read")).afterCommit(80));

    assertThat(key.write(update(70, null, v("older")).afterCommit(60))).isEqualTo(LATE);
    assertThat(key.value()).isEqualTo("read");
  }

  @Test
  void changeFromAnotherLogRanksHigherWhateverItsNumber() {
    TestEvent east = create(9000, v("east")).source("name", "east");

    assertThat(key.write(east, update(5, null, v("west")).source("name", "west"))).isEqualTo(NEW);
    assertThat(key.write(east)).isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("west");
  }

  @Test
  void raisedEpochOutranksEveryPositionAndStillKnowsOldChanges() {
    TestEvent old = create(500, v("old")).at(1000);
    key.write(old);
    key.raiseEpoch();

    assertThat(key.write(update(100, null, v("new")).at(2000))).isEqualTo(NEW);
    assertThat(key.write(old)).isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("new");
  }

  @Test
  void tombstoneEndsTheRowBeforeItInItsPartitionAndNoLaterOne() {
    key.write(flatRow(10, "a").atOffset(0), tombstone(1).atOffset(1));
    assertThat(key.row()).isNull();

    assertThat(key.write(flatRow(30, "b").atOffset(2), tombstone(1).atOffset(1)))
        .isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("b");
  }

  @Test
  void rowThatIsResentBehindAResentTombstoneComesBack() {
    key.write(flatRow(10, "a"), tombstone(1), flatRow(30, "b"));

    assertThat(key.write(tombstone(1), flatRow(30, "b"))).isEqualTo(NEW);
    assertThat(key.value()).isEqualTo("b");
  }

  @Test
  void tombstoneFromAnAddedPartitionEndsTheRowThatItOvertook() {
    key.write(flatRow(10, "a"), tombstone(1).onPartition(2), flatRow(20, "b"));

    assertThat(key.log()).containsExactly("UPDATE - a", "UPDATE a b", "DELETE b -");
  }

  private static TestEvent flatRow(long lsn, String value) {
    return flat(row("id", 1, "v", value, "__op", "u", "__lsn", lsn));
  }
}
