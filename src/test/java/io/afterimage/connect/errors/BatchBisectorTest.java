package io.afterimage.connect.errors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.config.Settings;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** The database is a list of offsets here, and rejects each batch that holds a chosen one. */
class BatchBisectorTest implements BatchBisector.Committer {
  private final OffsetTracker offsets = new OffsetTracker();
  private final DeadLetterQueue deadLetters = new DeadLetterQueue(null, offsets);
  private final Settings settings =
      new Settings(Map.of("connection.url", "jdbc:sqlite:unused.db", "topics", "orders"));
  private final BatchBisector bisector =
      new BatchBisector(this, deadLetters, new ParkedTables(settings, offsets));

  private final List<Long> written = new ArrayList<>();
  private Set<Long> invalid = Set.of();
  private Set<Long> orphaned = Set.of();
  private int commits;

  @Test
  void oneBadRecordAmongManyIsFoundInFewCommits() throws InterruptedException {
    invalid = Set.of(700L);

    bisector.write(
        LongStream.range(0, 1024).mapToObj(offset -> record("orders", offset, offset)).toList(),
        100);

    assertThat(written).hasSize(1023).doesNotContain(700L).doesNotHaveDuplicates();
    assertThat(deadLetters.send())
        .extracting(each -> each.coordinates.offset())
        .containsExactly(700L);
    assertThat(commits).as("the batch, and both halves on each of ten levels").isEqualTo(21);
  }

  @Test
  void laterRecordsOfAKeyWaitBehindItsOrphan() throws InterruptedException {
    orphaned = Set.of(1L);
    List<PendingRecord> batch =
        List.of(
            record("orders", 7, 0),
            record("orders", 7, 1),
            record("orders", 8, 2),
            record("orders", 7, 3));

    bisector.write(batch, 100);

    assertThat(written).containsExactly(0L, 2L);
    assertThat(PendingRecord.pending(batch)).containsExactly(batch.get(1), batch.get(3));
    assertThat(deadLetters.send()).isEmpty();
  }

  @Test
  void soundTablesAreWrittenBeforeAnyIsSearched() throws InterruptedException {
    invalid = Set.of(0L);

    bisector.write(
        List.of(record("lines", 1, 0), record("lines", 2, 1), record("orders", 1, 2)), 100);

    assertThat(written).containsExactly(2L, 1L);
  }

  @Test
  void whatCameBeforeAnUnreadableRecordIsWrittenAndNothingAfterIt() {
    PendingRecord unreadable = PendingRecord.unreadable(at(1), "orders", "It is no JSON.");
    invalid = Set.of(1L);

    assertThatThrownBy(
            () ->
                bisector.write(
                    List.of(record("orders", 1, 0), unreadable, record("orders", 2, 2)), 100))
        .isInstanceOf(TableWriteException.class)
        .hasMessage("It is no JSON.");
    assertThat(written).containsExactly(0L);
  }

  @Override
  public void commit(List<PendingRecord> records) throws BatchRejectedException {
    commits++;
    List<Long> batch = records.stream().map(record -> record.coordinates.offset()).toList();
    if (!Collections.disjoint(batch, invalid) || !Collections.disjoint(batch, orphaned)) {
      throw new BatchRejectedException("rejected", Collections.disjoint(batch, invalid));
    }
    written.addAll(batch);
    records.forEach(offsets::finish);
  }

  @Override
  public void checkDatabase() {}

  private static PendingRecord record(String table, long key, long offset) {
    Change change =
        new Change(
            table,
            new RowSchema(List.of(), List.of(), false),
            Op.CREATE,
            Row.of(key),
            null,
            Row.of(key),
            new SourceStream("log", table, false),
            SourcePosition.ofOffset(offset),
            SourceMetadata.NONE,
            Set.of(),
            null,
            at(offset));
    return PendingRecord.of(
        List.of(change), new SinkRecord(table, 0, null, key, null, key, offset));
  }

  private static KafkaCoordinates at(long offset) {
    return new KafkaCoordinates("orders", 0, offset, null, 100);
  }
}
