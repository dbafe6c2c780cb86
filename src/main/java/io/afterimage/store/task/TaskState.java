package io.afterimage.store.task;

import io.afterimage.util.StableName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a task last reported of itself.
 *
 * @param run tells one start of the task from the next; null once it has stopped or failed
 * @param writtenTsMs by the worker's clock
 * @param tables those that its partitions feed
 */
public record TaskState(
    String connector,
    int task,
    @Nullable Long run,
    long writtenTsMs,
    @Nullable String failure,
    Set<String> tables,
    List<Parked> parked) {

  /** How often a running task says so. */
  public static final Duration INTERVAL = Duration.ofSeconds(30);

  private static final Duration SILENCE = INTERVAL.multipliedBy(6);

  /** A table that the task cannot write for now, and tries again. */
  public record Parked(String table, String cause, long sinceTsMs) {}

  /** What that report means now. */
  public enum Health implements StableName {
    RUNNING,
    STOPPED,
    FAILED,
    /** It was running, and has not said so for a while. */
    SILENT;

    public boolean isFault() {
      return this == FAILED || this == SILENT;
    }
  }

  public Health health(long now) {
    if (failure != null) {
      return Health.FAILED;
    } else if (run == null) {
      return Health.STOPPED;
    }
    return now - writtenTsMs > SILENCE.toMillis() ? Health.SILENT : Health.RUNNING;
  }
}
