package io.afterimage.cases;

import static io.afterimage.cases.OneColumn.change;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Seeds;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table with no key against a plain multiset. */
@ExtendWith(Seeds.class)
class KeylessPropertyTest {
  static IntStream seeds() {
    // These reach a truncate point behind set-aside reads, updates across a widening, and a resent
    // truncate.
    return IntStream.concat(
        IntStream.range(0, Seeds.count(25)).map(i -> Seeds.or(0) + i),
        IntStream.of(1077, 1874, 1545));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void stateEqualsTheSourceHoweverItsRecordsArrive(int seed) {
    Random random = new Random(31L * seed * seed + seed);
    RandomTable source = new RandomTable(random);
    try (TestSink sink = OneColumn.sink(Engine.SQLITE, "changelog.views=true")) {
      List<TestEvent> arrivals =
          arrivals(sink.append(source.records.toArray(TestEvent[]::new)), random);
      for (int from = 0; from < arrivals.size(); ) {
        int to = Math.min(arrivals.size(), from + 1 + random.nextInt(2 * arrivals.size()));
        sink.set("batch.size=" + List.of(1, 3, 1000).get(random.nextInt(3)));
        sink.replay(arrivals.subList(from, to));
        from = to;
      }

      for (String rows : List.of("t", "t_history WHERE to_position IS NULL")) {
        assertThat(sink.sortedLines("SELECT CAST(v AS INTEGER) FROM " + rows))
            .as(
                "%s after%n%s",
                rows,
                arrivals.stream()
                    .map(KeylessPropertyTest::payload)
                    .collect(Collectors.joining("\n")))
            .isEqualTo(source.rows.stream().map(String::valueOf).sorted().toList());
      }
      sink.run("verify").success();
      assertThat(sink.sortedLines("SELECT reason FROM afterimage_suspects")).isEmpty();
    }
  }

  private static String payload(TestEvent record) {
    return record.with("/value/schema", null).toString();
  }

  /** Interleaves the partitions, and now and then reads one again from an earlier offset. */
  private static List<TestEvent> arrivals(List<TestEvent> records, Random random) {
    List<List<TestEvent>> partitions =
        List.copyOf(records.stream().collect(Collectors.groupingBy(TestEvent::partition)).values());
    int[] next = new int[partitions.size()];
    List<TestEvent> arrivals = new ArrayList<>();
    int rewinds = random.nextInt(3);
    while (IntStream.range(0, next.length).anyMatch(p -> next[p] < partitions.get(p).size())) {
      int p = random.nextInt(next.length);
      int end = Math.min(partitions.get(p).size(), next[p] + 1 + random.nextInt(12));
      arrivals.addAll(partitions.get(p).subList(next[p], end));
      next[p] =
          rewinds > 0 && random.nextInt(3) == 0 && rewinds-- > 0 ? random.nextInt(end + 1) : end;
    }
    return arrivals;
  }

  /** PostgreSQL, MySQL with a compressed binlog, or Oracle, behind a Debezium that restarts. */
  private static final class RandomTable {
    final List<TestEvent> records = new ArrayList<>();
    final List<Integer> rows = new ArrayList<>();

    private final Random random;
    private final String kind;
    private final boolean runIds;
    private final int partitions;
    private final List<TestEvent> unconfirmed = new ArrayList<>();
    private boolean wide;
    private boolean committed;
    private int run;
    private long position = 1000;
    private long clock = 1_000_000;

    RandomTable(Random random) {
      this.random = random;
      kind = List.of("postgres", "mysql", "oracle").get(random.nextInt(3));
      runIds = random.nextBoolean();
      partitions = 1 + random.nextInt(3);
      for (int step = 0; step < 12; step++) {
        int dice = step == 0 ? 9 : random.nextInt(14);
        if (dice < 2) {
          restart();
        } else if (dice == 2 && committed) {
          snapshot(false);
        } else if (dice == 3 && (runIds || kind.equals("postgres"))) {
          startAfresh();
        } else if (dice == 4) {
          wide = true;
        } else if (dice == 5) {
          rows.clear();
          position += 100;
          commit(List.of(positioned(change("t", null, null), position - 50, 0, 0)));
        } else {
          transaction();
        }
      }
    }

    private void transaction() {
      position += 100;
      List<TestEvent> changes = new ArrayList<>();
      for (int statement = random.nextInt(3); statement >= 0; statement--) {
        int dice = rows.isEmpty() ? 0 : random.nextInt(4);
        int first = changes.size();
        for (int row = 0, count = 1 + random.nextInt(3); row < count; row++) {
          Integer before = dice < 2 ? null : rows.remove(random.nextInt(rows.size()));
          Integer after = dice == 2 ? null : Integer.valueOf(random.nextInt(3));
          Stream.ofNullable(after).forEach(rows::add);
          String op = before == null ? "c" : after == null ? "d" : "u";
          // Of PostgreSQL's changes only those of a COPY share a number.
          int number = kind.equals("postgres") && before != null ? changes.size() : first;
          changes.add(
              positioned(change(op, value(before), value(after)), position - 50, number, row));
          count = rows.isEmpty() ? 0 : count;
        }
      }
      if (random.nextInt(6) == 0) {
        changes.subList(0, random.nextInt(changes.size() + 1)).forEach(this::send);
        restart();
      }
      commit(changes);
    }

    private void commit(List<TestEvent> changes) {
      changes.forEach(this::send);
      committed = true;
      if (random.nextInt(3) == 0) {
        unconfirmed.clear();
      }
      unconfirmed.addAll(changes);
    }

    /** With no run id and several partitions, only the pause shows a restart. */
    private void restart() {
      run++;
      boolean stepsBack =
          partitions == 1
              && unconfirmed.stream()
                      .map(each -> each.get("/value/payload/source/ts_ms"))
                      .distinct()
                      .count()
                  > 1;
      clock += (runIds || stepsBack) && random.nextBoolean() ? 0 : 60_000;
      unconfirmed.forEach(this::send);
      committed = !unconfirmed.isEmpty();
    }

    /** The source changes while nobody listens, and then a new run takes an initial snapshot. */
    private void startAfresh() {
      rows.removeIf(row -> random.nextBoolean());
      rows.add(random.nextInt(3));
      run++;
      snapshot(true);
    }

    private void snapshot(boolean initial) {
      boolean filtered = !initial && (runIds || kind.equals("postgres"));
      int left = filtered ? random.nextInt(3) : -1;
      List<Integer> read = rows.stream().filter(row -> row != left).toList();
      position += 100;
      for (int i = 0; i < read.size(); i++) {
        String phase = i == read.size() - 1 ? "last" : i == 0 ? "first" : "true";
        TestEvent sent = change("r", null, value(read.get(i))).snapshot(phase);
        send(
            initial && kind.equals("postgres")
                ? typed(sent.postgres(0, position))
                : positioned(sent, position, 0, 0));
      }
      unconfirmed.clear();
    }

    private TestEvent positioned(TestEvent sent, long at, int number, int row) {
      return typed(
          switch (kind) {
            case "postgres" -> sent.postgres(at - 10, at + number).at(at);
            case "mysql" -> sent.mysql(at, row);
            default -> sent.oracle(at).source("ssn", number);
          });
    }

    private TestEvent typed(TestEvent sent) {
      return sent.withSchema("v", wide ? OneColumn.decimal(2) : Map.of("type", "int32"));
    }

    private Object value(Integer number) {
      return number == null || !wide ? number : BigInteger.valueOf(100L * number).toByteArray();
    }

    private void send(TestEvent sent) {
      records.add(
          sent.with("/value/payload/ts_ms", ++clock)
              .run(runIds ? "run " + run : null)
              .onPartition(random.nextInt(partitions)));
    }
  }
}
