package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.change.entry.Arrival.LATE;
import static io.afterimage.change.entry.Arrival.NEW;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.change.entry.Arrival;
import io.afterimage.testkit.TestEvent;
import org.junit.jupiter.api.Test;

/** Changes that their positions cannot order. */
class TieBreakerTest {
  private final InMemoryKey key = new InMemoryKey();

  @Test
  void changesAtOnePositionKeepTheOrderOfTheirPartition() {
    key.write(step(null, "a").source("row", 1L), step(null, "b").source("row", 0L));

    assertThat(key.log()).containsExactly("UPDATE - a", "UPDATE a b");
  }

  @Test
  void changesOnTwoPartitionsAreOrderedByTheirImages() {
    assertThat(key.write(step("b", "c").onPartition(1), step("a", "b"))).isEqualTo(LATE);
    assertThat(key.log()).containsExactly("UPDATE a b", "UPDATE b c");
  }

  @Test
  void stepThatIsTakenTwiceIsAppliedTwice() {
    assertThat(key.write(step("a", "b"), step("b", "a"), step("a", "b"))).isEqualTo(NEW);
    assertThat(key.log()).containsExactly("UPDATE a b", "UPDATE b a", "UPDATE a b");
  }

  @Test
  void resentStepThatCannotFollowTheLastOneIsADuplicate() {
    assertThat(key.write(step("a", "b"), step("b", "c"), step("a", "b"))).isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("c");
  }

  @Test
  void recordThatIsReadAgainAtItsOffsetIsNoNewStep() {
    TestEvent first = step("a", "b").atOffset(0);

    assertThat(key.write(first, step("b", "a").atOffset(1), first)).isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("a");
  }

  @Test
  void recordThatAProducerSentTwiceIsKnownByItsCaptureTime() {
    TestEvent first = step("a", "b").captured(1000);

    assertThat(key.write(first, step("b", "a").captured(1001), first)).isEqualTo(DUPLICATE);
  }

  @Test
  void withNoHistoryAStepThatWasCapturedEarlierIsADuplicate() {
    TestEvent first = step("a", "b").captured(1000);
    key.withoutHistory().write(first, step("b", "c").captured(1001));

    assertThat(key.write(first)).isEqualTo(DUPLICATE);
    assertThat(key.value()).isEqualTo("c");
  }

  @Test
  void laterTransactionAtTheSamePositionIsNoTieButAReset() {
    key.write(step(null, "a").source("gtid", "0-1-7").at(1000));

    assertThat(key.write(step(null, "b").source("gtid", "0-1-8").at(9000)))
        .isEqualTo(Arrival.RESTARTED);
  }

  @Test
  void clockThatStepsBackLosesNoChange() {
    assertThat(key.write(mongo(90_000, "a"), mongo(30_000, "b"))).isEqualTo(NEW);
    assertThat(key.value()).isEqualTo("b");
  }

  @Test
  void insertWithOnlyALowerLsnFollowsTheDeleteThatCommittedBeforeIt() {
    key.write(create(10, v("old")).at(1000), delete(30, v("old")).at(2000));

    assertThat(key.write(create(20, v("new")).at(2001))).isEqualTo(NEW);
    assertThat(key.value()).isEqualTo("new");
  }

  /** A statement of one compressed MySQL transaction, all of which have one position. */
  private static TestEvent step(String from, String to) {
    return update(20, from == null ? null : v(from), v(to)).binlog(1, null);
  }

  /** An update with MongoDB's position, which is a clock. */
  private static TestEvent mongo(long time, String value) {
    return update(0, null, v(value)).at(time).source("ord", 1L);
  }
}
