package io.afterimage.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What a task sees of its worker. It notes what the task asks for, and acts on none of it. */
public final class TestTaskContext implements SinkTaskContext {
  public final Set<TopicPartition> assigned = new HashSet<>();
  public final Set<TopicPartition> paused = new HashSet<>();
  public final Map<TopicPartition, Long> seeks = new HashMap<>();
  public final List<SinkRecord> deadLetters = new CopyOnWriteArrayList<>();
  public final Set<Thread> reportedFrom = ConcurrentHashMap.newKeySet();
  public boolean commitRequested;

  @Override
  public Set<TopicPartition> assignment() {
    return Set.copyOf(assigned);
  }

  @Override
  public void pause(TopicPartition... partitions) {
    paused.addAll(requireAssigned(partitions));
  }

  @Override
  public void resume(TopicPartition... partitions) {
    requireAssigned(partitions).forEach(paused::remove);
  }

  /** A real worker throws for a partition that the task does not have. */
  private List<TopicPartition> requireAssigned(TopicPartition... partitions) {
    assertThat(List.of(partitions)).isSubsetOf(assigned);
    return List.of(partitions);
  }

  @Override
  public void offset(Map<TopicPartition, Long> offsets) {
    seeks.putAll(offsets);
  }

  @Override
  public void offset(TopicPartition partition, long offset) {
    seeks.put(partition, offset);
  }

  @Override
  public void requestCommit() {
    commitRequested = true;
  }

  @Override
  public ErrantRecordReporter errantRecordReporter() {
    return (record, error) -> {
      reportedFrom.add(Thread.currentThread());
      deadLetters.add(record);
      return CompletableFuture.completedFuture(null);
    };
  }

  @Override
  public void timeout(long milliseconds) {}

  @Override
  public Map<String, String> configs() {
    throw new UnsupportedOperationException();
  }

  @Override
  public PluginMetrics pluginMetrics() {
    throw new UnsupportedOperationException();
  }
}
