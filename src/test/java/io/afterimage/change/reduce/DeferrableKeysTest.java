package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.testkit.TestEvent;
import org.junit.jupiter.api.Test;

/** Under a deferrable key, {@code SET id = id + 1} moves a row in before the old one leaves. */
class DeferrableKeysTest {
  private final InMemoryKey key = new InMemoryKey();

  @Test
  void deleteOfTheOlderRowGoesBeforeTheInsertOfTheNewer() {
    key.write(create(10, v("old")), shift(create(20, v("new"))), shift(delete(22, v("old"))));

    assertThat(key.log()).containsExactly("CREATE - old", "DELETE old -", "CREATE - new");
  }

  @Test
  void updateOfTheOlderRowLeavesTheNewerAlone() {
    key.write(create(10, v("old")), shift(create(20, v("new"))));
    key.write(shift(update(21, v("old"), v("changed"))));

    assertThat(key.value()).isEqualTo("new");
  }

  @Test
  void deleteOfTheNewerRowComesLast() {
    key.write(create(10, v("old")), shift(create(20, v("new"))), shift(delete(22, v("new"))));

    assertThat(key.row()).isNull();
  }

  @Test
  void deleteInAnotherTransactionIsOfTheCurrentRow() {
    key.write(create(10, v("old")), shift(create(20, v("new"))));
    key.write(delete(30, v("old")).source("txId", 8));

    assertThat(key.row()).isNull();
  }

  @Test
  void ofTwoEqualRowsTheOneThatMovedInStays() {
    key.write(create(10, v("same")), movesIn(20, "same"), movesOut(22, "same"));

    assertThat(key.value()).isEqualTo("same");
  }

  @Test
  void rowThatMovedInOutlivesAnOlderOneThatWasNeverSeen() {
    key.write(movesIn(20, "new"), movesOut(22, "old"));

    assertThat(key.log()).containsExactly("DELETE old -", "CREATE - new");
  }

  @Test
  void plainInsertAndDeleteAheadOfTheirTruncateAreNoShift() {
    key.write(create(10, v("same")).run("1"));
    key.write(shift(create(20, v("same"))).run("1"), shift(delete(22, v("same"))).run("1"));

    assertThat(key.row()).isNull();
  }

  private static TestEvent shift(TestEvent event) {
    return event.source("txId", 7);
  }

  private static TestEvent movesIn(long lsn, String value) {
    return shift(create(lsn, v(value))).header("__debezium.oldkey", "0").run("1");
  }

  private static TestEvent movesOut(long lsn, String value) {
    return shift(delete(lsn, v(value))).header("__debezium.newkey", "2").run("1");
  }
}
