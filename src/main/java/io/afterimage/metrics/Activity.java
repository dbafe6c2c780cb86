package io.afterimage.metrics;

import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.TaskState;
import io.afterimage.util.StableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Whether changes come, and if they do not, whether that is a fault. */
public enum Activity implements StableName {
  /** A change was written within the last minute. */
  ACTIVE,
  /** No recent change, but heartbeats arrive, so the source has nothing to send. */
  IDLE,
  /** Heartbeats have stopped too, or its task has died: something on the way is down. */
  STALLED,
  /** A task cannot write the table for now, and keeps retrying. */
  PARKED,
  /** No change, and no heartbeats to tell why. */
  QUIET;

  private static final long MINUTE = Duration.ofMinutes(1).toMillis();
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final int MISSED_HEARTBEATS = 3;

  /** A table's activity, given the last heartbeat of each source that feeds it. */
  public static Activity of(long writtenTsMs, List<Heartbeat> heartbeats, long now) {
    if (now - writtenTsMs <= MINUTE) {
      return ACTIVE;
    }
    if (heartbeats.isEmpty()) {
      return QUIET;
    }
    return heartbeats.stream().anyMatch(heartbeat -> isStalled(heartbeat, now)) ? STALLED : IDLE;
  }

  /**
   * Stalled if the table's task has failed or fallen silent, parked if a task parked it, else
   * empty.
   */
  public static Optional<Activity> ofTasks(String table, List<TaskState> tasks, long now) {
    if (tasks.stream().anyMatch(t -> t.health(now).isFault() && t.tables().contains(table))) {
      return Optional.of(STALLED);
    }
    return tasks.stream()
        .flatMap(task -> task.parked().stream())
        .filter(parked -> parked.table().equals(table))
        .findAny()
        .map(parked -> PARKED);
  }

  /**
   * Whether three heartbeats in a row are overdue. The wait is at least a minute. It is at most an
   * hour, because the interval before the last heartbeat may itself have been an outage.
   */
  public static boolean isStalled(Heartbeat last, long now) {
    Long interval = last.intervalMs();
    long timeout = interval == null || interval > HOUR ? HOUR : MISSED_HEARTBEATS * interval;
    return now - last.writtenTsMs() > Math.max(MINUTE, Math.min(HOUR, timeout));
  }
}
