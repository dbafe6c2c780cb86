package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;

/** A change ranks as old although it is new. Nothing of its batch was written. */
public final class PositionRestartException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient KafkaCoordinates coordinates;

  public PositionRestartException(Change change, int epoch) {
    super(
        ("The source's positions seem to have started again: the record at %s is newer than what"
                + " table %s holds, yet its position is not higher. That happens after a restore, a"
                + " failover or a re-created topic. Set position.epoch=%d and restart the task, and"
                + " new changes rank above all earlier ones. If the record really is old, set"
                + " position.restart=warn.")
            .formatted(change.coordinates(), change.table(), epoch + 1));
    coordinates = change.coordinates();
  }

  public KafkaCoordinates coordinates() {
    return coordinates;
  }
}
