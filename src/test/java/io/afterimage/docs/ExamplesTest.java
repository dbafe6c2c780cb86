package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the manual's worked examples, and compares the results with those that it shows. */
class ExamplesTest {
  private static final String REPLAY_CUSTOMERS =
      "replay - --set=topics=customers --set=primary.key.fields=id --set=changelog.views=true";

  /** At 10:00, 11:00 and 13:00 on 31 January 2026. */
  private static final String INSERT_UPDATE_DELETE =
      """
      {"op":"c","source":{"lsn":4101,"ts_ms":1769853600000},"after":{"id":7,"email":"a@example.com"}}
      {"op":"u","source":{"lsn":4104,"ts_ms":1769857200000},"after":{"id":7,"email":"b@example.com"}}
      {"op":"d","source":{"lsn":4113,"ts_ms":1769864400000},"before":{"id":7,"email":"b@example.com"}}
      """;

  @Test
  void aLateEventAndADuplicateGiveTheChangelogShown() {
    Page example = Page.of("guarantees").section("An example");
    List<Map<String, String>> shown = example.table();
    try (TestDatabase db = Engine.SQLITE.create()) {
      assertCommandsPrintWhatIsShown(example, db, example.blocks("jsonl").get(0));

      String columns = String.join(", ", shown.get(0).keySet());
      assertThat(db.lines("SELECT " + columns + " FROM customers_changelog ORDER BY position"))
          .map(line -> line.replace("null", ""))
          .isEqualTo(shown.stream().map(row -> String.join("|", row.values())).toList());
      assertThat(db.lines("SELECT email FROM customers")).containsExactly("c@example.com");
    }
  }

  @Test
  void aDeleteInATableWithNoKeyWaitsForItsRowAsShown() {
    List<Map<String, String>> steps = Page.of("keyless").section("An example").table();
    assertThat(steps).isNotEmpty();
    try (TestDatabase db = Engine.SQLITE.create()) {
      for (Map<String, String> step : steps) {
        String image = "d".equals(step.get("op")) ? "before" : "after";
        String event =
            "{\"op\":\"%s\",\"source\":{\"lsn\":%s},\"%s\":{\"page\":\"%s\"}}"
                .formatted(step.get("op"), step.get("lsn"), image, step.get("page"));
        Cli.on(db.url(), "replay - --set=topics=visits", event).success();

        assertThat(String.join(", ", db.lines("SELECT page FROM visits")))
            .isEqualTo(step.get("rows afterwards"));
        assertThat(db.lines("SELECT reason FROM afterimage_suspects"))
            .isEqualTo("".equals(step.get("waiting")) ? List.of() : List.of("gap"));
      }
    }
  }

  @Test
  void theViewsShownAreKept() {
    String[] views = Page.of("views").blocks("properties").get(0).lines().toArray(String[]::new);
    try (TestSink sink = TestSink.on(Engine.SQLITE, views)) {
      sink.send(
          TestEvent.create(1, TestEvent.row("id", 1, "branch", "north", "balance", 50))
              .table("accounts"),
          TestEvent.create(2, TestEvent.row("id", 2, "branch", "south", "balance", 70))
              .table("accounts"));

      assertThat(sink.sortedLines("SELECT * FROM by_branch"))
          .containsExactly("north|1|50", "south|1|70");
      assertThat(sink.sortedLines("SELECT * FROM large")).containsExactly("south");
    }
  }

