package io.afterimage;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Opens a database that an earlier build wrote. If this fails, users' databases would too. Only
 * while a format is unreleased may -Dafterimage.regenerate=true write its fixture again.
 */
class StoredFormatTest {
  private static final Path FOLDER = Path.of("src/test/resources/format-1");
  private static final Path DUMP = FOLDER.resolve("database.sql");
  private static final String CONFIG = " --config=" + FOLDER.resolve("connector.properties");

  @AutoClose private final TestDatabase db = Engine.SQLITE.create();

  @BeforeAll
  static void regenerateIfAsked() throws IOException {
    if (Boolean.getBoolean("afterimage.regenerate")) {
      try (TestDatabase fresh = Engine.SQLITE.create()) {
        replay(fresh, "written.jsonl");
        Files.writeString(DUMP, String.join(";\n", dump(fresh)) + ";\n");
      }
    }
  }

  @BeforeEach
  void load() throws IOException {
    db.execute(("BEGIN;\n" + Files.readString(DUMP) + "COMMIT").split(";\r?\n", -1));
  }

  @Test
  void theFixtureIsSoundAndItsPastCanBeRead() {
    Cli.on(db.url(), "verify").success();

    assertThat(Cli.on(db.url(), "status").success()).containsPattern("700 .* its END record");
    assertThat(Cli.on(db.url(), "as-of --table=orders --lsn=100 --json").success())
        .hasLineCount(1)
        .contains("truncated");
  }

  @Test
  void whatItHoldsIsKnownAsARepeat() {
    List<String> before = db.lines("SELECT * FROM orders_changelog");

    assertThat(replay(db, "written.jsonl")).contains("\"applied\":0,");
    assertThat(db.lines("SELECT * FROM orders_changelog")).isEqualTo(before);
    assertThat(db.lines("SELECT page FROM visits")).containsExactly("home", "home");
  }

  @Test
  void writingGoesOnWhereItStopped() {
    assertThat(replay(db, "later.jsonl")).contains("\"staged_transactions\":[]");

    assertThat(db.lines("SELECT id, shop, total, note FROM orders ORDER BY id"))
        .containsExactly("2|north|25|new", "4|south|40|null", "5|south|50|null", "6|north|60|null");
    assertThat(db.lines("SELECT before_origin, before_total FROM orders_changelog WHERE lsn = 900"))
        .containsExactly("restored|20");
    assertThat(db.lines("SELECT page FROM visits")).containsExactly("home");
    assertThat(db.lines("SELECT shop, n, total, top FROM by_shop ORDER BY shop"))
        .containsExactly("north|2|85|60", "south|2|90|50");
    Cli.on(db.url(), "verify").success();
  }

  @Test
  void everyCommandRefusesANewerFormatUntouched() throws IOException {
    db.execute("UPDATE afterimage_format SET version = 2", "DROP TABLE afterimage_progress");
    List<String> before = dump(db);
    String events = Files.readString(FOLDER.resolve("later.jsonl"));

    for (String command : Cli.ON_A_DATABASE) {
      assertRefused(Cli.on(db.url(), command + CONFIG, events));
      assertThat(dump(db)).as(command).isEqualTo(before);
    }
  }

  /** Replay runs the connector's own task, and leaves this check to it. */
  @ParameterizedTest
  @EnumSource(Engine.class)
  void aTaskCreatesNothingBesideANewerFormat(Engine engine) {
    try (TestDatabase newer = engine.create()) {
      newer.execute(
          "CREATE TABLE afterimage_format (version BIGINT PRIMARY KEY)",
          "INSERT INTO afterimage_format VALUES (2)");

      assertRefused(Cli.on(newer.url(), "replay " + FOLDER.resolve("written.jsonl") + CONFIG));

      String tables =
          switch (engine) {
            case SQLITE -> "SELECT name FROM sqlite_master WHERE type = 'table'";
            case MARIADB, MYSQL -> "SHOW TABLES";
            case POSTGRESQL, DUCKDB ->
                "SELECT table_name FROM information_schema.tables"
                    + " WHERE table_schema = current_schema()";
          };
      assertThat(newer.lines(tables)).containsExactly("afterimage_format");
      assertThat(newer.lines("SELECT version FROM afterimage_format")).containsExactly("2");
    }
  }

  private static void assertRefused(Cli run) {
    assertThat(run.status()).as(run.err()).isEqualTo(1);
    assertThat(run.err()).hasLineCount(1).contains("format 2", "Nothing was changed");
  }

  private static String replay(TestDatabase into, String file) {
    return Cli.on(into.url(), "replay --json " + FOLDER.resolve(file) + CONFIG).success();
  }

  private static List<String> dump(TestDatabase of) {
    List<String> statements =
        new ArrayList<>(
            of.lines("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid"));
    for (String table : of.lines("SELECT name FROM sqlite_master WHERE type = 'table'")) {
      List<String> cells =
          of.lines("SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('" + table + "')");
      statements.addAll(
          of.lines(
              "SELECT 'INSERT INTO \"%1$s\" VALUES (' || %2$s || ')' FROM \"%1$s\""
                  .formatted(table, String.join(" || ', ' || ", cells))));
    }
    return statements;
  }
}
