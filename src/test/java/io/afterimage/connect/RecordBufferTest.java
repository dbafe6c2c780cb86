package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.connect.offsets.PendingRecord;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;

class RecordBufferTest {
  private final RecordBuffer buffer = new RecordBuffer(3, 1000);

  @Test
  void aBatchEndsAtTheLimitOfRecords() throws InterruptedException {
    buffer.add(records(1, 1, 1, 1));

    assertThat(buffer.hasRoom()).isFalse();
    assertThat(take()).containsExactly(0L, 1L, 2L);
    assertThat(buffer.hasRoom()).isTrue();
    assertThat(take()).containsExactly(3L);
  }

  @Test
  void aBatchEndsWithTheRecordThatPassesTheLimitOfBytes() throws InterruptedException {
    buffer.add(records(5000, 600, 600, 1));

    assertThat(take()).containsExactly(0L);
    assertThat(take()).containsExactly(1L, 2L);
    assertThat(take()).containsExactly(3L);
  }

  @Test
  void itIsSettledOnlyOnceTheWriterIsBackForMore() throws InterruptedException {
    buffer.add(records(1));
    take();
    assertThat(buffer.isSettled()).isFalse();

    Thread writer = new Thread(this::waitForRecords);
    writer.start();
    try {
      assertThat(buffer.await(buffer::isSettled, Duration.ofMinutes(1))).isTrue();
      assertThat(buffer.isEmpty()).as("the writer holds records back").isFalse();
    } finally {
      writer.interrupt();
    }
  }

  @Test
  void theFirstFailureCountsAndEndsEveryWait() throws InterruptedException {
    buffer.fail(new ConnectException("first"));
    buffer.fail(new ConnectException("second"));
    buffer.stop();

    assertThat(buffer.await(() -> false, Duration.ofDays(1))).isFalse();
    assertThatThrownBy(buffer::throwIfFailed).hasMessage("first");
    assertThat(buffer.wasStopped()).isFalse();
  }

  private void waitForRecords() {
    try {
      buffer.take(true, Duration.ofMinutes(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private List<Long> take() throws InterruptedException {
    return buffer.take(false, Duration.ZERO).stream()
        .map(each -> each.coordinates.offset())
        .toList();
  }

  private static List<PendingRecord> records(int... sizes) {
    return IntStream.range(0, sizes.length)
        .mapToObj(offset -> new KafkaCoordinates("orders", 0, offset, null, sizes[offset]))
        .map(at -> new ControlEvent(ControlEvent.Subject.HEARTBEAT, null, at))
        .map(event -> PendingRecord.of(List.of(event), null))
        .toList();
  }
}