  @Test
  void timeTravelGivesTheRowsShown() {
    Page page = Page.of("time-travel");
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), REPLAY_CUSTOMERS, INSERT_UPDATE_DELETE).success();

      assertCommandsPrintWhatIsShown(page, db, "");
      assertThat(page.statements())
          .map(db::lines)
          .containsExactly(List.of("7|b@example.com"), List.of("7|b@example.com|null"), List.of());
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, id", "MYSQL, id", "DUCKDB, id", "SQLITE, id", "SQLITE, ''"})
  void thePointInTimeQueryAgreesWithAsOfOnAnAdoptedTable(Engine engine, String key) {
    String changes =
        """
        {"op":"u","source":{"lsn":1,"ts_ms":1769857200000},"before":{"id":1,"email":"a"},"after":{"id":1,"email":"x"}}
        {"op":"d","source":{"lsn":2,"ts_ms":1769860800000},"before":{"id":2,"email":"b"}}
        """;
    String truncate =
        """
        {"op":"t","source":{"lsn":3,"ts_ms":1769864400000}}
        {"op":"c","source":{"lsn":4,"ts_ms":1769868000000},"after":{"id":4,"email":"d"}}
        """;
    String replay = REPLAY_CUSTOMERS.replace("fields=id", "fields=" + key);
    try (TestDatabase db = engine.create()) {
      db.execute(
          "CREATE TABLE customers (id BIGINT %s, email VARCHAR(20))"
              .formatted(key.isEmpty() ? "" : "PRIMARY KEY"),
          "INSERT INTO customers VALUES (1, 'a'), (2, 'b'), (3, 'c')");
      Cli.on(db.url(), replay, changes).success();
      assertRowsAt(db, "10:00", "1|a", "2|b", "3|c");
      assertRowsAt(db, "12:00", "1|x", "3|c");

      Cli.on(db.url(), replay, changes + truncate).success();
      assertRowsAt(db, "14:00", "4|d");
      assertBeforeTheHorizon(db, "12:00");
    }
  }

  @Test
  void thePointInTimeQueryNamesTheHorizonOfAPrunedTable() {
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), REPLAY_CUSTOMERS, INSERT_UPDATE_DELETE).success();
      Cli.on(db.url(), "prune --before=2026-01-31T11:30Z").success();

      assertBeforeTheHorizon(db, "10:30");
      assertRowsAt(db, "11:00", "7|b@example.com");
    }
  }

  private static void assertRowsAt(TestDatabase db, String time, String... rows) {
    assertThat(pointInTime(db, time))
        .map(row -> row.replace("|null", ""))
        .containsExactlyInAnyOrder(rows);
    assertThat(asOf(db, time).success().lines())
        .map(json -> json.replaceAll(".*:(\\d+),.*:\"(.*)\"}", "$1|$2"))
        .containsExactlyInAnyOrder(rows);
  }

  private static void assertBeforeTheHorizon(TestDatabase db, String time) {
    assertThat(pointInTime(db, time)).singleElement().asString().startsWith("null|null|2026-01-31");
    assertThat(asOf(db, time).err()).contains("before the horizon");
  }

  /** Where the view's times have a zone, the manual's literals need one to mean UTC. */
  private static List<String> pointInTime(TestDatabase db, String time) {
    String zone = db.engine() == Engine.POSTGRESQL || db.engine() == Engine.DUCKDB ? "+00" : "";
    String query = Page.of("time-travel").statements().get(1);
    return db.lines(query.replace("12:00:00.000", time + ":00.000" + zone));
  }

  private static Cli asOf(TestDatabase db, String time) {
    return Cli.on(db.url(), "as-of --table=customers --json --time=2026-01-31T" + time + "Z");
  }

  /** Runs each command of the page's console block on this database, with the events as input. */
  private static void assertCommandsPrintWhatIsShown(Page page, TestDatabase db, String events) {
    Page console = new Page(page.blocks("console").get(0));
    List<String> commands = console.matches("(?m)^\\$ bin/afterimage (.*)$");
    assertThat(commands).isNotEmpty();
    StringBuilder printed = new StringBuilder();
    for (String command : commands) {
      String words =
          command.replaceAll(" --(config|jdbc-url) \\S+", "").replace("events.jsonl", "-");
      printed.append("$ bin/afterimage ").append(command).append('\n');
      printed.append(Cli.on(db.url(), words, events).success());
    }
    assertThat(printed.toString()).isEqualToNormalizingNewlines(console.text());
  }
}
