package io.afterimage.cli.replay;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** What the task sees of a worker during a replay. Files have no offsets to commit. */
final class ReplayContext implements SinkTaskContext {
  private final Map<String, String> settings;
  private final @Nullable ErrantRecordReporter reporter;
  private final Set<TopicPartition> assigned = ConcurrentHashMap.newKeySet();
  private final Set<TopicPartition> paused = ConcurrentHashMap.newKeySet();
  private final Map<TopicPartition, Long> seeks = new HashMap<>();
  private final Map<TopicPartition, Long> resumes = new HashMap<>();
  private final Set<TopicPartition> finished = new HashSet<>();

  ReplayContext(Map<String, String> settings, @Nullable ErrantRecordReporter reporter) {
    this.settings = settings;
    this.reporter = reporter;
  }

  void assign(TopicPartition partition) {
    assigned.add(partition);
  }

  /**
   * Whether the task wants this record. After a seek, it wants none of that partition until the
   * input is read again and comes to that offset.
   */
  boolean wants(TopicPartition partition, long offset) {
    if (resumes.remove(partition, offset)) {
      finished.remove(partition);
    }
    return !seeks.containsKey(partition) && !finished.contains(partition);
  }

  boolean hasSeeks() {
    return !seeks.isEmpty();
  }

  /** Starts another pass over the input, in which only the partitions that were sought are read. */
  void rewind() {
    finished.addAll(assigned);
    resumes.putAll(seeks);
    seeks.clear();
  }

  boolean isPaused() {
    return !paused.isEmpty();
  }

  @Override
  public Map<String, String> configs() {
    return settings;
  }

  @Override
  public Set<TopicPartition> assignment() {
    return Set.copyOf(assigned);
  }

  @Override
  public void pause(TopicPartition... partitions) {
    paused.addAll(List.of(partitions));
  }

  @Override
  public void resume(TopicPartition... partitions) {
    List.of(partitions).forEach(paused::remove);
  }

  @Override
  public @Nullable ErrantRecordReporter errantRecordReporter() {
    return reporter;
  }

  @Override
  public void timeout(long milliseconds) {}

  @Override
  public void requestCommit() {}

  @Override
  public void offset(Map<TopicPartition, Long> offsets) {
    seeks.putAll(offsets);
  }

  @Override
  public void offset(TopicPartition partition, long offset) {
    offset(Map.of(partition, offset));
  }

  @Override
  public PluginMetrics pluginMetrics() {
    throw new UnsupportedOperationException("A replay has no worker's metrics");
  }
}
