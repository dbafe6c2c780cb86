package io.afterimage.change;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The record that brought an event, as it stood in Kafka before any transform.
 *
 * @param run Debezium's {@code runId} header, which changes whenever the source connector starts
 * @param bytes roughly what the decoded event weighs in memory
 * @param serial null if the change has a key, or if its record offers no serial
 */
public record KafkaCoordinates(
    String topic,
    int partition,
    long offset,
    @Nullable String run,
    int bytes,
    @Nullable ChangeSerial serial) {

  public KafkaCoordinates(
      String topic, int partition, long offset, @Nullable String run, int bytes) {
    this(topic, partition, offset, run, bytes, null);
  }

  public KafkaCoordinates withSerial(@Nullable ChangeSerial newSerial) {
    return new KafkaCoordinates(topic, partition, offset, run, bytes, newSerial);
  }

  /** The stored form of the run; 0 where the record names none. */
  public int runDigest() {
    return Objects.hashCode(run);
  }

  @Override
  public String toString() {
    return "topic " + topic + ", partition " + partition + ", offset " + offset;
  }
}
