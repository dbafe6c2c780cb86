package io.afterimage.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.demo.ConnectClient;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A connector on a worker, deleted on close. */
record Connector(ConnectClient client, String name) implements AutoCloseable {
  static Connector start(String name, Map<String, String> config) {
    return start(WorkerProcess.shared(), name, config);
  }

  static Connector start(WorkerProcess worker, String name, Map<String, String> config) {
    worker.client().put(name, config);
    return new Connector(worker.client(), name);
  }

  /** Waits long enough for a crowded machine. A table may not exist yet, so errors are retried. */
  static ConditionFactory patiently() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptionsInstanceOf(IllegalStateException.class);
  }

  /** Like {@link #patiently()}, but gives up as soon as this connector fails. */
  ConditionFactory await() {
    return patiently().failFast(() -> assertThat(client.failure(name)).isEmpty());
  }

  void awaitRows(TestDatabase database, String sql, List<String> expected) {
    await()
        .untilAsserted(
            () ->
                assertThat(database.lines(sql))
                    .as("%s on %s", sql, database)
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  /** Waits for the connector or a task to fail, and returns the trace. */
  String awaitFailure() {
    return patiently().until(() -> client.failure(name), Optional::isPresent).orElseThrow();
  }

  @Override
  public void close() {
    client.call("DELETE", "/connectors/" + name, null);
  }
}
