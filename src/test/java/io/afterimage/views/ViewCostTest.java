package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts the database's work, which unlike its time is the same on every machine. */
class ViewCostTest {
  private static final int ROWS = 5000;
  private static final Column ID = column("id", Type.of(Kind.INT64));
  private static final Map<String, String> VIEWS =
      Map.of(
          "huge_groups",
          "SELECT branch, sum(id) AS total, min(id) AS low, max(id) AS high FROM accounts GROUP BY branch",
          "many_groups",
          "SELECT holder, count(*) AS n FROM accounts GROUP BY holder",
          "duplicates",
          "SELECT branch FROM accounts",
          "joined",
          "SELECT a.id, c.id AS card FROM accounts a LEFT JOIN cards c ON c.holder = a.holder");

  private static final Map<String, String> STACKED =
      Map.of(
          "distinct_values",
          "SELECT branch, count(DISTINCT holder) AS n FROM accounts GROUP BY branch HAVING count(*) > 1",
          "cardless",
          "SELECT id FROM accounts WHERE holder NOT IN (SELECT holder FROM cards)",
          "rivalled",
          """
          SELECT id, (SELECT max(id) FROM cards WHERE holder = a.holder) AS card FROM accounts a
          WHERE EXISTS (SELECT 1 FROM accounts o WHERE o.holder = a.holder AND o.id <> a.id)""",
          "latest",
          "SELECT id FROM accounts WHERE id IN (SELECT max(id) FROM cards GROUP BY holder)",
          "over_copies",
          "SELECT branch, count(*) AS n FROM (SELECT branch FROM accounts) copies GROUP BY branch",
          "either",
          "SELECT a.id FROM cards c, accounts a WHERE a.id = c.id AND branch = 1 OR a.id = c.id AND c.id < 9");

  @ParameterizedTest
  @EnumSource(names = "DUCKDB", mode = EnumSource.Mode.EXCLUDE)
  void aSmallChangeReadsNeitherAWholeTableNorAWholeGroup(Engine engine) throws SQLException {
    assertCheap(engine, VIEWS);
  }

  @ParameterizedTest
  @EnumSource(names = "DUCKDB", mode = EnumSource.Mode.EXCLUDE)
  void norDoesItThroughSubqueries(Engine engine) throws SQLException {
    assertCheap(engine, STACKED);
  }

  private static void assertCheap(Engine engine, Map<String, String> views) throws SQLException {
    SourceDatabase source = new SourceDatabase();
    Column holder = column("holder", Type.of(Kind.TEXT));
    SourceDatabase.ModelTable accounts =
        source.table("accounts", 1, ID, holder, column("branch", Type.of(Kind.INT32)));
    SourceDatabase.ModelTable cards = source.table("cards", 1, ID, holder);
    List<Change> load = new ArrayList<>();
    for (long id = 0; id < ROWS; id++) {
      load.add(accounts.put(id, "h" + id, id % 2 == 0 ? null : 1L));
      load.add(cards.put(id, "h" + id));
    }
    try (TestDatabase database = engine.create()) {
      try (TestStore store = new TestStore(database)) {
        store.write(load);
      }
      try (TestStore store = new TestStore(database, views)) {
        List<Change> changes =
            List.of(accounts.delete(0L), accounts.put(ROWS - 1L, "h9", null), cards.put(5L, "h6"));

        assertThat(store.effort(() -> store.write(changes))).isPositive().isLessThan(ROWS / 2);
        assertThat(store.effort(() -> store.lines(VIEWS.get("huge_groups"))))
            .as("a query that does read the whole table")
            .isGreaterThan(ROWS / 2);
        assertThat(store.check()).hasSize(views.size()).allMatch(c -> c.kept() && !c.differs());
      }
    }
  }
}
