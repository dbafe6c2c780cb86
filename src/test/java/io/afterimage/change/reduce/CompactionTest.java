package io.afterimage.change.reduce;

import static io.afterimage.change.InMemoryKey.v;
import static io.afterimage.change.entry.Arrival.DUPLICATE;
import static io.afterimage.testkit.TestEvent.UNCHANGED;
import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.InMemoryKey;
import io.afterimage.testkit.TestEvent;
import org.junit.jupiter.api.Test;

/** What is remembered of a key where there is no changelog. */
class CompactionTest {
  private final InMemoryKey key = new InMemoryKey().withoutHistory();

  @Test
  void usuallyOnlyTheLastChangeIsKeptAndNoBeforeImage() {
    key.write(create(10, v("a")), update(20, v("a"), v("b")), update(30, v("b"), v("c")));

    assertThat(key.log()).containsExactly("UPDATE - c");
  }

  @Test
  void deleteIsKeptSoThatALateInsertRevivesNothing() {
    assertThat(key.write(delete(20, v("a")), create(10, v("a")))).isEqualTo(DUPLICATE);
    assertThat(key.log()).containsExactly("DELETE - -");
  }

  @Test
  void lastChangeOfEachLogIsKeptSoThatItsResendIsKnown() {
    TestEvent east = update(9000, null, v("east")).source("name", "east");
    key.write(east, update(5, null, v("west")).source("name", "west"));

    assertThat(key.log()).containsExactly("UPDATE - -", "UPDATE - west");
    assertThat(key.write(east)).isEqualTo(DUPLICATE);
  }

  @Test
  void readIsKeptUntilTheStreamHasPassedIt() {
    key.write(read(100, v("read")).afterCommit(0), update(90, null, v("a")).afterCommit(0));
    assertThat(key.log()).containsExactly("READ - -", "UPDATE - a");

    key.write(update(110, null, v("b")).afterCommit(105));
    assertThat(key.log()).containsExactly("UPDATE - b");
  }

  @Test
  void newKeyIsKeptWhileItWaitsForAValueOfTheOldOne() {
    key.write(create(10, v(UNCHANGED)).header("__debezium.oldkey", "2"));
    key.write(update(20, null, v(UNCHANGED)), update(30, null, v(UNCHANGED)));
    assertThat(key.log()).containsExactly("CREATE - null", "UPDATE - null");

    key.write(update(40, null, v("large")));
    assertThat(key.log()).containsExactly("UPDATE - large");
  }

  @Test
  void olderRowIsKeptWhileItSharesADeferrableKey() {
    key.write(create(10, v("old")), create(20, v("new")).source("txId", 7));
    assertThat(key.log()).containsExactly("CREATE - old", "CREATE - new");

    key.write(delete(22, v("old")).source("txId", 7));
    assertThat(key.log()).containsExactly("CREATE - new");
  }
}
