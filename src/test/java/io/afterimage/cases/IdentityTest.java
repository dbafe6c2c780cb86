package io.afterimage.cases;

import static io.afterimage.testkit.TestEvent.envelope;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two things are never taken for one in silence. */
class IdentityTest {
  private static final String LEAN = "changelog.enabled=false";
  private static final List<String> BATCH_SIZES = List.of("batch.size=1", "batch.size=99");

  @Test
  void verifyTellsAnEmptyArrayFromAnArrayOfOneNull() {
    Case.of("order/verify-empty-array-and-null-element").holdsOn(Engine.POSTGRESQL);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void keysThatAnAdoptedCollationMergesMakeTheTableSuspect(Engine engine) {
    Case.of("order/adopted-collation-merges-keys")
        .withOutcome(2)
        .holdsOn(engine)
        .holdsOn(engine, LEAN);
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, varchar(9) COLLATE utf8mb4_0900_ai_ci, é",
    "MARIADB, varchar(9) COLLATE utf8mb4_bin, 'e '",
    "POSTGRESQL, citext, E",
    "POSTGRESQL, text COLLATE loose, E",
    "SQLITE, text COLLATE NOCASE, E",
    "SQLITE, text COLLATE RTRIM, 'e '",
    "DUCKDB, varchar COLLATE NOACCENT, é"
  })
  void twoKeysInOneRowAreMarkedUntilOneIsDeleted(Engine engine, String type, String lookalike) {
    for (String batchSize : BATCH_SIZES) {
      try (TestDatabase db = adopted(engine, type)) {
        replay(db, batchSize, event("c", 1, "e", "first"), event("c", 2, "x", "other"));
        assertThat(suspects(db)).isEmpty();

        replay(db, batchSize, event("c", 3, lookalike, "second"));
        assertThat(suspects(db)).containsExactly("keys_merged [{\"code\":\"e\"}]");

        replay(db, batchSize, event("d", 4, "e", null));
        assertThat(rows(db)).containsExactly("x|other", lookalike + "|second");
        assertThat(suspects(db)).isEmpty();

        replay(
            db, batchSize, event("c", 5, "k" + lookalike, "third"), event("c", 6, "ke", "third"));
        assertThat(suspects(db)).singleElement().asString().startsWith("keys_merged");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, varchar(9) COLLATE utf8mb4_general_ci",
    "POSTGRESQL, citext",
    "SQLITE, text COLLATE NOCASE",
    "DUCKDB, varchar COLLATE NOCASE"
  })
  void aKeyThatChangesItsCaseIsNoCollisionWhicheverPartitionComesFirst(Engine engine, String type) {
    for (String[] settings :
        new String[][] {{"batch.size=1"}, {"batch.size=99"}, {"batch.size=1", LEAN}}) {
      try (TestDatabase db = adopted(engine, type)) {
        List<TestEvent> events = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        // Each key's new spelling comes at another place among the old one's three changes.
        for (int index = 0; index <= 3; index++) {
          String old = "k" + index;
          List<TestEvent> life =
              new ArrayList<>(
                  List.of(
                      event("c", 1, old, "a"), event("u", 2, old, "b"), event("d", 3, old, null)));
          life.add(index, event("c", 3, "K" + index, "v" + index));
          events.addAll(life);
          expected.add("K" + index + "|v" + index);
        }
        TestSink.on(db, settings).replay(events);

        assertThat(rows(db)).isEqualTo(expected);
        Cli.on(db.url(), "verify").success();
      }
    }
  }

  @Test
  void aRowThatAnotherSinkLeftInAnOldSpellingIsNoCollisionUnlessBothAreSeen() {
    try (TestDatabase db = adopted(Engine.SQLITE, "text COLLATE NOCASE")) {
      db.execute("INSERT INTO t VALUES ('a', 'old'), ('b', 'old'), ('c', 'old')");

      replay(db, "batch.size=9", event("u", 1, "A", "new"), event("d", 2, "B", null));
      assertThat(rows(db)).containsExactly("A|new", "c|old");
      assertThat(suspects(db)).isEmpty();

      replay(db, "batch.size=9", event("u", 3, "a", "twin"), event("c", 4, "C", "twin"));
      assertThat(suspects(db)).singleElement().asString().contains("\"A\"", "\"c\"");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void aViewFollowsAKeyThatChangesItsCase(Engine engine) {
    try (TestDatabase db = adopted(engine, "varchar(9) COLLATE utf8mb4_general_ci")) {
      TestSink.on(db, "views=copy", "views.copy.sql=SELECT code, v FROM t")
          .replay(event("c", 1, "a", "1"), event("c", 2, "b", "2"))
          .replay(event("d", 3, "a", null), event("c", 3, "A", "3"), event("c", 4, "B", "4"))
          .replay(event("d", 4, "b", null));

      assertThat(db.lines("SELECT code, v FROM copy ORDER BY v")).containsExactly("A|3", "B|4");
    }
  }

  @Test
  void aSnapshotEndsTheMarkOnlyOnceTheCollationTellsTheKeysApart() {
    try (TestDatabase db = adopted(Engine.MARIADB, "varchar(9) COLLATE utf8mb4_general_ci")) {
      replay(db, "batch.size=9", event("r", 1, "a", "lower"), event("r", 1, "A", "upper"));
      replay(db, "batch.size=9", event("r", 2, "a", "lower"), event("r", 2, "A", "upper"));
      assertThat(suspects(db)).hasSize(1);

      db.execute("ALTER TABLE t MODIFY code varchar(9) COLLATE utf8mb4_nopad_bin");
      replay(db, "batch.size=9", event("r", 3, "a", "lower"), event("r", 3, "A", "upper"));
      assertThat(rows(db)).containsExactly("a|lower", "A|upper");
      assertThat(suspects(db)).isEmpty();
    }
  }

  @Test
  void keysThatOnlyTheIndexMergesAreMarked() {
    try (TestDatabase db = Engine.SQLITE.create()) {
      db.execute("CREATE TABLE t (code text, v text, PRIMARY KEY (code COLLATE NOCASE))");

      replay(db, "batch.size=1", event("c", 1, "a", "first"), event("c", 2, "A", "second"));

      assertThat(suspects(db)).singleElement().asString().startsWith("keys_merged");
    }
  }

  @Test
  void aColumnThatStripsItsKeysPaddingIsNoCollision() {
    try (TestDatabase db = adopted(Engine.MARIADB, "char(3) COLLATE utf8mb4_general_ci")) {
      replay(db, "batch.size=1", event("c", 1, "a  ", "one"), event("u", 2, "a  ", "two"));

      assertThat(rows(db)).containsExactly("a|two");
      assertThat(suspects(db)).isEmpty();
    }
  }

  @Test
  void twoSourceTablesThatShareKeysMakeTheTableSuspect() {
    Case.of("order/two-schemas-one-table")
        .withOutcome(1)
        .holdsOn(Engine.SQLITE)
        .holdsOn(Engine.SQLITE, LEAN);
  }

  @ParameterizedTest
  @CsvSource({"c, shop, t2", "r, shop, t2", "c, west, t", "r, west, t"})
  void shardsWithEqualColumnsAreMarkedWhereTheirKeysCollide(
      String op, String server, String table) {
    for (String batchSize : BATCH_SIZES) {
      try (TestDatabase db = Engine.SQLITE.create()) {
        replay(
            db,
            batchSize,
            event(op, 1, "a", "east's"),
            event(op, 2, "b", "alike"),
            from(server, table, event(op, 3, "a", "west's")),
            from(server, table, event(op, 4, "b", "alike")),
            from(server, table, event(op, 5, "c", "only")));

        assertThat(suspects(db)).containsExactly("sources_merged [{\"code\":\"a\"}]");
      }
    }
  }

  @Test
  void aChangeFromATableWithOtherColumnsIsMarkedThoughItsInsertWasNeverSeen() {
    try (TestDatabase db = Engine.SQLITE.create()) {
      TestEvent other =
          from("shop", "t2", event("u", 2, "a", "b"))
              .with("/value/after", row("code", "a", "iban", "b"));
      replay(db, "batch.size=1", event("c", 1, "a", "a"), other);

      assertThat(suspects(db)).singleElement().asString().startsWith("sources_merged");
    }
  }

  @Test
  void anEarlyMigrationARowThatMovesAndARenamedTableAreNoFault() {
    for (String batchSize : BATCH_SIZES) {
      try (TestDatabase db = Engine.SQLITE.create()) {
        replay(
            db,
            batchSize,
            event("c", 1, "renamed", "a"),
            from("shop", "t2", event("u", 2, "renamed", "b")),
            event("c", 3, "moved", "a"),
            from("shop", "t2", event("c", 5, "moved", "c")),
            event("d", 4, "moved", null));
        replay(
            db,
            batchSize,
            from("west", "t2", event("c", 1, "early", "d"))
                .with("/value/after", row("code", "early", "added", 1, "v", "d")),
            event("c", 6, "late", "e"));

        assertThat(rows(db)).containsExactly("renamed|b", "moved|c", "early|d", "late|e");
        assertThat(suspects(db)).isEmpty();
      }
    }
  }

  private static TestDatabase adopted(Engine engine, String keyType) {
    TestDatabase db = engine.create();
    if (engine == Engine.POSTGRESQL) {
      db.execute(
          "CREATE EXTENSION citext",
          "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
    }
    db.execute("CREATE TABLE t (code " + keyType + " PRIMARY KEY, v varchar(9))");
    return db;
  }

  private static TestEvent event(String op, int lsn, String code, String value) {
    return envelope(op, null, value == null ? null : row("code", code, "v", value))
        .key(row("code", code))
        .source("lsn", lsn)
        .at(lsn);
  }

  private static TestEvent from(String server, String table, TestEvent event) {
    return event.source("name", server).source("table", table);
  }

  private static void replay(TestDatabase db, String setting, TestEvent... events) {
    TestSink.on(db, setting).replay(events);
  }

  private static List<String> rows(TestDatabase db) {
    return db.lines("SELECT code, v FROM t ORDER BY v");
  }

  private static List<String> suspects(TestDatabase db) {
    try {
      JsonNode status = new ObjectMapper().readTree(Cli.on(db.url(), "status --json").success());
      List<String> found = new ArrayList<>();
      status
          .at("/tables/0/suspects")
          .forEach(each -> found.add(each.get("reason").asText() + " " + each.get("keys")));
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
