package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.entry.Suspect.Reason;
import io.afterimage.store.table.SuspectSummary;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SuspectTrackerTest {
  private Instant now = Instant.EPOCH;
  private final SuspectTracker watch = new SuspectTracker(() -> now);

  @Test
  void warnsOnceOfWhatThisTaskRaised() {
    SuspectSummary old = new SuspectSummary("t", Reason.GAP, "v", 1);
    assertThat(watch.update(List.of(old))).isEmpty();

    List<SuspectSummary> more =
        List.of(
            new SuspectSummary("t", Reason.GAP, "v", 2),
            new SuspectSummary("t", Reason.OUTRANKED, null, 1),
            new SuspectSummary("anothers", Reason.GAP, null, 1));
    watch.changed("t", new KafkaCoordinates("orders", 2, 7, null, 0));
    assertThat(watch.update(more).values())
        .singleElement()
        .asString()
        .contains("Table t is suspect, outranked", "partition 2, offset 7", "position.epoch");

    watch.changed("t", null);
    assertThat(watch.update(more)).isEmpty();
  }

  @Test
  void countsAgainByTheClockOnlyWhileThereAreMarks() {
    assertThat(watch.isStale()).isTrue();
    watch.update(List.of(new SuspectSummary("t", Reason.GAP, null, 1)));
    assertThat(watch.isStale()).isFalse();
    now = now.plusSeconds(10);
    assertThat(watch.isStale()).isTrue();

    watch.update(List.of());
    now = now.plusSeconds(3600);
    assertThat(watch.isStale()).isFalse();
    watch.changed("t", null);
    assertThat(watch.isStale()).isTrue();
  }

  @Test
  void doesNotCountAMillionMarksAfterEveryBatch() {
    watch.update(List.of(new SuspectSummary("t", Reason.GAP, null, 1_000_000)));
    watch.changed("t", null);
    now = now.plusSeconds(100);
    assertThat(watch.isStale()).isFalse();
    now = now.plusSeconds(10);
    assertThat(watch.isStale()).isTrue();
  }
}
