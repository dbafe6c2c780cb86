package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.testkit.Dump;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts the rows that the database reads to remove a few from a table with no key. */
@ParameterizedClass
@EnumSource(names = "DUCKDB", mode = EnumSource.Mode.EXCLUDE)
class KeylessCostTest {
  private static final int ROWS = 1000;
  private static final Column PAGE = column("page", Type.of(Kind.TEXT));
  private static final Column SITE = column("site", Type.of(Kind.INT32));

  private final SourceDatabase.ModelTable visits =
      new SourceDatabase().table("visits", 0, SITE, PAGE);
  @AutoClose private final TestDatabase db;

  KeylessCostTest(Engine engine) {
    db = engine.create();
  }

  @Test
  void aRemovalFindsItsRowAtOnceWhateverBecomesOfTheColumns() throws SQLException {
    String large = new BigInteger(100_000, new Random(1)).toString(36);
    try (TestStore store = new TestStore(db)) {
      store.write(changes(0, ROWS, n -> visits.put(null, "p" + n)));
      store.write(visits.put(1L, large));
      assertCheap(store, changes(900, 910, n -> visits.delete(null, "p" + n)));

      visits.alter(column("site", Type.of(Kind.TEXT)), PAGE);
      store.write(visits.put(large, large));
      assertCheap(store, changes(910, 920, n -> visits.delete(null, "p" + n)));

      visits.alter(PAGE);
      store.write(visits.put("last"));
      assertCheap(store, changes(920, 930, n -> visits.delete("p" + n)));
    }
    assertThat(db.lines("SELECT count(*) FROM visits")).containsExactly("" + (ROWS + 3 - 30));
  }

  @Test
  void aTableThatExistsIsIndexedOnceThatIsAllowed() throws SQLException {
    try (TestStore store = new TestStore(db, "auto.evolve=false")) {
      store.write(changes(0, ROWS, n -> visits.put(1L, "p" + n)));
    }
    assertThat(new Dump(db).script()).doesNotContain("afterimage_rows_");

    try (TestStore store = new TestStore(db)) {
      store.write(visits.delete(1L, "p0"));
      assertCheap(store, changes(900, 910, n -> visits.delete(1L, "p" + n)));
    }
  }

  private static void assertCheap(TestStore store, List<Change> removals) throws SQLException {
    assertThat(store.effort(() -> store.write(removals))).isPositive().isLessThan(ROWS / 2);
  }

  private static List<Change> changes(long from, long to, LongFunction<Change> change) {
    return LongStream.range(from, to).mapToObj(change).toList();
  }
}
