package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.InMemoryKey;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.RandomSource.Plot;
import io.afterimage.testkit.TestEvent;
import io.afterimage.util.Chunks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** A history that is too long to hold is worked on through a few of its entries. */
class HistoryExcerptTest {
  @Test
  void lateChangeNeedsItsNeighboursAndLittleElse() {
    InMemoryKey key = new InMemoryKey();
    key.writeBatch(
        LongStream.rangeClosed(1, 1000)
            .mapToObj(i -> key.decode(update(10 * i, null, v("v" + i))))
            .toList());

    List<ChangelogEntry> excerpt = excerpt(key, List.of(key.decode(update(5005, null, v("late")))));

    assertThat(excerpt)
        .map(entry -> entry.source().lsn())
        .contains(5000L, 5010L, 10_000L)
        .hasSizeLessThan(12);
  }

  @Property(tries = 150, seed = "4127", shrinking = ShrinkingMode.OFF)
  void excerptPlacesChangesAsTheWholeHistoryWould(@ForAll long seed) {
    Random random = new Random(seed);
    Plot plot = Plot.drawn(random).withoutWidening();
    InMemoryKey key = new InMemoryKey("id", "n", "body");
    List<Change> early = new ArrayList<>();
    List<Change> late = new ArrayList<>();
    for (TestEvent event :
        new RandomSource(seed, 80, plot).eventsOfKey(random.nextInt(RandomSource.KEYS))) {
      Change change = key.decode(event);
      int dice = change.op() == Op.TRUNCATE ? 9 : random.nextInt(10);
      (dice == 0 ? late : early).add(change);
      if (dice == 1) {
        late.add(change);
      }
    }
    Collections.shuffle(late, random);
    key.writeBatch(early);

    for (List<Change> batch : Chunks.ofSize(late, 2)) {
      KeyHistory part =
          new KeyHistory(
              InMemoryKey.KEY, new HistoryWindow(null, excerpt(key, batch), null), key.rules());
      List<Arrival> arrivals = batch.stream().map(change -> key.accept(part, change)).toList();
      HistoryWindow whole = new HistoryWindow(null, key.entries(), null);
      List<ChangelogEntry> edited =
          KeyHistory.ofStretch(InMemoryKey.KEY, whole, true, part.edits(), key.rules())
              .resolve(new KeyUpdates(List.of()))
              .entries();

      assertThat(arrivals).as("%s", plot).isEqualTo(key.writeBatch(batch));
      assertThat(edited).as("%s", plot).isEqualTo(key.entries());
    }
  }

  private static List<ChangelogEntry> excerpt(InMemoryKey key, List<Change> changes) {
    HistoryExcerpt excerpt = new HistoryExcerpt(changes, null);
    key.entries().forEach(excerpt::offer);
    List<Position> picked = excerpt.positions();
    return key.entries().stream().filter(entry -> picked.contains(entry.position())).toList();
  }
}
