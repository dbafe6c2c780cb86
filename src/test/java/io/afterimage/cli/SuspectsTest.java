package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.change.entry.Suspect.Reason;
import io.afterimage.store.Marks;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the commands say of suspect marks. */
class SuspectsTest {
  private static final String EVENTS =
      """
      {"key":{"id":1},"value":{"op":"c","source":{"table":"t","lsn":1},"after":{"id":1,"v":"a"}}}
      {"key":{"id":1},"value":{"op":"c","source":{"table":"u","lsn":2},"after":{"id":1,"v":"a"}}}
      """;

  @ParameterizedTest
  @EnumSource(Engine.class)
  void statusGroupsMarksByReasonAndColumnUntilTheyAreDismissed(Engine engine) throws Exception {
    try (TestDatabase db = engine.create()) {
      Cli.on(db.url(), "replay -", EVENTS).success();
      Marks.raise(db, "t", Reason.GAP, "v", 1, 2, 3, 4, 5, 6, 7);
      Marks.raise(db, "t", Reason.GAP, null, 8);
      Marks.raise(db, "t", Reason.OUTRANKED, null);

      JsonNode status = json(Cli.on(db.url(), "status --json").success());
      assertThat(status.at("/tables/0/suspects"))
          .map(
              s ->
                  s.get("reason")
                      + " "
                      + s.get("column")
                      + " "
                      + s.get("count")
                      + " "
                      + s.get("keys").size())
          .containsExactly("\"gap\" null 1 1", "\"gap\" \"v\" 7 5", "\"outranked\" null 1 0");
      assertThat(status.at("/tables/0/suspects/0/remedy").asText()).isEqualTo(Reason.GAP.remedy());
      assertThat(status.at("/tables/0/suspects/0/keys")).hasToString("[{\"id\":8}]");
      assertThat(status.at("/tables/1/suspects")).hasToString("[]");
      Cli check = Cli.on(db.url(), "status --check");
      assertThat(check.status()).isEqualTo(1);
      assertThat(List.of(check.out(), Cli.on(db.url(), "status").success()))
          .allSatisfy(
              text ->
                  assertThat(text)
                      .contains(
                          "t: suspect, gap in column v", "id=5 and 2 more", Reason.GAP.remedy())
                      .doesNotContain("u: suspect"));

      db.execute("DELETE FROM afterimage_suspects WHERE table_name = 't'");
      Cli.on(db.url(), "status --check").success();
    }
  }

  @Test
  void verifyFailsOnTheMarksOfTheTablesThatItChecks() throws Exception {
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), "replay -", EVENTS).success();
      Marks.raise(db, "t", Reason.UNKNOWN_VALUE, "v", 1);

      Cli text = Cli.on(db.url(), "verify");
      assertThat(text.status()).isEqualTo(1);
      assertThat(text.out())
          .contains("t: suspect, unknown_value in column v", "Keys: id=1.")
          .doesNotContain("No differences");
      JsonNode check = json(Cli.on(db.url(), "verify --json").out()).at("/checks/2");
      assertThat(check.get("suspects").asInt()).isEqualTo(1);
      assertThat(check.at("/findings/0/reason").asText()).isEqualTo("unknown_value");
      Cli.on(db.url(), "verify --table=u").success();
    }
  }

  @Test
  void aMarkOutlivesTheKeyThatItWasAbout() throws Exception {
    try (TestDatabase db = Engine.SQLITE.create()) {
      Cli.on(db.url(), "replay -", EVENTS).success();
      Marks.raise(db, "t", Reason.GAP, null, 1);
      Cli.on(
              db.url(),
              "replay -",
              EVENTS
                  .replace("\"t\"", "\"w\"")
                  .replace("{\"id\":1}", "{\"id\":1,\"v\":\"a\"}")
                  .lines()
                  .findFirst()
                  .get())
          .success();
      db.execute("UPDATE afterimage_suspects SET table_name = 'w'");

      assertThat(Cli.on(db.url(), "status").success())
          .contains("w: suspect")
          .doesNotContain("Keys");
    }
  }

  @Test
  void theManualExplainsEveryReason() throws IOException {
    assertThat(Files.readString(Path.of("docs/repair.md")))
        .contains(
            Stream.of(Reason.values()).map(reason -> "| `" + reason.label() + "` |").toList());
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text);
  }
}
