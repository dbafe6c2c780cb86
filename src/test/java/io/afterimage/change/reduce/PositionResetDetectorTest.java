package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.change.entry.Arrival.LATE;
import static io.afterimage.change.entry.Arrival.NEW;
import static io.afterimage.change.entry.Arrival.RESTARTED;
import static io.afterimage.change.entry.Arrival.SUSPECT;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.flat;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.change.entry.Arrival;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A change that ranks too low is either late, or from a source that was restored or failed over.
 */
class PositionResetDetectorTest {
  private static final long NOON = Duration.ofHours(12).toMillis();
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final String SERVER = "cc82542b-001a-11f2-954a-02fc00000001:";

  private final InMemoryKey key = new InMemoryKey();

  @ParameterizedTest(name = "{0} ms later is {1}")
  @CsvSource({"-5000, LATE", "1000, LATE", "1001, SUSPECT", "600000, SUSPECT", "600001, RESTARTED"})
  void theLaterItsClockTheStrongerTheSign(long lead, Arrival expected) {
    key.write(update(500, null, v("a")).afterCommit(490).at(NOON));

    assertThat(key.write(update(100, null, v("b")).afterCommit(90).at(NOON + lead)))
        .isEqualTo(expected);
    assertThat(key.value()).isEqualTo("a");
  }

  @Test
  void clockAloneProvesNoResetWhereLsnsAreNotInCommitOrder() {
    key.write(update(500, null, v("a")).at(NOON));

    assertThat(key.write(update(100, null, v("b")).at(NOON + HOUR))).isEqualTo(SUSPECT);
  }

  @Test
  void laterChangeThatStartsFromTheCurrentRowIsAReset() {
    key.write(update(500, null, v("a")).at(NOON));

    assertThat(key.write(update(100, v("a"), v("b")).at(NOON + 1))).isEqualTo(RESTARTED);
  }

  @Test
  void changeThatTheNextOneStartsFromIsLateWhateverItsClock() {
    key.write(update(500, v("b"), v("c")).afterCommit(490).at(NOON));

    assertThat(key.write(update(100, v("a"), v("b")).afterCommit(90).at(NOON + HOUR)))
        .isEqualTo(LATE);
  }

  @Test
  void positionThatComesAgainWithOtherValuesIsAResetOnlyIfItIsLater() {
    key.write(update(500, null, v("a")).at(NOON));

    assertThat(key.write(update(500, null, v("b")).at(NOON + 1))).isEqualTo(RESTARTED);
    assertThat(key.write(update(500, null, v("b")).at(NOON))).isEqualTo(NEW);
  }

  @ParameterizedTest
  @CsvSource({"40, LATE", "42, RESTARTED"})
  void gtidShowsAFailoverWithinOneSecond(int number, Arrival expected) {
    key.write(update(500, null, v("a")).at(NOON).binlog(9, SERVER + 41));

    assertThat(key.write(update(100, null, v("b")).at(NOON).binlog(1, SERVER + number)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"true, b, RESTARTED", "true, a, LATE", "incremental, b, LATE"})
  void onlyAFullSnapshotWithAnotherRowIsAReset(String phase, String value, Arrival expected) {
    key.write(update(500, null, v("a")).at(NOON));

    assertThat(key.write(read(100, v(value)).snapshot(phase).at(NOON + 5000))).isEqualTo(expected);
  }

  @Test
  void changeBelowATruncateFromLongBeforeItIsAReset() {
    key.write(truncate(500).afterCommit(490).at(NOON));

    assertThat(key.write(create(100, v("a")).afterCommit(90).at(NOON + HOUR))).isEqualTo(RESTARTED);
  }

  @Test
  void offsetThatComesAgainWithAnotherBareRowIsARecreatedTopic() {
    assertThat(key.write(flat(v("a")).atOffset(0), flat(v("a")).atOffset(0))).isEqualTo(DUPLICATE);
    assertThat(key.write(flat(v("b")).atOffset(0))).isEqualTo(RESTARTED);
  }
}
