package io.afterimage.change;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The record that brought an event, as it stood in Kafka before any transform.
 *
 * @param run tells one run of the source connector from the next, where the record says
 * @param bytes roughly what the decoded event weighs in memory
 * @param serial what its copies share and no identical change at its position does, where it says.
 *     A number within a transaction comes last, behind a space.
 */
public record KafkaCoordinates(
    String topic,
    int partition,
    long offset,
    @Nullable String run,
    int bytes,
    @Nullable String serial) {
  public KafkaCoordinates(
      String topic, int partition, long offset, @Nullable String run, int bytes) {
    this(topic, partition, offset, run, bytes, null);
  }

  public KafkaCoordinates withSerial(@Nullable String newSerial) {
    return new KafkaCoordinates(topic, partition, offset, run, bytes, newSerial);
  }

  /** The number in its serial; 0 where that has none. */
  public long order() {
    int space = serial == null ? -1 : serial.lastIndexOf(' ');
    return serial != null && space >= 0 && serial.substring(space + 1).matches("\\d+")
        ? Long.parseLong(serial.substring(space + 1))
        : 0;
  }

  /** Stored; 0 where the record names no run. */
  public int runDigest() {
    return Objects.hashCode(run);
  }

  @Override
  public String toString() {
    return "topic " + topic + ", partition " + partition + ", offset " + offset;
  }
}
