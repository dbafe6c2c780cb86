package io.afterimage.metrics;

import io.afterimage.store.task.Heartbeat;
import java.time.InstantSource;

/** What one source's heartbeats say. */
final class SourceMetrics {
  final Bean bean = new Bean("What one source's heartbeats say.");
  private volatile Heartbeat last;

  SourceMetrics(Heartbeat first, InstantSource clock) {
    last = first;
    bean.gauge(
        "heartbeat_age_ms",
        "Since the last heartbeat reached the database.",
        () -> clock.millis() - last.writtenTsMs());
    bean.gauge(
        "heartbeat_lag_ms",
        "How long the last heartbeat took from the source connector.",
        () -> last.lagMs());
    bean.gauge(
        "stalled",
        "1 when heartbeats are overdue, else 0.",
        () -> Activity.isStalled(last, clock.millis()) ? 1L : 0L);
  }

  void update(Heartbeat heartbeat) {
    last = heartbeat;
  }
}
