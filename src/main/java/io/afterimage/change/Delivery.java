package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * The record that brought an event, as it stood in Kafka before any transform.
 *
 * @param run tells one run of the source connector from the next, where the record says
 * @param bytes roughly what the decoded event weighs in memory
 */
public record Delivery(String topic, int partition, long offset, @Nullable String run, int bytes) {
  @Override
  public String toString() {
    return "topic " + topic + ", partition " + partition + ", offset " + offset;
  }
}
