package io.afterimage.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.store.task.Heartbeat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivityTest {
  private static final long NOW = 1_767_225_600_000L;

  @ParameterizedTest(name = "heartbeats {0} s apart, the last {1} s ago: {2}")
  @CsvSource({
    "1, 59, IDLE",
    "1, 61, STALLED",
    "300, 899, IDLE",
    "300, 901, STALLED",
    "86400, 3601, STALLED",
    ", 3599, IDLE",
    ", 3601, STALLED",
  })
  void patienceFollowsTheHeartbeatsOwnPace(@Nullable Long interval, long age, Activity expected) {
    assertThat(Activity.of(0, List.of(beat(interval, age)), NOW)).isEqualTo(expected);
  }

  @Test
  void aFreshChangeOutweighsMissingHeartbeats() {
    assertThat(Activity.of(NOW - 1000, List.of(beat(1L, 600)), NOW)).isEqualTo(Activity.ACTIVE);
  }

  @Test
  void oneStalledShardStallsTheTable() {
    assertThat(Activity.of(0, List.of(beat(1L, 1), beat(1L, 600)), NOW))
        .isEqualTo(Activity.STALLED);
  }

  @Test
  void silenceWithoutHeartbeatsIsNotCalledIdle() {
    assertThat(Activity.of(NOW - 61_000, List.of(), NOW)).isEqualTo(Activity.QUIET);
  }

  private static Heartbeat beat(@Nullable Long intervalSeconds, long ageSeconds) {
    Long interval = intervalSeconds == null ? null : intervalSeconds * 1000;
    return new Heartbeat("sink", "heartbeat.shop", 0, 0, interval, NOW - ageSeconds * 1000);
  }
}
