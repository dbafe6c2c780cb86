package io.afterimage.change.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoints;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The reduce, with no database: a list stands for the key's stored log. */
class KeyHistoryTest {
  private static final Row KEY = Row.of(1L);
  private static final SourceStream ORIGIN = new SourceStream("log", "t", false);
  private static final RowSchema SHAPE =
      new RowSchema(
          List.of(
              new Column("id", Type.of(Kind.INT64), false, null),
              new Column("n", Type.of(Kind.INT64), true, null),
              new Column("body", Type.of(Kind.TEXT), true, null)),
          List.of("id"),
          false);
  private static final TableRules RULES =
      new TableRules(
          SHAPE.columns(),
          List.of(0),
          KeyHistoryTest::differences,
          List.of(ORIGIN),
          new TruncatePoints(),
          0,
          true,
          true);

  @Property(tries = 2000, seed = "4113")
  void anyBatchingRepetitionAndShuffleGivesTheTrueImagesAndRow(@ForAll long seed) {
    Random random = new Random(seed);
    List<Change> sent = new ArrayList<>();
    List<String> truth = new ArrayList<>();
    Row row = null;
    for (long lsn = 1, last = 1L + random.nextInt(12); lsn <= last; lsn++) {
      Op op = row == null ? Op.CREATE : random.nextInt(4) == 0 ? Op.DELETE : Op.UPDATE;
      boolean keepsBody = op == Op.UPDATE && random.nextBoolean();
      Row next = op == Op.DELETE ? null : row(lsn, keepsBody ? row.get(2) : "body " + lsn);
      Change change =
          change(
              op,
              lsn,
              random.nextBoolean() ? row : null,
              keepsBody ? row(lsn, Missing.UNCHANGED) : next);
      sent.addAll(Collections.nCopies(1 + random.nextInt(2), change));
      truth.add(op + " " + row + " " + next);
      row = next;
    }
    Collections.shuffle(sent, random);

    List<ChangelogEntry> log = List.of();
    for (int start = 0, end; start < sent.size(); start = end) {
      end = Math.min(sent.size(), start + 1 + random.nextInt(5));
      log = write(log, sent.subList(start, end));
    }

    assertThat(log).map(e -> e.op() + " " + e.before() + " " + e.after()).isEqualTo(truth);
    ChangelogEntry current = RULES.reduce(log);
    assertThat(current == null ? null : current.after()).isEqualTo(row);
  }

  @Test
  void lateInsertDoesNotReviveDeletedRow() {
    KeyHistory history = new KeyHistory(KEY, HistoryWindow.EMPTY, RULES);
    Change insert = change(Op.CREATE, 1, null, row(1, "a"));

    assertThat(history.accept(change(Op.DELETE, 2, null, null), 0)).isEqualTo(Arrival.NEW);
    assertThat(history.accept(insert, 0)).isEqualTo(Arrival.LATE);
    assertThat(history.accept(insert, 0)).isEqualTo(Arrival.DUPLICATE);
    assertThat(history.resolve(null).current()).isNull();
  }

  @Test
  void valueThatWasNeverSeenIsNullUntilItsEventComes() {
    List<ChangelogEntry> log =
        write(List.of(), List.of(change(Op.UPDATE, 2, null, row(2, Missing.UNCHANGED))));
    assertThat(log.get(0).after()).isEqualTo(row(2, null));
    assertThat(log.get(0).beforeOrigin()).isEqualTo(BeforeImageOrigin.UNKNOWN);

    log = write(log, List.of(change(Op.CREATE, 1, null, row(1, "a"))));
    assertThat(log.get(1).after()).isEqualTo(row(2, "a"));
    assertThat(log.get(1).beforeOrigin()).isEqualTo(BeforeImageOrigin.RESTORED);
  }

  private static List<ChangelogEntry> write(List<ChangelogEntry> log, List<Change> batch) {
    KeyHistory history = new KeyHistory(KEY, new HistoryWindow(null, log, null), RULES);
    batch.forEach(change -> history.accept(change, 0));
    return history.resolve(null).entries();
  }

  private static List<Integer> differences(Row one, Row other) {
    return Stream.of(1, 2).filter(i -> !Objects.equals(one.get(i), other.get(i))).toList();
  }

  private static Row row(long n, Object body) {
    return Row.of(1L, n, body);
  }

  private static Change change(Op op, long lsn, Row before, Row after) {
    return new Change(
        "t",
        SHAPE,
        op,
        KEY,
        before,
        after,
        ORIGIN,
        SourcePosition.ofLsn(lsn, null),
        new SourceMetadata(lsn, lsn, lsn, null),
        Set.of(),
        null,
        new KafkaCoordinates("t", 0, lsn, null, 0));
  }
}
