package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.AfterimageSinkConnector;
import io.afterimage.error.OperatorException;
import io.afterimage.sql.ExistingIndex;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views of several stages: what the random queries do not draw, and their life. */
class StackedViewsTest {
  private static final Type INT = Type.of(Kind.INT32);
  private static final Type TEXT = Type.of(Kind.TEXT);
  private static final String SUMS =
      "SELECT branch, sum(balance) AS total FROM accounts GROUP BY branch";
  private static final String RICH = "SELECT branch FROM sums WHERE total > 10";
  private static final String ALL = "SELECT * FROM v";

  private final SourceDatabase source = new SourceDatabase();
  private final SourceDatabase.ModelTable accounts =
      source.table(
          "accounts", 1, column("id", INT), column("branch", TEXT), column("balance", INT));

  @ParameterizedTest
  @EnumSource(Engine.class)
  void listsTruthsAndOuterJoinsEqualTheirSql(Engine engine) throws SQLException {
    boolean mysql = engine == Engine.MYSQL || engine == Engine.MARIADB;
    Map<String, String> views = new HashMap<>();
    String list =
        mysql ? "group_concat(%s ORDER BY %s SEPARATOR '+')" : "string_agg(%s, '+' ORDER BY %s)";
    views.put(
        "codes",
        "SELECT cap, "
            + list.formatted("code", "account DESC, code")
            + " AS l, count(*) AS n FROM cards GROUP BY cap");
    views.put(
        "holders",
        "SELECT id, (SELECT "
            + list.formatted("holder", "a.id")
            + " FROM accounts a WHERE branch = b.id) AS l FROM branches b");
    views.put(
        "latest",
        """
        SELECT a.id, c.code FROM accounts a
        LEFT JOIN cards c ON c.account = a.id AND c.cap = (SELECT max(cap) FROM cards WHERE account = a.id)""");
    views.put(
        "best",
        """
        SELECT a.id, c.code FROM accounts a
        LEFT JOIN cards c ON c.account = a.id AND c.cap IN (SELECT id FROM branches)""");
    views.put(
        "merged",
        "SELECT account, cap, amount FROM cards "
            + (mysql ? "RIGHT" : "FULL")
            + " JOIN payments USING (account)");
    views.put(
        "both_kinds",
        "select id from branches union all select cap from cards union select 9 from cards");
    if (mysql) {
      views.put(
          "by_keys",
          "SELECT a.id, region, count(*) AS n FROM accounts a JOIN branches b ON b.id = branch JOIN cards ON account = a.id GROUP BY a.id");
    } else if (engine == Engine.POSTGRESQL) {
      views.put(
          "documents",
          "SELECT cap, json_agg(json_build_object('c', code) ORDER BY account, code) AS cards FROM cards GROUP BY cap");
    }
    views.put(
        "grouped_test",
        "SELECT id IN (SELECT max(cap) FROM cards GROUP BY code) AS f, count(*) AS n FROM accounts GROUP BY 1");
    if (engine != Engine.SQLITE) {
      views.put(
          "any_sum",
          "SELECT id FROM accounts WHERE id = ANY (SELECT cap * 2 FROM cards) OR id > ALL (SELECT account + 0 FROM cards)");
    }
    views.put("alike", "SELECT account, cap, amount FROM cards NATURAL LEFT JOIN payments");
    if (engine != Engine.DUCKDB) { // Its own IN takes any row with a NULL for a possible match.
      views.put(
          "pairs",
          "SELECT id FROM accounts WHERE (id, branch) NOT IN (SELECT account, cap FROM cards)");
    }
    // MariaDB itself takes count(*) IN (…) for true where it is not.
    views.put(
        "aliased",
        "SELECT branch, count(*) AS n FROM accounts GROUP BY branch HAVING %s IN (SELECT cap FROM cards) ORDER BY n"
            .formatted(mysql ? "n" : "count(*)"));
    if (engine == Engine.POSTGRESQL || engine == Engine.DUCKDB) {
      views.put(
          "truths",
          """
          SELECT branch, bool_and(rate > 1) AS fine, bool_or(balance < 0) FILTER (WHERE id > 2) AS owes,
            CAST(array_agg(balance ORDER BY id) FILTER (WHERE id <> 3) AS text) AS balances,
            string_agg(DISTINCT holder, ',' ORDER BY holder) AS holders, avg(DISTINCT rate) AS mean
          FROM accounts GROUP BY branch""");
    }
    Bank bank = new Bank(3);
    Oracle oracle = new Oracle(views);
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, views, "position.restart=warn")) {
      store.write(bank.opening());
      for (int batch = 0; batch < 6; batch++) {
        store.write(Stream.concat(bank.batch().stream(), bank.batch().stream()).toList());
        oracle.check(store, "batch " + batch);
      }
      assertThat(oracle.unchanged()).isEmpty();
      assertThat(store.check()).allMatch(check -> check.kept() && !check.differs());
    }
  }

  /** As pagila has them: a user's aggregate, with a grouped subquery of two outer tables in it. */
  @Test
  void aDumpsViewWithNestedListsIsKept() throws SQLException {
    String sql =
        """
        SELECT b.id, group_concat(DISTINCT a.holder || ': ' || (
            SELECT group_concat(c.code) FROM cards c JOIN accounts o ON o.id = c.account
            WHERE o.branch = b.id AND o.holder = a.holder GROUP BY o.branch)) AS info
        FROM branches b LEFT JOIN accounts a ON a.branch = b.id
        WHERE b.region NOT ILIKE 's%' OR b.parent IN (1, 2) GROUP BY b.id ORDER BY 1""";
    SourceDatabase.ModelTable branches =
        source.table(
            "branches", 1, column("id", TEXT), column("region", TEXT), column("parent", INT));
    SourceDatabase.ModelTable cards =
        source.table("cards", 2, column("account", INT), column("code", TEXT));
    accounts.alter(column("id", INT), column("branch", TEXT), column("holder", TEXT));
    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      try (TestStore store = new TestStore(database)) {
        store.write(
            branches.put("a", "north", null), accounts.put(1L, "a", "ada"), cards.put(1L, "y"));
      }
      database.execute(
          "CREATE FUNCTION joined(text, text) RETURNS text IMMUTABLE RETURN NULLIF(concat_ws(',', $1, $2), '')",
          "CREATE AGGREGATE group_concat(text) (SFUNC = joined, STYPE = text)");
      String dumped =
          PrintedViews.of(
              database,
              sql,
              "SELECT pg_get_viewdef('public.%s') FROM set_config('search_path', '', true)");
      assertThat(dumped).contains("public.group_concat", "!~~*", "public.cards", "ANY (ARRAY");

      try (TestStore store = new TestStore(database, Map.of("v", dumped))) {
        store.write(
            cards.put(1L, "x"),
            accounts.put(2L, "a", "bob"),
            cards.put(2L, "z"),
            branches.put("b", "south", 2L));
        assertThat(store.lines(ALL)).containsExactlyInAnyOrder("a|ada: x,y,bob: z", "b|null");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aListMayBeLongerThanTheServersDefaultAllows(Engine engine) throws SQLException {
    String list = engine == Engine.POSTGRESQL ? "string_agg(branch, ',')" : "group_concat(branch)";
    try (TestDatabase database = engine.create();
        TestStore store =
            new TestStore(database, Map.of("v", "SELECT " + list + " AS l FROM accounts"))) {
      store.write(
          LongStream.range(0, 200).mapToObj(id -> accounts.put(id, "x".repeat(9999), 1L)).toList());
      store.write(accounts.delete(7L));

      assertThat(store.lines("SELECT length(l) FROM v")).containsExactly("1989999");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT balance / (SELECT count(*) FROM accounts WHERE branch = a.branch) AS n FROM accounts a",
        "SELECT ln((SELECT count(*) FROM accounts WHERE branch = a.branch)) AS n FROM accounts a",
        "SELECT CASE WHEN balance > 0 THEN balance / (SELECT sum(balance) FROM accounts) END AS n FROM accounts"
      })
  void noDivisionMeetsAValueThatTheTablesNeverHad(String sql) throws SQLException {
    Map<String, String> views = Map.of("v", sql);
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestStore store = new TestStore(database, views)) {
      for (long balance : List.of(0L, 8L, 0L)) {
        store.write(accounts.put(1L, "a", balance), accounts.put(2L + balance, "b", 0L));
        new Oracle(views).check(store, "a balance of " + balance);
      }
    }
  }

  @Test
  void aViewThatDividesByItsCountCanBeAddedToATableWithRows() throws SQLException {
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestStore store = new TestStore(database)) {
      store.write(accounts.put(1L, "a", 5L), accounts.put(2L, "a", null));
      new TestStore(
              database,
              Map.of("v", "SELECT count(balance) * 100 / count(*) AS share FROM accounts"))
          .close();

      assertThat(store.lines(ALL)).containsExactly("50");
    }
  }

  @Test
  void aReaderThatCouldNotBeBuiltAgainIsNotTakenForCurrentLater() throws SQLException {
    SourceDatabase.ModelTable others = source.table("others", 1, column("id", TEXT));
    Map<String, String> first = Map.of("low", "SELECT id FROM accounts", "v", "SELECT id FROM low");
    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      try (TestStore store = new TestStore(database, first)) {
        store.write(accounts.put(1L, "a", 5L), others.put("x"));
      }
      database.execute("CREATE MATERIALIZED VIEW frozen AS SELECT id FROM v");
      try (TestStore store =
          new TestStore(database, Map.of("low", "SELECT id FROM others", "v", first.get("v")))) {
        store.write(accounts.put(2L, "a", 5L));
      }
      new TestStore(database, first).close();

      assertThat(database.lines(ALL)).containsExactlyInAnyOrder("1", "2");
    }
  }

  @ParameterizedTest
  @EnumSource(names = "SQLITE", mode = EnumSource.Mode.EXCLUDE)
  void aSecondRowInAScalarSubqueryStopsTheBatchOnlyWhereItIsRead(Engine engine)
      throws SQLException {
    String sql =
        "SELECT (SELECT balance FROM accounts WHERE branch = a.branch) AS n FROM accounts a WHERE id = 1";
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, Map.of("v", sql))) {
      store.write(accounts.put(1L, "a", 5L), accounts.put(2L, "b", 6L), accounts.put(3L, "b", 7L));

      assertThatThrownBy(() -> store.write(accounts.put(4L, "a", 8L)))
          .isInstanceOf(OperatorException.class)
          .hasMessageContaining("views.v.sql");
      store.write(accounts.put(1L, "a", 9L));
      assertThat(store.lines(ALL)).containsExactly("9");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          DUCKDB # SELECT id FROM accounts a WHERE EXISTS (SELECT 1 FROM accounts WHERE branch = a.balance)
          SQLITE # SELECT id FROM accounts WHERE branch = (SELECT max(balance) FROM accounts)
          POSTGRESQL # SELECT branch, 10 / sum(balance - 1) AS n FROM accounts GROUP BY 1 HAVING sum(balance - 1) / count(*) > 0
          MARIADB # SELECT a.id FROM accounts a JOIN accounts b ON a.id = b.id AND a.balance - 1 || b.balance - 1
          MARIADB # SELECT avg(balance) * 1000000 AS n FROM accounts HAVING count(*) > 0
          MYSQL # SELECT id % 2 AS odd, count(*) AS n FROM accounts GROUP BY odd HAVING odd = 1
          MYSQL # SELECT DISTINCT upper(branch) AS b, NULL AS nothing, '' AS blank FROM accounts
          """)
  void aStoredValueMeansWhatItsDatabaseMakesOfTheQuery(Engine engine, String sql)
      throws SQLException {
    Map<String, String> views = Map.of("v", sql);
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, views)) {
      store.write(accounts.put(1L, "1", 1L), accounts.put(2L, "01", 1L), accounts.put(3L, "3", 1L));
      store.write(accounts.put(3L, "2", 2L));

      assertThat(store.lines(ALL)).isNotEmpty();
      new Oracle(views).check(store, "an update");
      assertThat(store.check()).allMatch(check -> check.kept() && !check.differs());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void inComparesByTheCollationOfBothSides(Engine engine) throws SQLException {
    SourceDatabase.ModelTable branches = source.table("branches", 1, column("name", TEXT));
    Map<String, String> views =
        Map.of("v", "SELECT name FROM branches WHERE name IN (SELECT branch FROM accounts)");
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, views)) {
      database.execute(
          "CREATE TABLE accounts (id int PRIMARY KEY, branch text COLLATE utf8mb4_general_ci, balance int)");
      store.write(branches.put("oslo"), branches.put("Oslo"), accounts.put(1L, "oslo", 1L));
      store.write(accounts.put(2L, "Oslo", 1L), accounts.delete(1L));

      assertThat(store.lines("SELECT id FROM accounts WHERE branch = 'OSLO'")).containsExactly("2");
      assertThat(store.lines(ALL)).containsExactly("Oslo");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aViewFollowsTheViewThatItReadsAndKeepsItsTable(Engine engine) throws SQLException {
    try (TestDatabase database = engine.create()) {
      try (TestStore store = new TestStore(database, Map.of("sums", SUMS, "rich", RICH))) {
        store.write(
            accounts.put(1L, "a", 6L), accounts.put(2L, "a", 6L), accounts.put(3L, "b", 6L));
        assertThat(store.lines("SELECT * FROM rich")).containsExactly("a");
      }
      database.execute(
          "CREATE INDEX mine ON rich (branch" + (engine.name().startsWith("M") ? "(9))" : ")"));
      String doubled = SUMS.replace("(balance)", "(2 * balance)");

      try (TestStore unaware = new TestStore(database);
          TestStore store = new TestStore(database, Map.of("sums", doubled, "rich", RICH))) {
        assertThat(store.lines("SELECT * FROM rich")).containsExactlyInAnyOrder("a", "b");
        unaware.write(accounts.delete(3L), accounts.put(4L, "c", 6L));
        assertThat(store.lines("SELECT * FROM rich")).containsExactlyInAnyOrder("a", "c");
        assertThat(store.session.ddl().indexes(new TableName(null, "rich")))
            .map(ExistingIndex::name)
            .contains("mine");
      }
    }
  }

  @Test
  void aViewThatLosesTheViewBelowItIsRefusedAndBothStayAsTheyWere() throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create()) {
      try (TestStore store =
          new TestStore(database, Map.of("sums", SUMS, "v", RICH), "name=bank")) {
        store.write(accounts.put(1L, "a", 60L));
      }
      assertThatThrownBy(() -> new TestStore(database, Map.of("v", RICH), "name=bank"))
          .hasMessageContaining("reads the view sums, which is no longer kept");
      assertThat(database.lines("SELECT name FROM afterimage_views WHERE signature IS NOT NULL"))
          .hasSize(2);
      assertThat(
              refused(
                  Map.of(
                      "name",
                      "bank",
                      "topics",
                      "accounts",
                      "connection.url",
                      database.url(),
                      "views",
                      "v",
                      "views.v.sql",
                      RICH)))
          .containsExactly("views.v.sql");

      new TestStore(database, "name=bank").close();
      assertThat(
              database.lines(
                  "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'afterimage_view_*'"))
          .isEmpty();
    }
  }

  @Test
  void aViewInAnotherSchemaIsNotTakenForTheTableThatItWaitsFor() throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create();
        TestStore store = new TestStore(database, Map.of("reports.accounts", SUMS))) {
      store.write(accounts.put(1L, "a", 5L));
      assertThat(store.lines("SELECT * FROM \"reports.accounts\"")).containsExactly("a|5");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void stagesPassOverSoftDeletesAndForgetWhatIsErased(Engine engine) {
    String sql =
        "SELECT id, (SELECT count(DISTINCT who) FROM t WHERE n = o.n) AS others FROM t o WHERE n IN (SELECT n FROM (SELECT who, n FROM t) w)";
    try (TestSink sink = TestSink.on(engine, "delete.mode=soft", "views=v", "views.v.sql=" + sql)) {
      sink.send(
          TestEvent.create(1, TestEvent.row("id", 1, "n", 1, "who", "ada")),
          TestEvent.create(2, TestEvent.row("id", 2, "n", 1, "who", "secret")),
          TestEvent.create(3, TestEvent.row("id", 3, "n", 1, "who", "bob")));
      sink.send(TestEvent.delete(4, TestEvent.row("id", 3, "n", 1, "who", "bob")));
      assertThat(sink.sortedLines(ALL)).containsExactly("1|2", "2|2");
      assertThat(helperRows(sink.db)).anyMatch(row -> row.contains("secret"));

      sink.out(0, "erase", "--table=t", "--key=id=2");

      assertThat(sink.sortedLines(ALL)).containsExactly("1|1");
      assertThat(helperRows(sink.db)).noneMatch(row -> row.contains("secret"));
    }
  }

  private static List<String> helperRows(TestDatabase database) {
    return database
        .lines("SELECT helpers FROM afterimage_views")
        .get(0)
        .lines()
        .flatMap(table -> database.lines("SELECT * FROM " + table).stream())
        .toList();
  }

  @Test
  void verifyFindsDamageToAnEarlierStageAndRebuildMendsIt() {
    String sql = "SELECT max(c) AS most FROM (SELECT count(*) AS c FROM t GROUP BY n) counts";
    try (TestSink sink = TestSink.on(Engine.SQLITE, "views=v", "views.v.sql=" + sql)) {
      sink.send(TestEvent.create(1, TestEvent.row("id", 1, "n", 1)));
      String stage =
          sink.db.lines("SELECT name FROM sqlite_master WHERE name LIKE '%stage0'").get(0);
      sink.db.execute("DELETE FROM " + stage);

      assertThat(sink.out(1, "verify")).contains("1 missing");
      sink.out(0, "rebuild");
      sink.out(0, "verify");
    }
  }

  @Test
  void statusListsEachViewAndWhatItWaitsFor() {
    try (TestSink sink =
        TestSink.on(
            Engine.SQLITE,
            "views=gone,ids,late,over",
            "views.gone.sql=SELECT id FROM t",
            "views.ids.sql=SELECT id FROM t",
            "views.late.sql=SELECT id FROM t WHERE id IN (SELECT id FROM shop.rental)",
            "views.over.sql=SELECT id FROM late JOIN ids USING (id)")) {
      sink.send(TestEvent.create(1, TestEvent.row("id", 1)));
      sink.db.execute("DROP TABLE gone");

      assertThat(sink.json(0, "status").get(0).get("views"))
          .map(
              view ->
                  view.get("view").asText()
                      + " "
                      + view.get("state").asText()
                      + view.get("tables")
                      + view.get("waits_for"))
          .containsExactly(
              "gone dropped[\"t\"][]",
              "ids kept[\"t\"][]",
              "late waiting[\"t\"][\"shop.rental\"]",
              "over waiting[\"t\"][\"shop.rental\"]");
      assertThat(sink.out(0, "status")).containsPattern("late +waiting +t +shop.rental");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void validationHasTheDatabaseReadTheSqlEvenBeforeItsTablesExist(Engine engine)
      throws SQLException {
    String foreign =
        engine == Engine.POSTGRESQL || engine == Engine.DUCKDB ? "id DIV 2" : "id::text";
    try (TestDatabase database = engine.create()) {
      Map<String, String> config =
          new HashMap<>(Map.of("connection.url", database.url(), "topics", "accounts"));
      config.put("views", "sums,rich,foreign,misspelt");
      config.put("views.sums.sql", SUMS);
      config.put("views.rich.sql", RICH);
      config.put(
          "views.foreign.sql",
          "SELECT 1 AS n FROM later WHERE id IN (SELECT " + foreign + " FROM accounts)");
      config.put("views.misspelt.sql", "SELECT totl FROM sums");
      assertThat(refused(config)).containsExactly("views.foreign.sql");

      try (TestStore store = new TestStore(database)) {
        store.write(accounts.put(1L, "a", 5L));
      }
      assertThat(refused(config))
          .containsExactlyInAnyOrder("views.foreign.sql", "views.misspelt.sql");
      assertThat(database.lines("SELECT name FROM afterimage_views")).isEmpty();
    }
  }

  private static List<String> refused(Map<String, String> config) {
    return new AfterimageSinkConnector()
        .validate(config).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .map(ConfigValue::name)
            .toList();
  }
}
