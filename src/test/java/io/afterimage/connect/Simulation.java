package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Row;
import io.afterimage.schema.LogColumn;
import io.afterimage.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Runs a random history through several real pipelines into one real database, while tasks crash at
 * any step of a write, partitions move and rewind, and zombies write what they polled long ago.
 */
final class Simulation {
  /** A deliberate fault, to show that the simulation notices. */
  enum Sabotage {
    NONE,
    /** A key's last change is not looked up. */
    GUARD,
    /** A key's last change is looked up unless it was a delete. */
    REMEMBERED_DELETE,
    /** Offsets are committed whether or not the database has committed. */
    COMMIT_ORDER
  }

  private static final int TASKS = 2;

  private final Random random;
  private final RandomSource source;
  private final TestDatabase database;
  private final boolean changelog;
  private final Sabotage sabotage;
  private final Map<TopicPartition, List<SinkRecord>> topics = new LinkedHashMap<>();
  private final Map<TopicPartition, Integer> committed = new HashMap<>();
  private final Map<TopicPartition, Integer> polled = new HashMap<>();
  private final Map<TopicPartition, Integer> owners = new HashMap<>();
  private final List<List<SinkRecord>> zombies = new ArrayList<>();
  private final Sink[] tasks = new Sink[TASKS];
  private final Set<String> crashedAt;
  private volatile int stepsToCrash = -1;

  /** Notes in {@code crashedAt} each kind of step that a task died at. */
  Simulation(
      long seed,
      TestDatabase database,
      boolean changelog,
      Sabotage sabotage,
      Set<String> crashedAt) {
    this.random = new Random(seed);
    this.source = new RandomSource(seed, 30, true);
    this.database = database;
    this.changelog = changelog;
    this.sabotage = sabotage;
    this.crashedAt = crashedAt;
    for (Envelope event : source.events) {
      TopicPartition partition = new TopicPartition(event.topic(), event.partition());
      List<SinkRecord> log = topics.computeIfAbsent(partition, created -> new ArrayList<>());
      log.add(event.toRecord(log.size()));
      committed.put(partition, 0);
    }
  }

  void run() {
    try {
      Arrays.setAll(tasks, task -> start());
      rebalance();
      for (int turn = 0; !behind().isEmpty(); turn++) {
        disturb(turn < 60);
        if (!behind().isEmpty()) {
          poll(pick(behind()), turn < 200);
        }
      }
      topics.values().forEach(log -> zombies.add(log.subList(0, 1 + random.nextInt(log.size()))));
      zombies.forEach(tasks[0]::write);
    } finally {
      Stream.of(tasks).filter(Objects::nonNull).forEach(Sink::close);
    }
    check();
  }

  private void disturb(boolean mayRewind) {
    int dice = random.nextInt(12);
    if (dice == 0) {
      zombies.add(next(pick(List.copyOf(topics.keySet()))));
      rebalance();
    } else if (dice == 1 && mayRewind) {
      committed.compute(pick(List.copyOf(topics.keySet())), (p, at) -> random.nextInt(at + 1));
      rebalance();
    } else if (dice == 2 && !zombies.isEmpty()) {
      tasks[random.nextInt(TASKS)].write(zombies.remove(random.nextInt(zombies.size())));
    }
  }

  private void poll(TopicPartition first, boolean mayCrash) {
    int task = owners.get(first);
    List<SinkRecord> batch = new ArrayList<>();
    Map<TopicPartition, OffsetAndMetadata> consumed = new HashMap<>();
    for (TopicPartition partition : behind()) {
      if (partition.equals(first) || (owners.get(partition) == task && random.nextBoolean())) {
        List<SinkRecord> records = next(partition);
        batch.addAll(records);
        consumed.put(
            partition,
            new OffsetAndMetadata(polled.merge(partition, records.size(), Integer::sum)));
      }
    }
    stepsToCrash = mayCrash && random.nextInt(3) == 0 ? random.nextInt(45) : -1;
    boolean crashed = false;
    try {
      tasks[task].write(batch);
    } catch (ConnectException e) {
      assertThat(e).hasMessageContaining("crash");
      crashed = true;
    }
    stepsToCrash = -1;
    if (crashed || random.nextInt(3) > 0) {
      (sabotage == Sabotage.COMMIT_ORDER ? consumed : tasks[task].pipeline.written(consumed))
          .forEach((partition, at) -> committed.put(partition, (int) at.offset()));
    }
    if (crashed) {
      tasks[task].close();
      tasks[task] = start();
      rebalance();
    }
  }

  private void check() {
    assertThat(database.lines("SELECT id, n, body FROM t ORDER BY id")).isEqualTo(source.rows());
    if (source.bagChanges() > 0) {
      assertThat(database.lines("SELECT page, ms FROM bag ORDER BY page, ms"))
          .isEqualTo(source.bag());
    }
    if (changelog) {
      assertThat(history(database)).isEqualTo(source.history());
    }
    if (changelog && source.bagChanges() > 0) {
      assertThat(database.rows("SELECT op FROM bag_changelog")).hasSize(source.bagChanges());
    }
  }

  static List<String> history(TestDatabase database) {
    return database.lines(
        "SELECT id, op, before_n, before_body, after_n, after_body FROM t_changelog c"
            + " WHERE op <> 't' ORDER BY id, c.position");
  }

  private Sink start() {
    Tap tap = (method, arguments, call) -> step(method, arguments, call);
    return new Sink(database, tap.opener(), "changelog.enabled=" + changelog).write();
  }

  @SuppressWarnings("unchecked")
  private Object step(String method, Object[] arguments, Tap.Call call) throws Exception {
    if (method.equals("lookup") && arguments[0].toString().contains("afterimage_keys_")) {
      ObjIntConsumer<Row> found = (ObjIntConsumer<Row>) arguments[2];
      arguments[2] =
          (ObjIntConsumer<Row>)
              (mark, i) -> {
                boolean delete = "d".equals(mark.get(LogColumn.OP.ordinal()));
                if (sabotage != (delete ? Sabotage.REMEMBERED_DELETE : Sabotage.GUARD)) {
                  found.accept(mark, i);
                }
              };
    }
    if (!Tap.isStep(method)) {
      return call.proceed();
    }
    crashIfDue("before " + method);
    Object result = call.proceed();
    crashIfDue("after " + method);
    return result;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One writer runs at a time.
  private void crashIfDue(String step) {
    if (stepsToCrash >= 0 && stepsToCrash-- == 0) {
      crashedAt.add(step);
      throw new ConnectException("crash");
    }
  }

  private void rebalance() {
    topics.keySet().forEach(partition -> owners.put(partition, random.nextInt(TASKS)));
    polled.putAll(committed);
  }

  private List<SinkRecord> next(TopicPartition partition) {
    List<SinkRecord> log = topics.get(partition);
    int from = polled.get(partition);
    return log.subList(from, Math.min(log.size(), from + 1 + random.nextInt(8)));
  }

  private List<TopicPartition> behind() {
    return topics.keySet().stream().filter(p -> polled.get(p) < topics.get(p).size()).toList();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
