package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.testkit.SessionOpener;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import io.afterimage.testkit.TestTaskContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.awaitility.Awaitility;

/**
 * Kafka and a worker with one task, in memory and a step at a time. It keeps to the order of calls
 * in Kafka's {@code WorkerSinkTask}; {@code RecoveryIT} shows the same things on a real one.
 */
final class SimulatedWorker implements AutoCloseable {
  final TestTaskContext context;
  int recordsPerPoll = 500;
  long delivered;

  /** As with {@code auto.offset.reset=latest}. */
  boolean resetsToEnd;

  private final TestSink sink;
  private final SessionOpener opener;

  /** A null stands for a record that a transform drops. */
  private final Map<TopicPartition, NavigableMap<Long, SinkRecord>> logs = new LinkedHashMap<>();

  private final Map<TopicPartition, Long> ends = new HashMap<>();
  private final Map<TopicPartition, Long> committed = new HashMap<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> current = new HashMap<>();

  /** Settings are given as {@code name=value}. */
  SimulatedWorker(TestDatabase database, String... settings) {
    this(database, Sessions::open, settings);
  }

  SimulatedWorker(TestDatabase database, SessionOpener opener, String... settings) {
    String[] identity = {"name=worked", Settings.TASK_ID + "=0"};
    this.opener = opener;
    sink = TestSink.start(database, opener, TestSink.concat(identity, settings));
    context = sink.context;
    context.assigned.clear();
  }

  SimulatedWorker produce(TestEvent... events) {
    return produce(List.of(events));
  }

  SimulatedWorker produce(List<TestEvent> events) {
    for (TestEvent event : events) {
      TopicPartition partition = new TopicPartition(event.topic(), event.partition());
      long offset = ends.merge(partition, 1L, Long::sum) - 1;
      logs.computeIfAbsent(partition, id -> new TreeMap<>())
          .put(offset, event.atOffset(offset).toRecord());
    }
    return this;
  }

  /** Adds a record that never reaches the task. */
  SimulatedWorker produceFiltered(TopicPartition partition) {
    logs.get(partition).put(ends.merge(partition, 1L, Long::sum) - 1, null);
    return this;
  }

  /** As Kafka's retention does. */
  void deleteBelow(TopicPartition partition, long offset) {
    logs.get(partition).headMap(offset).clear();
  }

  /** One turn of the worker's loop. Partitions that are not assigned are assigned in it. */
  void poll() {
    if (context.commitRequested) {
      commit();
      context.commitRequested = false;
    }
    seek();
    List<TopicPartition> fresh =
        logs.keySet().stream().filter(id -> !positions.containsKey(id)).toList();
    if (!fresh.isEmpty()) {
      fresh.forEach(id -> moveTo(id, committed.getOrDefault(id, 0L)));
      context.assigned.addAll(fresh);
      sink.pipeline().open(fresh);
      seek();
    }
    List<SinkRecord> records = new ArrayList<>();
    Map<TopicPartition, Long> read = new HashMap<>();
    logs.forEach(
        (id, log) ->
            log.tailMap(positions.get(id)).entrySet().stream()
                .limit(context.paused.contains(id) ? 0 : recordsPerPoll)
                .forEach(
                    entry -> {
                      read.put(id, entry.getKey() + 1);
                      if (entry.getValue() != null) {
                        records.add(entry.getValue());
                      }
                    }));
    delivered += records.size();
    sink.pipeline().put(records);
    read.forEach(this::moveTo);
  }

  private void seek() {
    context.seeks.forEach(
        (id, offset) ->
            moveTo(id, resetsToEnd && offset < logs.get(id).firstKey() ? ends.get(id) : offset));
    context.seeks.clear();
  }

  private void moveTo(TopicPartition partition, long offset) {
    positions.put(partition, offset);
    current.put(partition, new OffsetAndMetadata(offset));
  }

  void commit() {
    sink.pipeline()
        .written(Map.copyOf(current))
        .forEach(
            (id, offset) -> {
              assertThat(offset.offset()).isLessThanOrEqualTo(current.get(id).offset());
              committed.put(id, offset.offset());
            });
  }

  long committed(TopicPartition partition) {
    return committed.getOrDefault(partition, 0L);
  }

  /** As a tool does that knows nothing of the connector. */
  void commitByHand(TopicPartition partition, long offset) {
    committed.put(partition, offset);
  }

  /** Takes all partitions away, until the next poll. The worker remembers which were paused. */
  void revoke() {
    seek();
    commit();
    sink.pipeline().close(List.copyOf(positions.keySet()));
    context.assigned.clear();
    positions.clear();
    current.clear();
  }

  /** What the worker does while it waits for its new partitions. */
  void putNothing() {
    sink.pipeline().put(List.of());
  }

  /** Ends the task with no last commit, does the work, and starts another. */
  void restart(Runnable meanwhile) {
    close();
    context.assigned.clear();
    positions.clear();
    current.clear();
    context.seeks.clear();
    context.paused.clear();
    meanwhile.run();
    sink.startTask(opener);
  }

  void pollUntil(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              poll();
              return condition.call();
            });
  }

  /** Polls until every record's offset is committed. */
  SimulatedWorker drain() {
    pollUntil(
        () -> {
          commit();
          return committed.equals(ends);
        });
    return this;
  }

  Summary summary() {
    return sink.pipeline().summary();
  }

  Cli status(String flags) {
    return Cli.on(sink.db.url(), ("status " + flags).strip());
  }

  @Override
  public void close() {
    sink.close();
  }
}
