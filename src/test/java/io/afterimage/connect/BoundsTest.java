package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.end;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static io.afterimage.testkit.TestSink.concat;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestStore;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Small events that meet large stored rows move no more at a time than batch.max.bytes. The tests
 * in which the database weighs rows run on every database.
 */
class BoundsTest {
  private static final int BYTES = 600_000;
  private static final int ROWS = 40;
  private static final String LARGE = "x".repeat(25_000);
  private static final String LEAN = "changelog.enabled=false";
  private static final String FULL = "changelog.enabled=true";

  private TestDatabase db;
  private TestStore store;
  private final Meter meter = new Meter();

  @AfterEach
  void close() {
    if (db != null) {
      store.close();
      db.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {FULL, LEAN})
  void updatesAndDeletesOfLargeRowsBehindSmallOnes(String history) throws SQLException {
    db = Engine.SQLITE.create();
    open(history);
    store.write(each(i -> create(i, n(-i, 0, "small"))));
    store.write(each(i -> create(100 + i, n(i, 0, LARGE))));

    open(history);
    bounded(
        Stream.concat(
            each(i -> update(200 + i, null, n(-i, 1, UNCHANGED))),
            each(i -> update(300 + i, null, n(i, 1, UNCHANGED)))));
    assertThat(largeRows("n = 1")).isEqualTo(ROWS);

    bounded(each(i -> delete(400 + i, null).keyed(i)));
    assertThat(largeRows("id > 0")).isZero();
    assertSound();
  }

  @Test
  void rowsThatWereWrittenBeforeWeightsWereKept() throws SQLException {
    db = Engine.SQLITE.create();
    open();
    store.write(each(i -> create(i, n(i, 0, LARGE))));
    db.execute("DELETE FROM afterimage_weights");

    open();
    bounded(each(i -> update(100 + i, null, n(i, 1, UNCHANGED))));
    assertThat(largeRows("n = 1")).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void adoptedRowsThatAreUpdatedOrSwept(Engine engine) throws SQLException {
    db = engine.create();
    adopt("");
    open("snapshot.sweep=true");

    bounded(each(i -> update(i, null, n(i, 1, UNCHANGED))));
    assertThat(largeRows("n = 1")).isEqualTo(ROWS);

    bounded(Stream.of(read(100, n(0, 0, "small")).endingSnapshot()));
    assertThat(db.lines("SELECT id FROM t")).containsExactly("0");
    assertSound();
  }

  @Test
  void manyUpdatesOfOneLargeRow() throws SQLException {
    db = Engine.SQLITE.create();
    open();
    store.write(Stream.of(create(0, n(1, 0, LARGE))));

    bounded(each(i -> update(i, null, n(1, i, UNCHANGED))));
    assertThat(largeEntries()).isEqualTo(ROWS + 1);

    bounded(each(i -> update(i, null, n(1, i, UNCHANGED))));
    assertThat(largeEntries()).isEqualTo(ROWS + 1);
    assertSound();
  }

  /** With a large row under another key, the history counts as long from the start. */
  @ParameterizedTest
  @ValueSource(ints = {0, 20_000})
  void lateValueIsCarriedThroughALongHistory(int otherRow) throws SQLException {
    db = Engine.SQLITE.create();
    open();
    store.write(Stream.of(create(1, n(2, 0, "x".repeat(otherRow)))));
    store.write(each(i -> update(10L * i, null, n(1, i, i == 1 ? "small" : UNCHANGED))));

    bounded(Stream.of(update(15, null, n(1, 0, LARGE))));
    assertThat(largeEntries()).isEqualTo(ROWS);
    assertThat(largeRows("n = " + ROWS)).isOne();

    bounded(each(i -> update(10L * i + 7, null, n(1, -i, UNCHANGED))));
    assertThat(largeEntries()).isEqualTo(2 * ROWS);
    assertThat(largeRows("n = " + -ROWS)).isOne();
    assertSound();
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void changeFromAnotherLogAndLateTruncateMeetALongHistory(Engine engine) throws SQLException {
    db = engine.create();
    open();
    store.write(each(i -> update(10L * i, null, n(1, i, i == 1 ? LARGE : UNCHANGED))));

    bounded(Stream.of(update(5, null, n(1, 0, UNCHANGED)).source("name", "west")));
    assertThat(largeRows("n = 0")).isOne();

    bounded(Stream.of(truncate(25)));
    assertThat(largeEntries()).isEqualTo(2);
  }

  @Test
  void lateTruncateTakesBackTheValuesOfManyKeys() throws SQLException {
    db = Engine.SQLITE.create();
    open();
    store.write(each(i -> create(i, n(i, 0, LARGE))));
    store.write(each(i -> update(100 + i, null, n(i, 1, "small"))));

    bounded(Stream.of(truncate(50)));
    assertThat(db.lines("SELECT DISTINCT before_n FROM t_changelog")).containsExactly("null");
    assertSound();
  }

  /** Each row moves to the next key, the highest first, and takes a unique value with it. */
  @ParameterizedTest
  @ValueSource(strings = {FULL, LEAN})
  void keyChangesNeedNoNullAndNoSecondCopyOfAUniqueValue(String history) throws SQLException {
    db = Engine.SQLITE.create();
    adopt(" NOT NULL");
    db.execute("CREATE UNIQUE INDEX t_n ON t (n)");
    open(history, "schema.evolution=none");

    // The new keys come first, as they can from other partitions.
    bounded(
        Stream.concat(
            each(i -> create(i, n(100 + i, -i, UNCHANGED))), each(i -> delete(i, null).keyed(i))));
    assertThat(largeRows("id > 100")).isEqualTo(ROWS);

    bounded(
        each(i -> 141 - i)
            .flatMap(
                id ->
                    Stream.of(
                        delete(1000 - id, null).keyed(id),
                        create(1000 - id, n(id + 1, id, UNCHANGED)))));
    assertThat(largeRows("id > 101")).isEqualTo(ROWS);
    assertSound();
  }

  @Test
  void newKeysWaitForOldRowsThatComeInALaterBatch() throws SQLException {
    db = Engine.SQLITE.create();
    open();
    store.write(each(i -> create(i, n(i, i, LARGE))));

    bounded(each(i -> create(100 + i, n(100 + i, i, UNCHANGED))));
    bounded(each(i -> delete(100 + i, null).keyed(i).header("__debezium.newkey", "{}")));
    assertThat(largeRows("id > 100")).isEqualTo(ROWS);
    assertSound();
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void stagedTransactionOfManySmallChangesAndThenLargeOnes(Engine engine) throws SQLException {
    db = engine.create();
    open("transactions.atomic=true");
    int small = 2000;
    store.write(
        IntStream.rangeClosed(1, small + ROWS)
            .mapToObj(i -> create(i, n(i, 0, i > small ? LARGE : "")).inTransaction(7, i)));

    bounded(Stream.of(end(7, 9000, "t", small + ROWS)));
    assertThat(largeRows("n = 0")).isEqualTo(ROWS);
  }

  private void open(String... settings) throws SQLException {
    if (store != null) {
      store.close();
    }
    store = new TestStore(db, meter.opener(), concat(settings, "batch.max.bytes=" + BYTES));
  }

  private void adopt(String constraint) {
    db.execute(
        Stream.concat(
                Stream.of(
                    "CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT, v TEXT" + constraint + ")"),
                each(i -> "INSERT INTO t VALUES (%d, %d, '%s')".formatted(i, -i, LARGE)))
            .toArray(String[]::new));
  }

  private void bounded(Stream<TestEvent> batch) throws SQLException {
    meter.reset();
    store.write(batch);
    assertThat(meter.mostBytes).as("bytes in one statement").isLessThan(BYTES);
  }

  private int largeRows(String condition) {
    return db.rows("SELECT id FROM t WHERE LENGTH(v) = 25000 AND " + condition).size();
  }

  private int largeEntries() {
    return db.rows("SELECT id FROM t_changelog WHERE LENGTH(after_v) = 25000").size();
  }

  private void assertSound() {
    assertThat(db.lines("SELECT reason FROM afterimage_suspects")).isEmpty();
    Cli.on(db.url(), "verify").success();
  }

  private static <T> Stream<T> each(IntFunction<T> of) {
    return IntStream.rangeClosed(1, ROWS).mapToObj(of);
  }

  private static Map<String, Object> n(int id, int n, String v) {
    return row("id", id, "n", n, "v", v);
  }
}
