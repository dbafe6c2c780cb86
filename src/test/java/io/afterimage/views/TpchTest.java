package io.afterimage.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Seeds;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Seeds.class)
class TpchTest {
  private static final long SEED = Seeds.or(1);
  private static final int ROUNDS = Integer.getInteger("afterimage.batches", 4);

  @ParameterizedTest
  @EnumSource(Engine.class)
  void allQueriesEqualTheirSqlAfterEveryRound(Engine engine) throws SQLException {
    Map<String, String> queries = Tpch.queries(engine);
    Tpch history = new Tpch(SEED, 40);
    Oracle oracle = new Oracle(queries);
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, queries)) {
      store.write(history.load().toList());
      oracle.check(store, "the load");
      for (int round = 0; round < ROUNDS; round++) {
        store.write(history.round(120));
        oracle.check(store, "round " + round);
      }

      assertThat(oracle.unchanged()).isEmpty();
      assertThat(store.check()).hasSize(22).allMatch(check -> check.kept() && !check.differs());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          POSTGRESQL # SELECT pg_get_viewdef('%s')
          POSTGRESQL # SELECT 'CREATE VIEW public.v AS' || pg_get_viewdef('%s', true)
          MYSQL # SHOW CREATE VIEW %s
          MARIADB # SHOW CREATE VIEW %s
          """)
  void allQueriesAreKeptAsTheirDatabasePrintsThem(Engine engine, String print) throws SQLException {
    Map<String, String> queries = Tpch.queries(engine);
    Tpch history = new Tpch(SEED, 40);
    try (TestDatabase database = engine.create()) {
      try (TestStore store = new TestStore(database)) {
        store.write(history.load().toList());
      }
      Map<String, String> printed = new HashMap<>();
      queries.forEach((name, sql) -> printed.put(name, PrintedViews.of(database, sql, print)));

      try (TestStore store = new TestStore(database, printed)) {
        store.write(history.round(80));
        new Oracle(queries).check(store, "a round");
      }
    }
  }
}
