package io.afterimage.store.task;

import io.afterimage.change.SourceStream;
import org.jspecify.annotations.Nullable;

/**
 * The last heartbeat that a connector got from a source.
 *
 * @param tsMs when the source connector sent it
 * @param intervalMs how long after the one before it; null for the first
 * @param writtenTsMs when it reached the database, by the worker's clock
 */
public record Heartbeat(
    String connector,
    String topic,
    long offset,
    long tsMs,
    @Nullable Long intervalMs,
    long writtenTsMs) {

  /** How long it took from the source connector; negative where the worker's clock is behind. */
  public long lagMs() {
    return writtenTsMs - tsMs;
  }

  /** Debezium ends the topic with the source's name, which also stands in the name of its log. */
  public boolean speaksFor(SourceStream stream) {
    return stream.isFromServer(topic.substring(topic.indexOf('.') + 1));
  }
}
