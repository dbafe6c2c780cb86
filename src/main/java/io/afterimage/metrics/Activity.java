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
  /** None was, but heartbeats come: the source has nothing to say. */
  IDLE,
  /** Heartbeats have stopped too, or its task has died: something on the way is down. */
  STALLED,
  /** A task cannot write it for now, and tries again. */
  PARKED,
  /** No change, and no heartbeats to tell why. */
  QUIET;

  private static final long MINUTE = Duration.ofMinutes(1).toMillis();
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final int MISSED_HEARTBEATS = 3;

  /** Of a table, given the last heartbeat of each source that feeds it. */
  public static Activity of(long writtenTsMs, List<Heartbeat> heartbeats, long now) {
    if (now - writtenTsMs <= MINUTE) {
      return ACTIVE;
    }
    if (heartbeats.isEmpty()) {
      return QUIET;
    }
    return heartbeats.stream().anyMatch(heartbeat -> isStalled(heartbeat, now)) ? STALLED : IDLE;
  }

  /** What the tasks' last words say of a table, if that is something bad. */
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

  /** The upper bound is there because the gap before the last heartbeat may have been an outage. */
  public static boolean isStalled(Heartbeat last, long now) {
    Long interval = last.intervalMs();
    long timeout = interval == null || interval > HOUR ? HOUR : MISSED_HEARTBEATS * interval;
    return now - last.writtenTsMs() > Math.max(MINUTE, Math.min(HOUR, timeout));
  }
}
