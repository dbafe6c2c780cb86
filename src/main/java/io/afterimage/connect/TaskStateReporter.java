package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.store.task.TaskState;
import io.afterimage.store.task.TaskStates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Stores the task's health for {@code status}. A replay is no task, and stores none. */
final class TaskStateReporter {
  private final Settings settings;
  private final RetryingConnection database;
  private final long run = ThreadLocalRandom.current().nextLong();

  /** The tables that it last fed, since its partitions are revoked before it stops. */
  private final Set<String> fed = new TreeSet<>();

  private @Nullable TaskState reported;

  TaskStateReporter(Settings settings, RetryingConnection database) {
    this.settings = settings;
    this.database = database;
  }

  /** Writes only when something has changed, or it is time to. */
  void running(Set<String> tables, List<TaskState.Parked> parked) throws InterruptedException {
    if (!settings.isTask()) {
      return;
    }
    if (!tables.isEmpty()) {
      fed.clear();
      fed.addAll(tables);
    }
    TaskState state = state(run, null, parked);
    if (reported == null
        || !reported.tables().equals(fed)
        || !reported.parked().equals(parked)
        || Math.abs(state.writtenTsMs() - reported.writtenTsMs())
            >= TaskState.INTERVAL.toMillis()) {
      boolean written =
          database.tryOnce(
              session ->
                  session.runInTransaction(
                      () -> new TaskStates(session).write(state, settings.taskCount())));
      reported = written ? state : reported;
    }
  }

  void ended(@Nullable ConnectException failure) {
    if (settings.isTask()) {
      String cause = failure == null ? null : Objects.toString(failure.getMessage());
      database.runAtEnd(session -> new TaskStates(session).end(state(null, cause, List.of()), run));
    }
  }

  private TaskState state(
      @Nullable Long running, @Nullable String failure, List<TaskState.Parked> parked) {
    return new TaskState(
        settings.connectorName(),
        settings.taskId(),
        running,
        System.currentTimeMillis(),
        failure,
        new TreeSet<>(fed),
        parked);
  }
}
