package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.ExistingIndex;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Bytes;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ViewsTest {
  private static final Column ID = column("id", Type.of(Kind.INT32));
  private static final Column BRANCH = column("branch", Type.of(Kind.TEXT));
  private static final Column BALANCE = column("balance", Type.of(Kind.INT32));
  private static final String SUMS =
      "SELECT branch, sum(balance) AS total FROM accounts GROUP BY branch";
  private static final String ALL = "SELECT * FROM v";

  private final SourceDatabase source = new SourceDatabase();
  private final SourceDatabase.ModelTable accounts =
      source.table("accounts", 1, ID, BRANCH, BALANCE);

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aChangedViewFillsItselfAndAnOlderTaskFollowsIt(Engine engine) throws SQLException {
    try (TestDatabase database = engine.create();
        TestStore zombie = new TestStore(database, Map.of("v", SUMS))) {
      zombie.write(
          accounts.put(1L, "a", 5L), accounts.put(2L, "a", 7L), accounts.put(3L, null, null));
      assertThat(zombie.lines(ALL)).containsExactlyInAnyOrder("a|12", "null|null");

      new TestStore(
              database, Map.of("v", "SELECT count(*) AS n, max(balance) AS top FROM accounts"))
          .close();
      assertThat(zombie.lines(ALL)).containsExactly("3|7");

      zombie.write(accounts.delete(2L));
      assertThat(zombie.lines("SELECT n, top FROM v")).containsExactly("2|5");
      zombie.write(accounts.truncate());
      assertThat(zombie.lines(ALL)).containsExactly("0|null");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void viewsFollowTheirTablesAsTheyWidenAndGrow(Engine engine) throws SQLException {
    Map<String, String> views = Map.of("v", "SELECT * FROM accounts", "sums", SUMS);
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, views);
        TestStore unaware = new TestStore(database)) {
      store.write(accounts.put(1L, "a", 5L));
      Column wide = column("balance", Type.of(Kind.INT64));
      accounts.alter(ID, BRANCH, wide);
      unaware.write(accounts.put(2L, "a", 5_000_000_000L));
      accounts.alter(ID, BRANCH, wide, new Column("tier", Type.of(Kind.TEXT), true, "basic"));
      store.write(accounts.put(3L, "b", 1L, "gold"));

      assertThat(store.lines(ALL))
          .containsExactlyInAnyOrder("1|a|5|basic", "2|a|5000000000|basic", "3|b|1|gold");
      assertThat(store.lines("SELECT * FROM sums"))
          .containsExactlyInAnyOrder("a|5000000005", "b|1");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void floatingSumsDoNotDrift(Engine engine) throws SQLException {
    accounts.alter(ID, BRANCH, column("balance", Type.of(Kind.FLOAT64)));
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, Map.of("v", SUMS))) {
      store.write(accounts.put(1L, "a", 0.1), accounts.put(2L, "a", 1e300));
      store.write(accounts.delete(2L));
      assertThat(store.lines("SELECT branch FROM v WHERE total = (SELECT balance FROM accounts)"))
          .containsExactly("a");

      // Added in order, these give another double than their exact sum does.
      store.write(LongStream.range(3, 30).mapToObj(id -> accounts.put(id, "a", 0.1)).toList());
      assertThat(store.check()).containsExactly(new ViewCheck("v", true, 0, 0));
      store.session.begin();
      store.session.execute("UPDATE v SET total = total + 0.001");
      store.session.commit();
      assertThat(store.check()).containsExactly(new ViewCheck("v", true, 1, 1));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "DUCKDB"})
  void aSumRecoversFromInfinityAndNan(Engine engine) throws SQLException {
    accounts.alter(ID, BRANCH, column("balance", Type.of(Kind.FLOAT64)));
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, Map.of("v", SUMS))) {
      store.write(accounts.put(1L, "a", 2.0), accounts.put(2L, "a", Double.NEGATIVE_INFINITY));
      assertThat(store.lines(ALL)).containsExactly("a|-Infinity");
      store.write(accounts.put(2L, "a", Double.NaN));
      assertThat(store.lines(ALL)).containsExactly("a|NaN");
      store.write(accounts.delete(2L));
      assertThat(store.lines(ALL)).containsExactly("a|2");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void valuesOfAnyTypeAndLengthCanBeKeptAndGrouped(Engine engine) throws SQLException {
    SourceDatabase.ModelTable things =
        source.table(
            "things",
            1,
            ID,
            column("words", Type.of(Kind.TEXT)),
            column("doc", Type.of(Kind.JSON)),
            column("raw", Type.of(Kind.BYTES)),
            column("flag", Type.of(Kind.BOOLEAN)),
            column("ratio", Type.of(Kind.FLOAT32)),
            column("big", Type.decimal(30, 4)),
            column("born", Type.of(Kind.DATE)),
            column("seen", Type.of(Kind.TIMESTAMP_TZ)),
            column("tag", Type.of(Kind.UUID)));
    Map<String, String> views =
        Map.of(
            "v",
            "SELECT words, doc, raw, flag, ratio, big, born, seen, tag FROM things",
            "grouped",
            """
            SELECT flag, tag, born, count(doc) AS docs, sum(big) AS total, avg(ratio) AS mean,
              min(seen) AS earliest, max(ratio) AS top FROM things GROUP BY flag, tag, born, raw""",
            "by_words",
            "SELECT words, count(*) AS n FROM things GROUP BY words");
    String start =
        LongStream.range(0, 400)
            .mapToObj(
                i -> UUID.nameUUIDFromBytes(new byte[] {(byte) i, (byte) (i >> 8)}).toString())
            .collect(Collectors.joining());
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, views)) {
      for (long step = 0; step < 6; step++) {
        store.write(
            things.put(
                step % 4,
                start + step % 3,
                "{\"n\": " + step % 2 + "}",
                new Bytes(new byte[] {(byte) 0xff, (byte) (step % 2)}),
                step % 2 == 0,
                1.2345678f + step,
                new BigDecimal("12345678901234567890.1234").add(BigDecimal.valueOf(step)),
                LocalDate.of(2024, 2, 29),
                Instant.parse("2024-02-29T10:00:00.123456Z").plusSeconds(step),
                new UUID(1, step % 2)));
      }
      assertThat(store.lines(ALL))
          .hasSize(4)
          .containsExactlyInAnyOrderElementsOf(store.lines(views.get("v")));
      assertThat(store.lines("SELECT n FROM by_words")).containsExactlyInAnyOrder("2", "1", "1");
      assertThat(store.lines("SELECT docs FROM grouped")).containsExactly("2", "2");
      assertThat(store.check()).hasSize(3).allMatch(check -> check.kept() && !check.differs());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void aColumnThatFollowsFromAGroupedKeyShowsItsLatestSpelling(Engine engine) throws SQLException {
    String sql = "SELECT id, branch, count(*) AS n FROM accounts GROUP BY id";
    try (TestDatabase database = engine.create();
        TestStore store = new TestStore(database, Map.of("v", sql))) {
      store.write(accounts.put(1L, "north", 5L));
      store.write(accounts.put(1L, "North", 5L));
      assertThat(store.lines(ALL)).containsExactly("1|North|1");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aTableThatIsNotOursIsNeverOverwritten(Engine engine) throws SQLException {
    try (TestDatabase database = engine.create()) {
      database.execute("CREATE TABLE v (precious INT)", "INSERT INTO v VALUES (1)");
      assertThatThrownBy(() -> new TestStore(database, Map.of("v", SUMS)))
          .isInstanceOf(OperatorException.class)
          .hasMessageContaining("exists and is not this view's");
      assertThat(database.lines(ALL)).containsExactly("1");
    }
  }

  @Test
  void aKeylessRowIsRetractedWithTheColumnsThatItsSourceDropped() throws SQLException {
    SourceDatabase.ModelTable notes = source.table("notes", 0, ID, BALANCE);
    Map<String, String> views =
        Map.of("v", "SELECT sum(balance) AS total FROM notes", "ids", "SELECT id FROM notes");
    try (TestDatabase database = Engine.SQLITE.create();
        TestStore store = new TestStore(database, views)) {
      store.write(notes.put(1L, 5L), notes.put(2L, 7L));
      notes.alter(ID);
      store.write(notes.delete(1L));

      assertThat(store.lines(ALL)).containsExactly("7");
      assertThat(store.lines("SELECT * FROM ids")).containsExactly("2");
    }
  }

  @Test
  void aSqliteCollationThatGroupsWouldLoseIsRefused() throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create()) {
      database.execute(
          "CREATE TABLE accounts (id INTEGER PRIMARY KEY, branch TEXT COLLATE NOCASE, balance INTEGER)");
      try (TestStore store = new TestStore(database, Map.of("v", SUMS))) {
        assertThatThrownBy(() -> store.write(accounts.put(1L, "a", 5L)))
            .isInstanceOf(OperatorException.class)
            .hasMessageContaining("COLLATE");
      }
    }
  }

  @Test
  void aViewWaitsForAllItsTables() throws SQLException {
    String sql = "SELECT a.id, b.city FROM accounts a LEFT JOIN Branches b ON a.branch = b.branch";
    SourceDatabase.ModelTable branches =
        source.table("branches", 1, BRANCH, column("city", Type.of(Kind.TEXT)));
    try (TestDatabase database = Engine.SQLITE.create();
        TestStore store = new TestStore(database, Map.of("v", sql))) {
      store.write(accounts.put(1L, "a", 5L), accounts.put(2L, "b", 5L));
      assertThat(store.check()).containsExactly(new ViewCheck("v", false, 0, 0));

      store.write(branches.put("a", "Oslo"));
      assertThat(store.lines(ALL)).containsExactlyInAnyOrder("1|Oslo", "2|null");
    }
  }

  @Test
  void joinColumnsAreIndexedOnlyWhereThatIsAllowed() throws SQLException {
    Map<String, String> views =
        Map.of("v", "SELECT a.id FROM accounts a JOIN accounts b ON a.branch = b.branch");
    String indexes = "SELECT tbl_name FROM sqlite_master WHERE name LIKE 'afterimage_join_%'";
    try (TestDatabase database = Engine.SQLITE.create()) {
      try (TestStore store = new TestStore(database, views, "name=sink", "auto.evolve=false")) {
        store.write(accounts.put(1L, "a", 5L));
        assertThat(store.lines(ALL)).containsExactly("1");
        assertThat(store.lines(indexes)).isEmpty();
      }
      new TestStore(database, views).close();
      new TestStore(database, views).close();
      assertThat(database.lines(indexes)).containsExactly("accounts");
    }
  }

  @Test
  void onlyItsOwnConnectorRetiresAViewAndMayBringItBack() throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create()) {
      try (TestStore store = new TestStore(database, Map.of("v", SUMS), "name=bank")) {
        store.write(accounts.put(1L, "a", 5L));
      }
      try (TestStore other = new TestStore(database, "name=shop")) {
        other.write(accounts.put(1L, "a", 6L));
        assertThat(other.lines(ALL)).containsExactly("a|6");

        new TestStore(database, "name=bank").close();
        other.write(accounts.put(1L, "a", 7L));
        assertThat(other.lines(ALL)).containsExactly("a|6");
        assertThat(other.lines("SELECT name FROM sqlite_master WHERE name LIKE '%groups'"))
            .isEmpty();
        assertThat(other.check()).isEmpty();

        new TestStore(database, Map.of("v", SUMS), "name=bank").close();
        other.write(accounts.put(2L, "a", 1L));
        assertThat(other.lines(ALL)).containsExactly("a|8");
      }
    }
  }

  @Test
  void aDroppedTableIsFilledAgainAtTheNextStart() throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create()) {
      try (TestStore store = new TestStore(database, Map.of("v", SUMS))) {
        store.write(accounts.put(1L, "a", 5L));
      }
      database.execute("DROP TABLE v");
      new TestStore(database, Map.of("v", SUMS)).close();
      assertThat(database.lines(ALL)).containsExactly("a|5");
    }
  }

  @Test
  void aChangedViewKeepsItsTableWhileItsColumnsStay() throws SQLException {
    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      try (TestStore store = new TestStore(database, Map.of("v", SUMS))) {
        store.write(accounts.put(1L, "a", 5L));
      }
      database.execute("CREATE VIEW report AS SELECT * FROM v");
      new TestStore(database, Map.of("v", SUMS.replace("(balance)", "(balance + 1)"))).close();
      assertThat(database.lines("SELECT * FROM report")).containsExactly("a|6");
    }
  }

  @ParameterizedTest
  @EnumSource(names = "MYSQL", mode = EnumSource.Mode.EXCLUDE)
  void whatUsersBuiltOnAViewsTableOutlivesItsColumns(Engine engine) throws SQLException {
    String first = "SELECT id, balance FROM accounts";
    try (TestDatabase database = engine.create()) {
      try (TestStore store = new TestStore(database, Map.of("v", first))) {
        store.write(accounts.put(1L, "a", 5L));
      }
      database.execute(
          "CREATE VIEW report AS SELECT id FROM v",
          "CREATE INDEX by_id ON v (id)",
          "CREATE INDEX by_balance ON v (balance)");
      Map<String, List<String>> indexesAfter = new LinkedHashMap<>();
      indexesAfter.put(
          first.replace(" FROM", ", id + 1 AS more FROM"), List.of("by_id", "by_balance"));
      indexesAfter.put("SELECT balance + 1 AS more, id FROM accounts", List.of("by_id"));

      for (Map.Entry<String, List<String>> step : indexesAfter.entrySet()) {
        try (TestStore store = new TestStore(database, Map.of("v", step.getKey()))) {
          store.write(accounts.put(1L, "b", 1L));
          assertThat(store.lines("SELECT report.id, more FROM report, v")).containsExactly("1|2");
          assertThat(store.session.ddl().indexes(new TableName(null, "v")))
              .map(ExistingIndex::name)
              .filteredOn(name -> name.startsWith("by_"))
              .containsExactlyInAnyOrderElementsOf(step.getValue());
        }
      }
    }
  }

  @Test
  void aDependentOfAViewsTableHoldsUpOnlyTheTablesThatTheViewReads() {
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestSink sink = TestSink.on(database, "views=v", "views.v.sql=SELECT * FROM t")) {
      sink.send(TestEvent.create(1, TestEvent.row("id", 1, "n", 1)));
      database.execute("CREATE MATERIALIZED VIEW frozen AS SELECT n FROM v");
      sink.send(TestEvent.create(2, TestEvent.row("id", 2, "n", 1, "added", 1)));

      List<TestEvent> wider = sink.append(TestEvent.create(3, TestEvent.row("id", 3, "n", 1.5)));
      assertThat(sink.tryReplay(wider).err()).contains("[frozen]");
      sink.send(TestEvent.create(4, TestEvent.row("id", 4)).table("other"));

      assertThat(database.lines("SELECT id FROM other")).containsExactly("4");
    }
  }

  @Test
  void anErrorInAViewStopsTheBatchAndBlamesNoRecord() throws SQLException {
    try (TestDatabase database = Engine.POSTGRESQL.create();
        TestStore store =
            new TestStore(database, Map.of("v", "SELECT 10 / balance AS share FROM accounts"))) {
      store.write(accounts.put(1L, "a", 5L));
      assertThatThrownBy(() -> store.write(accounts.put(2L, "a", 0L)))
          .isInstanceOf(OperatorException.class)
          .hasMessageContaining("views.v.sql");
      assertThat(database.lines("SELECT id FROM accounts")).containsExactly("1");

      store.write(accounts.put(3L, "a", 2L));
      assertThat(store.lines(ALL)).containsExactlyInAnyOrder("2", "5");
    }
  }

  @Test
  void moreGroupsThanFitInMemoryAtOnceAreAllKept() throws SQLException {
    String sql = "SELECT id, sum(balance) AS total FROM accounts GROUP BY id";
    try (TestDatabase database = Engine.SQLITE.create();
        TestStore store = new TestStore(database, Map.of("v", sql))) {
      store.write(LongStream.range(0, 20_100).mapToObj(id -> accounts.put(id, "a", 2L)).toList());
      assertThat(store.lines("SELECT count(*), sum(total) FROM v")).containsExactly("20100|40200");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          SELECT balanse FROM accounts # no column balanse among [id, branch, balance]
          SELECT x.id FROM accounts # no table goes by the name x
          SELECT branch, count(*) FROM accounts # neither in GROUP BY nor in an aggregate
          SELECT id FROM accounts a JOIN notes n ON a.id = n.id # id is ambiguous
          SELECT a.id, n.id FROM accounts a JOIN notes n ON a.id = n.id # give it another with AS
          SELECT * FROM accounts a JOIN accounts b USING (branch) UNION SELECT 1, 2, 3, 4, 5 FROM notes # order of *
          SELECT id FROM v # the view v reads itself
          SELECT id FROM accounts UNION SELECT id, branch FROM accounts # same number of columns
          SELECT (SELECT id, id FROM notes) AS x FROM accounts # has 2 columns in place of 1
          SELECT id FROM accounts HAVING id > 1 # neither GROUP BY nor an aggregate
          SELECT (SELECT sum(balance) FROM notes) AS x FROM accounts # only columns of an outer query
          SELECT (SELECT x FROM (SELECT balance AS x FROM notes) n) AS y FROM accounts # an outer query
          SELECT date_trunc('day', id) AS d FROM accounts # SQLite says
          """)
  void whatOnlyTheTablesRevealIsRefusedWithItsReason(String sql, String reason)
      throws SQLException {
    try (TestDatabase database = Engine.SQLITE.create();
        TestStore store = new TestStore(database)) {
      store.write(List.of(accounts.put(1L, "a", 5L), source.table("notes", 0, ID).put(1L)));
      assertThatThrownBy(() -> new TestStore(database, Map.of("v", sql)))
          .isInstanceOf(OperatorException.class)
          .hasMessageContaining(reason);
      assertThat(store.check()).isEmpty();
    }
  }
}
