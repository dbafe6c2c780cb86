package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.awaitility.Awaitility;

/**
 * Kafka and a worker with one task, in memory and a step at a time. It keeps to the order of calls
 * in Kafka's {@code WorkerSinkTask}; {@code RecoveryIT} shows the same things on a real one.
 */
final class SimulatedWorker implements AutoCloseable {
  final List<SinkRecord> deadLetters = new CopyOnWriteArrayList<>();
  final Set<Thread> reportedFrom = ConcurrentHashMap.newKeySet();
  final Set<TopicPartition> paused = new HashSet<>();
  int recordsPerPoll = 500;
  long delivered;

  /** As with {@code auto.offset.reset=latest}. */
  boolean resetsToEnd;

  private final TestDatabase database;
  private final RetryingWriter.Opener opener;
  private final Map<String, String> properties;

  /** A null stands for a record that a transform drops. */
  private final Map<TopicPartition, NavigableMap<Long, SinkRecord>> logs = new LinkedHashMap<>();

  private final Map<TopicPartition, Long> ends = new HashMap<>();
  private final Map<TopicPartition, Long> committed = new HashMap<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> current = new HashMap<>();
  private final Map<TopicPartition, Long> seeks = new HashMap<>();
  private boolean commitRequested;
  private Pipeline pipeline;

  /** Settings are given as {@code name=value}. */
  SimulatedWorker(TestDatabase database, String... settings) {
    this(database, Sessions::open, settings);
  }

  SimulatedWorker(TestDatabase database, RetryingWriter.Opener opener, String... settings) {
    this.database = database;
    this.opener = opener;
    properties = TestSink.properties(database, settings);
    properties.putIfAbsent("name", "worked");
    properties.put(Settings.TASK_ID, "0");
    pipeline = Pipeline.start(new Settings(properties), context(), opener);
  }

  SimulatedWorker produce(TestEvent... envelopes) {
    return produce(List.of(envelopes));
  }

  SimulatedWorker produce(List<TestEvent> envelopes) {
    for (TestEvent envelope : envelopes) {
      TopicPartition partition = new TopicPartition(envelope.topic(), envelope.partition());
      long offset = ends.merge(partition, 1L, Long::sum) - 1;
      logs.computeIfAbsent(partition, id -> new TreeMap<>()).put(offset, envelope.toRecord(offset));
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
    if (commitRequested) {
      commit();
      commitRequested = false;
    }
    seek();
    List<TopicPartition> fresh =
        logs.keySet().stream().filter(id -> !positions.containsKey(id)).toList();
    if (!fresh.isEmpty()) {
      fresh.forEach(id -> moveTo(id, committed.getOrDefault(id, 0L)));
      pipeline.open(fresh);
      seek();
    }
    List<SinkRecord> records = new ArrayList<>();
    Map<TopicPartition, Long> read = new HashMap<>();
    logs.forEach(
        (id, log) ->
            log.tailMap(positions.get(id)).entrySet().stream()
                .limit(paused.contains(id) ? 0 : recordsPerPoll)
                .forEach(
                    entry -> {
                      read.put(id, entry.getKey() + 1);
                      if (entry.getValue() != null) {
                        records.add(entry.getValue());
                      }
                    }));
    delivered += records.size();
    pipeline.put(records);
    read.forEach(this::moveTo);
  }

  private void seek() {
    seeks.forEach(
        (id, offset) ->
            moveTo(id, resetsToEnd && offset < logs.get(id).firstKey() ? ends.get(id) : offset));
    seeks.clear();
  }

  private void moveTo(TopicPartition partition, long offset) {
    positions.put(partition, offset);
    current.put(partition, new OffsetAndMetadata(offset));
  }

  void commit() {
    pipeline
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
    pipeline.close(List.copyOf(positions.keySet()));
    positions.clear();
    current.clear();
  }

  /** What the worker does while it waits for its new partitions. */
  void putNothing() {
    pipeline.put(List.of());
  }

  /** Ends the task with no last commit, does the work, and starts another. */
  void restart(Runnable meanwhile) {
    close();
    positions.clear();
    current.clear();
    seeks.clear();
    paused.clear();
    meanwhile.run();
    pipeline = Pipeline.start(new Settings(properties), context(), opener);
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
    return pipeline.summary();
  }

  Cli status(String flags) {
    return Cli.on(database.url(), ("status " + flags).strip());
  }

  @SuppressWarnings("unchecked")
  private SinkTaskContext context() {
    ErrantRecordReporter reporter =
        (record, error) -> {
          reportedFrom.add(Thread.currentThread());
          deadLetters.add(record);
          return CompletableFuture.completedFuture(null);
        };
    return (SinkTaskContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (proxy, method, arguments) -> {
              switch (method.getName()) {
                case "errantRecordReporter" -> {
                  return reporter;
                }
                case "assignment" -> {
                  return Set.copyOf(positions.keySet());
                }
                case "pause" -> paused.addAll(assigned(arguments[0]));
                case "resume" -> assigned(arguments[0]).forEach(paused::remove);
                case "offset" -> seeks.putAll((Map<TopicPartition, Long>) arguments[0]);
                case "requestCommit" -> commitRequested = true;
                default -> {}
              }
              return null;
            });
  }

  private List<TopicPartition> assigned(Object partitions) {
    List<TopicPartition> named = List.of((TopicPartition[]) partitions);
    assertThat(named).isSubsetOf(positions.keySet());
    return named;
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
