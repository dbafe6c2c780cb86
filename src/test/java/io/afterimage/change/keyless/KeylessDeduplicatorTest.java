package io.afterimage.change.keyless;

import static io.afterimage.testkit.TestEvent.envelope;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.InMemoryKey;
import io.afterimage.change.Position;
import io.afterimage.testkit.TestEvent;
import io.afterimage.types.Row;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Identical records of a table with no key: two rows, or one that was sent twice? */
class KeylessDeduplicatorTest {
  private static final TestEvent INSERT = envelope("c", null, row("v", "x"));
  private static final TestEvent BINLOG = INSERT.mysql(100, 0);

  @Test
  void identicalRecordsThatWereSentTogetherAreTwoRows() {
    assertThat(rowsOf(BINLOG, BINLOG)).isEqualTo(2);
  }

  @Test
  void recordThatIsReadAgainAtItsOffsetAddsNoRow() {
    assertThat(rowsOf(BINLOG.atOffset(7), BINLOG.atOffset(7))).isOne();
  }

  @Test
  void eachRowStandsForOneRecordOfALaterRun() {
    TestEvent first = BINLOG.run("1");
    TestEvent again = BINLOG.run("2");

    assertThat(rowsOf(first, first, again, again)).isEqualTo(2);
    assertThat(rowsOf(first, first, again, again, again)).isEqualTo(3);
  }

  @Test
  void withNoRunIdAPauseShowsTheRestart() {
    assertThat(rowsOf(BINLOG.captured(1000), BINLOG.captured(5999))).isEqualTo(2);
    assertThat(rowsOf(BINLOG.captured(1000), BINLOG.captured(6000))).isOne();
  }

  @Test
  void withNoRunIdAStepBackInTheLogShowsTheRestart() {
    TestEvent next = INSERT.mysql(200, 0);

    assertThat(rowsOf(BINLOG, next, BINLOG, next)).isEqualTo(2);
  }

  @Test
  void postgresSharesAnLsnOnlyAmongTheInsertsOfACopy() {
    TestEvent copied = INSERT.postgres(10, 20);
    TestEvent deleted = envelope("d", row("v", "x"), null).postgres(10, 20);

    assertThat(rowsOf(copied, copied)).isEqualTo(2);
    assertThat(rowsOf(deleted, deleted)).isOne();
  }

  @Test
  void numberedRecordsAreCountedWhetherARestartCountsOnOrBeginsAgain() {
    assertThat(rowsOf(numbered(1, 1), numbered(1, 2), numbered(2, 3))).isEqualTo(3);
    assertThat(rowsOf(numbered(1, 1), numbered(1, 2), numbered(2, 1), numbered(2, 2))).isEqualTo(2);
    assertThat(rowsOf(numbered(1, 5), numbered(2, 1))).isOne();
  }

  private static TestEvent numbered(int run, int number) {
    return INSERT
        .postgres(10, 20)
        .inTransaction("7:20", number)
        .run("run " + run)
        .captured(60_000L * run + number);
  }

  /** How many of these records of one partition, all with one row, are taken for new changes. */
  private static int rowsOf(TestEvent... events) {
    InMemoryKey table = new InMemoryKey("v");
    Map<Position, KeylessDeduplicator> byPosition = new HashMap<>();
    PartitionWatermark watermark = PartitionWatermark.NONE;
    int rows = 0;
    for (TestEvent event : events) {
      Change change = table.decode(event);
      watermark = watermark.after(change, 0);
      KeylessDeduplicator identical =
          byPosition.computeIfAbsent(
              change.identity(), position -> new KeylessDeduplicator(Row.of(position.text())));
      rows += identical.match(change, 0, watermark, table.rules()).isNew() ? 1 : 0;
    }
    return rows;
  }
}
