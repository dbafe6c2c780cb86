package io.afterimage.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.store.BatchResult;
import io.afterimage.store.staging.StagedBacklog;
import io.afterimage.store.task.Checkpoints;
import io.afterimage.store.task.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.JMException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskMetricsTest {
  private final AtomicLong now = new AtomicLong();
  private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
  private final Beans beans = new Beans("unit");

  @ParameterizedTest
  @ValueSource(strings = {"a,type=task", "*", "?", "say \"hi\"", "back\\", "a\nb", "注文:%s", ""})
  void anyNameIsJustAName(String name) throws JMException {
    try (var bystander = new TaskMetrics("x", 0, clock);
        var metrics = new TaskMetrics(name, 0, clock)) {
      metrics.deadLetter(name);
      bystander.passedOver();

      assertThat(new Beans(name).table(name)).containsEntry("dead_letters_total", 1L);
      assertThat(new Beans("x").task()).containsEntry("passed_over_total", 1L);
    }
    assertThat(new Beans(name).names()).isEmpty();
  }

  @Test
  void aTaskThatStopsLateLeavesItsSuccessorsBeansAlone() throws JMException {
    var old = new TaskMetrics("unit", 0, clock);
    old.retried(List.of("orders", "moved"));
    try (var successor = new TaskMetrics("unit", 0, clock)) {
      successor.deadLetter("orders");
      old.deadLetter("written_by_a_zombie");
      old.close();

      assertThat(beans.names()).hasSize(2);
      assertThat(beans.table("orders"))
          .containsEntry("dead_letters_total", 1L)
          .containsEntry("retries_total", 0L);
    }
  }

  @Test
  void tasksOfOneConnectorKeepTheirOwnBeans() throws JMException {
    try (var first = new TaskMetrics("unit", 0, clock)) {
      try (var second = new TaskMetrics("unit", 1, clock)) {
        first.deadLetter("orders");
        second.retried(List.of("orders"));
      }
      assertThat(beans.table("orders")).containsEntry("retries_total", 0L);
    }
  }

  @Test
  void aWriteThatEndsAfterTheStopRegistersNothing() throws JMException {
    var metrics = new TaskMetrics("unit", 0, clock);
    metrics.close();
    metrics.deadLetter("orders");

    assertThat(beans.names()).isEmpty();
  }

  @Test
  void aTaskIsBlockedFromItsFirstAttemptUntilACommit() throws JMException {
    try (var metrics = new TaskMetrics("unit", 0, clock)) {
      metrics.writing();
      now.set(4000);
      metrics.writing();
      now.set(9000);
      assertThat(beans.task()).containsEntry("blocked_ms", 9000L);

      metrics.committed(
          new BatchResult(Map.of(), 0, null, Checkpoints.OffsetAdvance.NONE), Duration.ZERO);
      assertThat(beans.task()).containsEntry("blocked_ms", 0L).containsEntry("flushes_total", 0L);
    }
  }

  @Test
  void theWaitStartsAgainWhenTheQueueMoves() throws JMException {
    try (var metrics = new TaskMetrics("unit", 0, clock)) {
      waitFor(metrics, "7");
      now.set(5000);
      waitFor(metrics, "7");
      assertThat(beans.task()).containsEntry("waiting_ms", 5000L);

      waitFor(metrics, "8");
      assertThat(beans.task()).containsEntry("waiting_ms", 0L);
    }
  }

  @Test
  void aSourceStallsByTheClockAloneAndItsBeanGoesWithItsHeartbeat() throws JMException {
    try (var metrics = new TaskMetrics("unit", 0, clock)) {
      metrics.heard(List.of(new Heartbeat("unit", "beats", 0, -30, 10_000L, 0)));
      assertThat(beans.source("beats"))
          .containsEntry("stalled", 0L)
          .containsEntry("heartbeat_lag_ms", 30L);

      now.set(61_000);
      assertThat(beans.source("beats"))
          .containsEntry("stalled", 1L)
          .containsEntry("heartbeat_age_ms", 61_000L);

      metrics.heard(List.of());
      assertThat(beans.names()).hasSize(1);
    }
  }

  private static void waitFor(TaskMetrics metrics, String transaction) {
    var waiting = new StagedBacklog(1, List.of(transaction), Map.of());
    metrics.committed(
        new BatchResult(Map.of(), 0, waiting, Checkpoints.OffsetAdvance.NONE), Duration.ZERO);
  }
}
