package io.afterimage.views;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Seeds;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Set {@code -Dafterimage.batches} for longer histories. */
@ExtendWith(Seeds.class)
class ViewsPropertyTest {
  private static final long SEED = Seeds.or(7);
  private static final int BATCHES = Integer.getInteger("afterimage.batches", 16);

  /** The source's clock is random, which the store would take for a restarted log. */
  private static final String ANY_CLOCK = "position.restart=warn";

  private static final Map<String, String> VIEWS =
      Map.ofEntries(
          entry(
              "duplicates",
              "SELECT holder, branch + 1 AS b FROM accounts WHERE balance >= 0 OR rate IS NULL"),
          entry(
              "by_branch",
              """
              SELECT branch, count(*) AS n, count(holder) AS named, sum(balance) AS total,
                avg(balance) AS mean, min(balance) AS low, max(balance) AS high, sum(rate) AS rates,
                avg(rate) AS mean_rate, max(holder) AS last_holder
              FROM accounts GROUP BY branch"""),
          entry(
              "overall",
              "SELECT count(*) AS n, sum(cap) AS total, avg(cap) AS mean, max(cap) - min(cap) AS spread FROM cards WHERE cap > 1"),
          entry(
              "hidden_groups",
              "SELECT count(*) AS n FROM accounts GROUP BY holder, CASE WHEN rate > 2 THEN 1 END"),
          entry(
              "by_region",
              """
              SELECT b.region, count(*) AS n, sum(a.balance * c.cap) AS risk, min(c.cap + b.id) AS low
              FROM accounts a, branches b, cards c
              WHERE a.branch = b.id AND c.account = a.id GROUP BY 1"""),
          entry(
              "chain",
              """
              SELECT b.region, a.holder, c.code FROM branches b
              LEFT JOIN accounts a ON a.branch = b.id AND (a.balance > 0 OR b.region = 'north')
              LEFT JOIN cards c ON c.account = a.id"""),
          entry(
              "cardless",
              """
              SELECT a.id, b.region FROM accounts a LEFT JOIN cards c ON a.id = c.account
              JOIN branches b ON b.id = a.branch WHERE c.account IS NULL"""),
          entry(
              "family",
              """
              SELECT b.id, b.region, count(child.id) AS children, max(up.region) AS above
              FROM branches b LEFT JOIN branches child ON child.parent = b.id
              LEFT JOIN branches up ON up.id = b.parent GROUP BY b.id, b.region"""),
          entry(
              "namesakes",
              "SELECT x.id, y.id AS other FROM accounts x JOIN accounts y USING (holder) WHERE x.id <= y.id"),
          entry(
              "rivals",
              """
              SELECT c.account, c.code, o.cap FROM cards c
              LEFT JOIN cards o ON o.account = c.account AND o.cap > c.cap"""),
          entry(
              "paid",
              """
              SELECT a.branch, count(*) AS n, sum(p.amount) AS total
              FROM payments p LEFT JOIN accounts a ON a.id = p.account GROUP BY a.branch"""));

  @ParameterizedTest
  @EnumSource(Engine.class)
  void everyViewEqualsItsOwnSqlAfterEveryBatch(Engine engine) throws SQLException {
    Bank bank = new Bank(SEED + engine.name().hashCode());
    Set<String> changing = new HashSet<>();
    try (TestDatabase database = engine.create();
        TestStore unaware = store(database, Map.of());
        TestStore first = store(database, VIEWS)) {
      first.write(bank.opening());
      Map<String, List<String>> opening = assertCurrent(engine, first, "the opening");
      for (int batch = 0; batch < BATCHES; batch++) {
        (batch % 3 == 2 ? unaware : first).write(bank.batch());
        assertCurrent(engine, first, "batch " + batch)
            .forEach((view, rows) -> changing.add(rows.equals(opening.get(view)) ? "" : view));
      }
      assertThat(changing).containsAll(VIEWS.keySet());
      assertThat(first.check()).hasSize(VIEWS.size()).allMatch(c -> c.kept() && !c.differs());
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void randomQueriesEqualTheirSqlAfterEveryBatch(Engine engine) throws SQLException {
    for (int history = 0; history < Seeds.count(1); history++) {
      long seed = SEED + engine.name().hashCode() + 1000L * history;
      RandomQueries queries = new RandomQueries(seed, engine);
      Map<String, String> views = new HashMap<>();
      while (views.size() < 16) {
        views.put("v" + views.size(), queries.next());
      }
      Bank bank = new Bank(seed);
      Oracle oracle = new Oracle(views);

      try (TestDatabase database = engine.create();
          TestStore store = new TestStore(database, views, ANY_CLOCK)) {
        store.write(bank.opening());
        for (int batch = 0; batch < BATCHES / 3; batch++) {
          store.write(Stream.concat(bank.batch().stream(), bank.batch().stream()).toList());
          oracle.check(store, "batch " + batch + " of history " + history);
        }
        assertThat(oracle.unchanged()).hasSizeLessThan(views.size() * 7 / 8);
        assertThat(store.check()).allMatch(c -> c.kept() && !c.differs());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void viewsAddedAmidRacingTasksEndEqualToTheirSql(Engine engine) throws Exception {
    Bank bank = new Bank(SEED);
    Map<String, String> some =
        Map.of("chain", VIEWS.get("chain"), "by_region", VIEWS.get("by_region"));
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try (TestDatabase database = engine.create();
        TestStore reader = store(database, Map.of())) {
      reader.write(bank.opening());
      List<Callable<Void>> tasks = new ArrayList<>();
      for (Map<String, String> views : List.of(Map.<String, String>of(), some, some)) {
        List<List<Change>> batches = new ArrayList<>();
        for (int i = 0; i < BATCHES / 3; i++) {
          batches.add(bank.batch());
        }
        tasks.add(
            () -> {
              try (TestStore store = store(database, views)) {
                for (List<Change> batch : batches) {
                  store.write(batch);
                }
              }
              return null;
            });
      }
      for (Future<Void> task : threads.invokeAll(tasks)) {
        task.get();
      }
      for (String view : some.keySet()) {
        assertThat(reader.lines("SELECT * FROM " + view))
            .containsExactlyInAnyOrderElementsOf(reader.lines(some.get(view)));
      }
    } finally {
      threads.shutdown();
    }
  }

  private static TestStore store(TestDatabase database, Map<String, String> views)
      throws SQLException {
    return new TestStore(database, views, ANY_CLOCK);
  }

  private static Map<String, List<String>> assertCurrent(
      Engine engine, TestStore store, String when) throws SQLException {
    Map<String, List<String>> contents = new HashMap<>();
    for (Map.Entry<String, String> view : VIEWS.entrySet()) {
      // Of equal values, such as 'ada' and 'Ada' there, these databases may give any as the MAX.
      boolean blurred =
          (engine == Engine.MYSQL || engine == Engine.MARIADB) && view.getKey().equals("by_branch");
      List<String> kept = sorted(store.lines("SELECT * FROM " + view.getKey()), blurred);
      assertThat(kept)
          .as("%s after %s", view.getKey(), when)
          .isEqualTo(sorted(store.lines(view.getValue()), blurred));
      contents.put(view.getKey(), kept);
    }
    return contents;
  }

  private static List<String> sorted(List<String> lines, boolean blurred) {
    return lines.stream()
        .map(l -> blurred ? l.toLowerCase(Locale.ROOT).strip() : l)
        .sorted()
        .toList();
  }
}
