package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Time travel, pruning and rebuilding beside a task that writes. */
class UpkeepTest {
  private static final String T = "SELECT id, n, body FROM t ORDER BY id";
  private static final String BAG = "SELECT page, ms FROM bag ORDER BY page, ms";

  @Property(tries = 6, seed = "5101", shrinking = ShrinkingMode.OFF)
  void asOfGivesWhatTheTablesHeldThenAlsoAfterPruning(@ForAll long seed) {
    RandomSource source = new RandomSource(seed, 25, false);
    try (TestDatabase db = Engine.SQLITE.create();
        TestSink sink = TestSink.start(db)) {
      List<List<String>> rows = new ArrayList<>();
      List<List<String>> bags = new ArrayList<>();
      boolean hasBag = false;
      for (TestEvent event : source.events) {
        sink.write(event);
        hasBag = hasBag || !db.rows("SELECT 1 FROM sqlite_master WHERE name = 'bag'").isEmpty();
        rows.add(db.lines(T));
        bags.add(hasBag ? db.lines(BAG) : List.of());
      }
      Random random = new Random(seed);
      for (int from : List.of(0, random.nextInt(rows.size()))) {
        sink.out(0, "prune", "--before", timeOf(from));
        for (int i = from; i < rows.size(); i += 1 + random.nextInt(8)) {
          assertThat(asOf(sink, "t", i, "id", "n", "body")).as("event " + i).isEqualTo(rows.get(i));
          if (hasBag) {
            assertThat(asOf(sink, "bag", i, "page", "ms")).as("event " + i).isEqualTo(bags.get(i));
          }
        }
      }
    }
  }

  @Property(tries = 12, seed = "5113", shrinking = ShrinkingMode.OFF)
  void pruningAtAnyPointAndRewindingLeavesTheSourcesRows(@ForAll long seed) {
    RandomSource source = new RandomSource(seed, 30, true);
    Random random = new Random(seed);
    try (TestDatabase db = Engine.SQLITE.create();
        TestSink sink = TestSink.start(db)) {
      List<SinkRecord> records = sink.records(source.events.toArray(TestEvent[]::new));
      for (int end = 0; end < records.size(); ) {
        int start = random.nextBoolean() ? end : random.nextInt(end + 1);
        end = Math.min(records.size(), end + 1 + random.nextInt(30));
        sink.write(records.subList(start, end));
        sink.out(0, "prune", "--before", timeOf(random.nextInt(end + 10)));
        sink.out(0, "verify");
      }
      assertThat(db.lines(T)).isEqualTo(source.rows());

      db.execute("DELETE FROM t");
      sink.out(0, "rebuild");
      assertThat(db.lines(T)).isEqualTo(source.rows());
      if (source.bagChanges() > 0) {
        assertThat(db.lines(BAG)).isEqualTo(source.bag());
      }
    }
  }

  @Property(tries = 15, seed = "5129", shrinking = ShrinkingMode.OFF)
  void verifyFindsNoDamageHoweverFarPartitionsRunApart(@ForAll long seed) {
    RandomSource source = new RandomSource(seed, 30, true);
    try (TestDatabase db = Engine.SQLITE.create();
        TestSink sink = TestSink.start(db)) {
      Map<String, List<SinkRecord>> partitions =
          sink.records(source.events.toArray(TestEvent[]::new)).stream()
              .collect(Collectors.groupingBy(record -> record.topic() + record.kafkaPartition()));
      List<List<SinkRecord>> order = new ArrayList<>(partitions.values());
      Collections.shuffle(order, new Random(seed));
      for (List<SinkRecord> partition : order) {
        sink.write(partition);
        // Until the other partitions have come, a table is rightly suspect.
        String checks = sink.run("verify").out();
        assertThat(checks.lines().filter(line -> line.matches("\\w+ +(state|chain) .*")))
            .allMatch(line -> line.contains(" ok"));
      }
      assertThat(sink.out(0, "verify")).contains("No differences");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void rebuildMendsAndVerifyStaysCleanWhileATaskWrites(Engine engine) {
    String query = "SELECT n % 3 AS g, count(*) AS c FROM t GROUP BY n % 3";
    try (TestDatabase db = engine.create();
        TestSink sink = TestSink.start(db, "views=groups_of_t", "views.groups_of_t.sql=" + query)) {
      sink.write(
          IntStream.range(0, 1500)
              .mapToObj(id -> create(id + 1, row("id", id, "n", 0)))
              .toArray(TestEvent[]::new));
      db.execute("UPDATE t SET n = 1 WHERE id >= 20", "DELETE FROM t WHERE id > 1400");
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Integer> rounds =
          CompletableFuture.supplyAsync(
              () -> {
                int round = 0;
                do {
                  sink.write(round(++round));
                } while (!done.get());
                return round;
              });
      try {
        sink.out(0, "rebuild");
        sink.out(0, "prune", "--older-than=P1D");
        sink.out(0, "verify");
      } finally {
        done.set(true);
      }

      assertThat(db.lines("SELECT COUNT(*) FROM t WHERE id < 20 AND n = " + rounds.join()))
          .containsExactly("20");
      assertThat(db.lines("SELECT COUNT(*) FROM t WHERE n = 0")).containsExactly("1480");
      assertThat(db.lines("SELECT g, c FROM groups_of_t")).hasSameElementsAs(db.lines(query));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aTaskPrunesByItsRetention(Engine engine) {
    TestEvent[] events = {
      create(1, row("id", 1, "n", 0)),
      update(2, row("id", 1, "n", 0), row("id", 1, "n", 1)),
      create(3, row("id", 2, "n", 0)),
      delete(4, row("id", 2, "n", 0)),
      update(5, row("id", 1, "n", 1), row("id", 1, "n", 2)).at(System.currentTimeMillis())
    };
    try (TestDatabase db = engine.create();
        TestSink sink = TestSink.start(db, "changelog.retention=P1D")) {
      sink.write(events).write(events);

      assertThat(db.lines("SELECT lsn FROM t_changelog ORDER BY lsn"))
          .containsExactly("2", "4", "5");
      assertThat(db.lines("SELECT id, n FROM t")).containsExactly("1|2");
    }
  }

  private static TestEvent[] round(int n) {
    return IntStream.range(0, 20)
        .mapToObj(
            id -> update(2000 + 20L * n + id, row("id", id, "n", n - 1), row("id", id, "n", n)))
        .toArray(TestEvent[]::new);
  }

  /** At or after the source's event of that number, and before the next. */
  private static String timeOf(int event) {
    return Instant.ofEpochMilli(1_000_000 + 10L * event).toString();
  }

  private static List<String> asOf(TestSink sink, String table, int event, String... columns) {
    return sink.json(0, "as-of", "--table", table, "--time", timeOf(event)).stream()
        .map(row -> Stream.of(columns).map(name -> row.get(name).asText()).toList())
        .map(values -> String.join("|", values))
        .sorted()
        .toList();
  }
}
