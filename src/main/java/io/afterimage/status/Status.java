package io.afterimage.status;

import io.afterimage.store.staging.WaitingTransaction;
import io.afterimage.store.task.Heartbeat;
import io.afterimage.store.task.TaskState;
import io.afterimage.views.ViewStatus;
import java.util.List;

/**
 * How fresh a database is, at one moment.
 *
 * @param now that moment, by this machine's clock
 * @param waiting the first few of the {@code waitingCount} staged transactions of each connector
 */
public record Status(
    long now,
    List<TableStatus> tables,
    List<ViewStatus> views,
    List<Heartbeat> heartbeats,
    long waitingCount,
    List<WaitingTransaction> waiting,
    List<TaskState> tasks) {

  /** A table can be parked before it exists, and a task can fail before it has any. */
  public boolean isHealthy() {
    return tables.stream().allMatch(TableStatus::isHealthy)
        && tasks.stream().noneMatch(task -> task.health(now).isFault() || !task.parked().isEmpty());
  }
}
