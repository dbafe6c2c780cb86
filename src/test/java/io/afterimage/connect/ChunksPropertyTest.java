package io.afterimage.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.RandomSource.Plot;
import io.afterimage.testkit.Seeds;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Whatever comes in whatever order, working in chunks and excerpts changes no result. */
@ExtendWith(Seeds.class)
class ChunksPropertyTest {
  private static final int SEEDS = Seeds.count(8);
  private static final int FIRST_SEED = Seeds.or(0);
  private static final List<String> SETTINGS =
      List.of(
          "snapshot.sweep=true",
          "snapshot.sweep=false",
          "delete.enabled=false",
          "changelog.enabled=false");

  @Test
  void aTinyBudgetGivesTheSameTablesAsALargeOne() throws SQLException {
    List<String> failures = new ArrayList<>();
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      Plot plot = Plot.drawn(random);
      List<SinkRecord> records = disordered(new RandomSource(seed, 80, plot), random);
      int size = 1 + random.nextInt(30);
      String other = SETTINGS.get(random.nextInt(SETTINGS.size()));
      List<String> whole = write(records, size, other, 1 << 24);
      List<String> chunked = write(records, size, other, 1 + random.nextInt(1 << (9 + seed % 8)));
      if (!chunked.equals(whole)) {
        failures.add(
            "seed %d, %s: %s instead of %s"
                .formatted(seed, plot, firstOnlyIn(chunked, whole), firstOnlyIn(whole, chunked)));
      }
    }
    assertThat(failures).isEmpty();
  }

  /** Some records come late, some twice, and some of those from another partition. */
  private static List<SinkRecord> disordered(RandomSource source, Random random) {
    Map<Integer, Long> offsets = new HashMap<>();
    List<SinkRecord> records = new ArrayList<>();
    List<SinkRecord> late = new ArrayList<>();
    boolean grows = random.nextBoolean();
    for (TestEvent event : source.events) {
      if (event.topic().equals("t")) {
        int dice = random.nextInt(16);
        TestEvent sent = grows && dice == 0 ? event.onPartition(RandomSource.PARTITIONS) : event;
        SinkRecord record =
            sent.atOffset(offsets.merge(sent.partition(), 1L, Long::sum)).toRecord();
        (dice < 2 ? late : records).add(record);
        if (dice == 2) {
          late.add(record);
        }
      }
    }
    Collections.shuffle(late, random);
    records.addAll(late);
    return records;
  }

  private static List<String> write(List<SinkRecord> records, int size, String other, int bytes)
      throws SQLException {
    try (TestDatabase db = Engine.SQLITE.create();
        TestStore store =
            new TestStore(db, other, "position.restart=warn", "batch.max.bytes=" + bytes)) {
      for (int from = 0; from < records.size(); from += size) {
        store.writeRecords(records.subList(from, Math.min(records.size(), from + size)));
      }
      List<String> all = new ArrayList<>(db.lines("SELECT * FROM t ORDER BY id"));
      if (!other.startsWith("changelog")) {
        all.addAll(db.lines("SELECT * FROM t_changelog c ORDER BY id, c.position"));
      }
      all.addAll(
          db.lines(
              "SELECT subject, reason, since, position FROM afterimage_suspects ORDER BY 1, 2"));
      return all;
    }
  }

  private static List<String> firstOnlyIn(List<String> one, List<String> other) {
    return one.stream().filter(line -> !other.contains(line)).limit(3).toList();
  }
}
