package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * A record that changes no row and is only counted.
 *
 * @param tsMs when the source connector made it
 */
public record ControlEvent(Subject about, @Nullable Long tsMs, KafkaCoordinates coordinates)
    implements Event {
  public boolean isHeartbeat() {
    return about == Subject.HEARTBEAT;
  }

  /** What such a record tells of. */
  public enum Subject {
    HEARTBEAT,
    SCHEMA_CHANGE,
    /** A schema change with a foreign key whose actions the source will not report. */
    SILENT_CASCADE,
    LOGICAL_MESSAGE,
    TRANSACTION_BEGIN,
    OTHER
  }
}
