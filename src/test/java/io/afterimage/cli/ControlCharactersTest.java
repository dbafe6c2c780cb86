package io.afterimage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names come from the source, and must neither steer a terminal nor forge a line of a log. */
class ControlCharactersTest {
  private static final String NAME = "a\\u001b[2J\\u009b\\nforged";
  private static final String TRUE_NAME = "a\u001b[2J\u009b\nforged";
  private static final String RAW = "[\\p{Cc}&&[^\\n]]|(?m)^forged";
  private static final String EVENT =
      """
      {"topic":"%1$s","key":{"id":1},"value":{"op":"u","source":{"lsn":%2$s},
       "after":{"id":1,"%1$s":"__debezium_unavailable_value"},"transaction":%3$s}}
      """;
  private static final String GOOD = EVENT.formatted(NAME, 1, null);
  private static final String BAD = EVENT.formatted(NAME, "\"soon\"", null);

  private final TestDatabase database = Engine.SQLITE.create();

  @AfterEach
  void drop() {
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "replay -",
        "replay - --set=errors.tolerance=all",
        "replay - --set=errors.tolerance=all --set=transactions.atomic=true",
        "status",
        "status --json",
        "verify",
        "verify --json",
        "rebuild --json",
        "history --table=none --key=id=1"
      })
  void noCommandPrintsOrLogsThemRaw(String command) {
    String staged = EVENT.formatted(NAME, 2, "{\"id\":\"" + NAME + "\",\"total_order\":1}");
    PrintStream err = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    Cli cli;
    try {
      Cli.on(database.url(), "replay -", GOOD).success();
      cli = Cli.on(database.url(), command, staged + BAD);
    } finally {
      System.setErr(err);
    }

    assertThat(cli.out() + cli.err()).contains("forged").doesNotContainPattern(RAW);
    assertThat(log.toString(UTF_8)).contains("forged").doesNotContainPattern(RAW);
  }

  @Test
  void scriptThatGoesToAFileStillHoldsTheTrueName() {
    assertThat(Cli.on(database.url(), "ddl -", GOOD).success()).contains(TRUE_NAME);
  }

  @Test
  void jsonStillHoldsTheTrueName() throws IOException {
    Cli.on(database.url(), "replay -", GOOD).success();

    String json = Cli.on(database.url(), "status --json").success();

    assertThat(new ObjectMapper().readTree(json).at("/tables/0/table").asText())
        .isEqualTo(TRUE_NAME);
  }
}
