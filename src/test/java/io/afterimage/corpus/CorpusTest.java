package io.afterimage.corpus;

import static io.afterimage.corpus.Replicas.assertHolds;
import static io.afterimage.corpus.Replicas.everything;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestSink;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class CorpusTest {
  private static final Pattern OFFSET = Pattern.compile("\"offset\":(\\d+)");

  static Stream<Arguments> everyCaptureOnEveryDatabase() {
    return Stream.of(Engine.values())
        .flatMap(engine -> Corpus.all().stream().map(capture -> Arguments.of(engine, capture)));
  }

  @ParameterizedTest
  @MethodSource("everyCaptureOnEveryDatabase")
  void replayGivesTheSourcesRowsAndASecondChangesNothing(Engine engine, Corpus capture)
      throws SQLException {
    try (TestSink sink = Replicas.sink(engine, capture)) {
      sink.replay(capture);
      assertEqualsSource(sink, capture);
      Map<String, List<String>> first = everything(sink.db);

      sink.replay(capture);
      assertThat(everything(sink.db)).isEqualTo(first);
    }
  }

  static Stream<Arguments> hardCaptures() {
    List<Arguments> cases = new ArrayList<>();
    for (Engine engine : List.of(Engine.SQLITE, Engine.POSTGRESQL)) {
      List<String> names =
          new ArrayList<>(
              List.of(
                  "pg-default-identity",
                  "pg-truncate",
                  "pg-resnapshot",
                  "mysql-basic",
                  "mariadb-basic"));
      if (engine == Engine.SQLITE) {
        names.addAll(
            List.of(
                "mongo-basic",
                "mongo-images",
                "pg-commit-order",
                "pg-snapshot-race",
                "pg-blocking-snapshot",
                "pg-incremental-snapshot",
                "pg-restart-replay",
                "pg-schema-change",
                "pg-unwrapped"));
      }
      for (String name : names) {
        for (int batchSize : List.of(1, 7, 5000)) {
          cases.add(Arguments.of(engine, Corpus.of(name), batchSize, true));
          cases.add(Arguments.of(engine, Corpus.of(name), batchSize, false));
        }
      }
    }
    return cases.stream();
  }

  @ParameterizedTest(name = "{0} {1} in batches of {2}, changelog {3}")
  @MethodSource("hardCaptures")
  void anyInterleavingAndRedeliveryGivesTheSourcesRows(
      Engine engine, Corpus capture, int batchSize, boolean changelog) throws SQLException {
    Random random = new Random(Objects.hash(engine.name(), capture.name(), batchSize, changelog));
    List<String> lines = new ArrayList<>(interleave(capture.eventLines(), random));
    int from = random.nextInt(lines.size());
    for (String line :
        List.copyOf(lines.subList(from, from + 1 + random.nextInt(lines.size() - from)))) {
      if (!Meaning.parse(line).get("topic").asText().endsWith("visits")) {
        lines.add(
            OFFSET
                .matcher(line)
                .replaceFirst(at -> "\"offset\":" + (1000 + Long.parseLong(at.group(1)))));
      }
    }
    try (TestSink sink =
        Replicas.sink(
            engine, capture, "batch.size=" + batchSize, "changelog.enabled=" + changelog)) {
      sink.tryReplayLines(lines).success();

      assertEqualsSource(sink, capture);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void highestPositionOfEachKeyIsTheState(Engine engine) {
    Corpus capture = Corpus.of("pg-basic");
    try (TestSink sink = Replicas.sink(engine, capture, "collection.name.format=${source.table}")) {
      sink.replay(capture);

      String query =
          """
          SELECT customer_id, after_email FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY lsn DESC) AS rn FROM customers_changelog
          ) t WHERE rn = 1 AND op <> 'd'""";
      List<String> state = sink.db.lines("SELECT customer_id, email FROM customers");
      assertThat(state).hasSize(4);
      assertThat(sink.db.lines(query)).hasSameElementsAs(state);
      assertThat(sink.db.lines(query.replace("lsn", "position"))).hasSameElementsAs(state);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void balancesSumTo4000AtEveryMomentOfAnyInterleaving(Engine engine) throws SQLException {
    Corpus capture = Corpus.of("pg-transactions");
    List<String> all = capture.eventLines();
    List<String> stream = interleave(all.subList(4, all.size()), new Random(engine.ordinal()));
    try (TestSink sink = Replicas.sink(engine, capture, "transactions.atomic=true")) {
      sink.tryReplayLines(all.subList(0, 4)).success();
      Set<List<String>> seen = new HashSet<>();
      int step = engine == Engine.SQLITE ? 3 : 30;
      for (int start = 0; start < stream.size(); start += step) {
        sink.tryReplayLines(stream.subList(start, Math.min(stream.size(), start + step))).success();
        List<String> balances =
            sink.db.lines("SELECT balance FROM shop_public_accounts ORDER BY id");
        assertThat(balances.stream().mapToLong(Long::parseLong).sum()).isEqualTo(4000);
        seen.add(balances);
      }

      assertThat(seen).hasSizeGreaterThan(2);
      assertEqualsSource(sink, capture);
    }
  }

  private static void assertEqualsSource(TestSink sink, Corpus capture) throws SQLException {
    sink.out(0, "verify");
    for (String table : capture.tables()) {
      assertHolds(
          sink.db,
          table,
          capture.expectedRows(table).stream()
              .map(row -> asSent(capture, table, (ObjectNode) row))
              .map(row -> asStored(sink.db.engine(), row))
              .toList());
    }
  }

  /** Puts right what the source misprints, and what Debezium itself changes before we see it. */
  private static ObjectNode asSent(Corpus capture, String table, ObjectNode row) {
    if (capture.name().startsWith("mongo-")) {
      return ExtendedJson.asRow(row);
    }
    if (table.equals("odd")) {
      row.put("clock_tz", "08:00Z").put("bits", 0b1010000011).put("cash", "12.34");
    }
    // MySQL's JSON functions print a TIME modulo 64 hours.
    if (row.path("clock").asText().equals("-06:59:59.000000")) {
      row.put("clock", "-838:59:59");
    }
    if (capture.name().equals("pg-types-other-modes")
        && row.path("clock").asText().equals("24:00:00")) {
      row.put("clock", "00:00:00");
    }
    return row;
  }

  /** Puts the documented substitutes in place of what is beyond MySQL and MariaDB. */
  private static JsonNode asStored(Engine engine, ObjectNode row) {
    if ((engine == Engine.MYSQL || engine == Engine.MARIADB)
        && row.path("f4").asText().equals("NaN")) {
      row.putNull("f4")
          .putNull("f8")
          .put("stamp", "9999-12-31T23:59:59.999999")
          .put("instant", "0001-01-01T00:00:00Z");
    }
    return row;
  }

  /** A random order that keeps the order within each partition. */
  private static List<String> interleave(List<String> lines, Random random) {
    Map<String, Deque<String>> partitions = new LinkedHashMap<>();
    for (String line : lines) {
      JsonNode record = Meaning.parse(line);
      partitions
          .computeIfAbsent(
              record.get("topic") + "/" + record.get("partition"), name -> new ArrayDeque<>())
          .add(line);
    }
    List<Deque<String>> open = new ArrayList<>(partitions.values());
    List<String> mixed = new ArrayList<>();
    while (!open.isEmpty()) {
      mixed.add(open.get(random.nextInt(open.size())).remove());
      open.removeIf(Deque::isEmpty);
    }
    return mixed;
  }
}
