package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
  void timeTravelGivesTheRowsShown() {
    Page page = Page.of("time-travel");
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), REPLAY_CUSTOMERS, INSERT_UPDATE_DELETE).success();

      assertCommandsPrintWhatIsShown(page, db, "");
      List<String> rowAtNoon = List.of("7|b@example.com");
      List<String> rowsNow = List.of();
      assertThat(page.statements()).map(db::lines).containsExactly(rowAtNoon, rowsNow);
    }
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
