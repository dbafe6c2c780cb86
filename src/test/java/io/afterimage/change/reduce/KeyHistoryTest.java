package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.change.entry.Arrival.LATE;
import static io.afterimage.change.entry.Arrival.NEW;
import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.InMemoryKey;
import io.afterimage.change.Op;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.TestEvent;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** The reduce: from a key's changes to their images and the key's row. */
class KeyHistoryTest {
  private final InMemoryKey key = new InMemoryKey();

  @Property(tries = 2000, seed = "4113")
  void anyBatchingRepetitionAndShuffleGivesTheTrueImagesAndRow(@ForAll long seed) {
    Random random = new Random(seed);
    List<TestEvent> events = new ArrayList<>();
    List<String> truth = new ArrayList<>();
    Map<String, Object> row = null;
    for (long lsn = 1, last = 1L + random.nextInt(12); lsn <= last; lsn++) {
      Op op = row == null ? Op.CREATE : random.nextInt(4) == 0 ? Op.DELETE : Op.UPDATE;
      boolean keepsBody = op == Op.UPDATE && random.nextBoolean();
      Map<String, Object> next =
          op == Op.DELETE ? null : wide(lsn, keepsBody ? row.get("body") : "body " + lsn);
      Map<String, Object> before = random.nextBoolean() ? row : null;
      events.add(
          switch (op) {
            case CREATE -> create(lsn, next);
            case DELETE -> delete(lsn, before).keyed(1);
            default -> update(lsn, before, keepsBody ? wide(lsn, UNCHANGED) : next);
          });
      truth.add(op + " " + stored(row) + " " + stored(next));
      row = next;
    }

    InMemoryKey shuffled = new InMemoryKey("id", "n", "body");
    writeInAnyOrder(shuffled, events, random);

    assertThat(shuffled.entries())
        .map(e -> e.op() + " " + e.before() + " " + e.after())
        .isEqualTo(truth);
    assertThat(shuffled.row()).isEqualTo(stored(row));
  }

  /** These histories also have a snapshot, truncates, and commits that overtake each other. */
  @Property(tries = 200, seed = "4111", shrinking = ShrinkingMode.OFF)
  void anyOrderAndAnyRepetitionGiveTheSameEntriesAndRow(@ForAll long seed) {
    Random random = new Random(seed);
    List<TestEvent> events =
        new RandomSource(seed, 25, false).eventsOfKey(random.nextInt(RandomSource.KEYS));
    InMemoryKey inOrder = new InMemoryKey("id", "n", "body");
    InMemoryKey anyOrder = new InMemoryKey("id", "n", "body");

    inOrder.writeBatch(events.stream().map(inOrder::decode).toList());
    events.stream().filter(TestEvent::isRead).forEach(anyOrder::write);
    writeInAnyOrder(anyOrder, events.stream().filter(event -> !event.isRead()).toList(), random);

    assertThat(anyOrder.entries()).isEqualTo(inOrder.entries());
    assertThat(anyOrder.row()).isEqualTo(inOrder.row());
  }

  @Test
  void lateInsertDoesNotReviveDeletedRow() {
    Change insert = key.decode(create(1, v("a")));

    assertThat(key.writeBatch(List.of(key.decode(delete(2, null).keyed(1)), insert, insert)))
        .containsExactly(NEW, LATE, DUPLICATE);
    assertThat(key.delta().current()).isNull();
  }

  @Test
  void valueThatWasNeverSeenIsNullUntilItsEventComes() {
    key.write(update(2, null, v(UNCHANGED)));
    assertThat(key.entries().get(0).after()).isEqualTo(Row.of(1L, null));
    assertThat(key.entries().get(0).beforeOrigin()).isEqualTo(BeforeImageOrigin.UNKNOWN);

    key.write(create(1, v("a")));
    assertThat(key.entries().get(1).after()).isEqualTo(Row.of(1L, "a"));
    assertThat(key.entries().get(1).beforeOrigin()).isEqualTo(BeforeImageOrigin.RESTORED);
  }

  @Test
  void duplicateChangesNeitherTheLogNorTheRow() {
    key.write(create(10, v("a")), create(10, v("a")));

    assertThat(key.delta().logChanged()).isFalse();
    assertThat(key.delta().rowChanged()).isFalse();
  }

  @Test
  void lateChangeRewritesOnlyTheEntryAfterIt() {
    key.write(create(10, v("a")), update(30, null, v("c")), update(40, null, v("d")));
    key.write(update(20, null, v("b")));

    assertThat(key.delta().added()).map(entry -> entry.source().lsn()).containsExactly(20L);
    assertThat(key.delta().rewritten()).map(entry -> entry.source().lsn()).containsExactly(30L);
    assertThat(key.delta().rowChanged()).isFalse();
  }

  @Test
  void lateValueReachesTheRowThroughUpdatesThatLeftItAlone() {
    key.write(create(10, v("a")), update(30, null, v(UNCHANGED)), update(40, null, v(UNCHANGED)));
    key.write(update(20, null, v("b")));

    assertThat(key.delta().rowChanged()).isTrue();
    assertThat(key.value()).isEqualTo("b");
  }

  /** Each event once or twice, shuffled, in batches of up to five. */
  private static void writeInAnyOrder(InMemoryKey key, List<TestEvent> events, Random random) {
    List<TestEvent> sent = new ArrayList<>();
    events.forEach(event -> sent.addAll(Collections.nCopies(1 + random.nextInt(2), event)));
    Collections.shuffle(sent, random);
    for (int start = 0, end; start < sent.size(); start = end) {
      end = Math.min(sent.size(), start + 1 + random.nextInt(5));
      key.writeBatch(sent.subList(start, end).stream().map(key::decode).toList());
    }
  }

  private static Map<String, Object> wide(long n, Object body) {
    return row("id", 1, "n", n, "body", body);
  }

  private static Row stored(Map<String, Object> row) {
    return row == null ? null : Row.of(row.values().toArray());
  }
}
