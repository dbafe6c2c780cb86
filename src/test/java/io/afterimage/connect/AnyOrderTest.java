package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class AnyOrderTest {
  @Property(tries = 60, seed = "4101", shrinking = ShrinkingMode.OFF)
  void anyBatchingRepetitionAndShuffleGivesTheSameTwoTablesOnSqlite(@ForAll long seed) {
    check(Engine.SQLITE, seed);
  }

  @Property(tries = 10, seed = "4113", shrinking = ShrinkingMode.OFF)
  void anyBatchingRepetitionAndShuffleGivesTheSameTwoTablesOnPostgres(@ForAll long seed) {
    check(Engine.POSTGRESQL, seed);
  }

  private static void check(Engine engine, long seed) {
    RandomSource source = new RandomSource(seed, 25, false);
    Random random = new Random(seed);
    List<TestEvent> shuffled = new ArrayList<>();
    for (TestEvent event : source.streamed()) {
      if (event.topic().equals("t")) {
        shuffled.addAll(Collections.nCopies(1 + random.nextInt(2), event));
      }
    }
    Collections.shuffle(shuffled, random);
    try (TestDatabase inOrder = engine.create();
        TestDatabase anyOrder = engine.create();
        TestSink plain = TestSink.start(inOrder);
        TestSink sink = TestSink.start(anyOrder)) {
      plain.write(source.events.toArray(TestEvent[]::new));
      sink.write(source.snapshot().toArray(TestEvent[]::new));
      for (int start = 0, end; start < shuffled.size(); start = end) {
        end = Math.min(shuffled.size(), start + 1 + random.nextInt(12));
        sink.write(shuffled.subList(start, end).toArray(TestEvent[]::new));
      }

      String everything = "SELECT * FROM t_changelog c ORDER BY id, c.position";
      assertThat(anyOrder.lines("SELECT id, n, body FROM t ORDER BY id")).isEqualTo(source.rows());
      assertThat(Simulation.history(anyOrder)).isEqualTo(source.history());
      assertThat(anyOrder.lines(everything)).isEqualTo(inOrder.lines(everything));
    }
  }
}
