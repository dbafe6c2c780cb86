package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Corpus;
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

class OperatingPageTest {
  private static final Page PAGE = Page.of("operating");

  /** A new column, a wider type and a wider key, a truncate, and a table with no key. */
  private static final String EVENTS =
      """
      {"key":{"id":1},"value":{"op":"c","source":{"table":"t","lsn":1,"ts_ms":1},"after":{"id":1,"n":1}}}
      {"key":{"id":2},"value":{"op":"c","source":{"table":"t","lsn":2,"ts_ms":2},"after":{"id":2,"n":2,"s":"a"}}}
      {"op":"t","source":{"table":"t","lsn":3,"ts_ms":3}}
      {"key":{"id":2},"value":{"op":"c","source":{"table":"t","lsn":4,"ts_ms":4},"after":{"id":2,"n":2.5,"s":"a"}}}
      {"key":{"id":2.5},"value":{"op":"c","source":{"table":"t","lsn":5,"ts_ms":5},"after":{"id":2.5,"n":3,"s":"b"}}}
      {"op":"c","source":{"table":"bag","lsn":6,"ts_ms":6},"after":{"x":1}}
      {"op":"d","source":{"table":"bag","lsn":7,"ts_ms":7},"before":{"x":1}}
      """;

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void theRightsShownAreEnough(Engine engine) {
    try (TestDatabase db = engine.create()) {
      grantOnlyWhatThePageShows(db);
      String writer = urlOf("writer", db);
      String reader = urlOf("reader", db);

      for (String event : EVENTS.lines().toList()) {
        Cli.withInput(
                event,
                "replay",
                "-",
                "--jdbc-url=" + writer,
                "--set=changelog.views=true",
                "--set=views=sums",
                "--set=views.sums.sql=SELECT a.id, SUM(b.n) AS n, MAX(b.n) AS top"
                    + " FROM t a JOIN t b ON a.n = b.n GROUP BY a.id")
            .success();
      }
      String transactions = String.join("\n", Corpus.of("pg-transactions").eventLines());
      Cli.on(writer, "replay - --set=transactions.atomic=true", transactions).success();
      assertThat(db.lines("SELECT COUNT(*) FROM sums")).containsExactly("2");

      assertThat(Cli.on(reader, "history --table=t --key=id=2").success()).contains("2.5");
      assertThat(Cli.on(reader, "as-of --table=t --lsn=2 --json").success()).hasLineCount(2);
      assertThat(Cli.on(reader, "status").success()).contains("bag");
      Cli.on(reader, "verify --table=t --source-table=t --source-url=" + reader).success();
      db.execute("DELETE FROM t");
      assertThat(Cli.on(reader, "rebuild").status()).isEqualTo(1);
      Cli.on(writer, "rebuild").success();
      Cli.on(writer, "prune --older-than=P1D").success();
      Cli.on(reader, "verify").success();
    }
  }

  @Test
  void everyMessageQuotedIsOneThatTheCodeHas() throws IOException {
    StringBuilder code = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        code.append(Files.readString(file).replaceAll("\"\\s+\\+ \"", ""));
      }
    }

    List<String> quoted =
        PAGE.section("When a task stops").table().stream()
            .map(row -> row.get("the message says").replace("`", ""))
            .toList();

    assertThat(quoted).isNotEmpty().allMatch(message -> code.indexOf(message) >= 0);
  }

  private static void grantOnlyWhatThePageShows(TestDatabase db) {
    boolean postgres = db.engine() == Engine.POSTGRESQL;
    if (postgres) {
      db.execute(
          "REVOKE ALL ON DATABASE " + db.name() + " FROM PUBLIC",
          "REVOKE ALL ON SCHEMA public FROM PUBLIC");
    }
    db.execute(
        PAGE.section(postgres ? "PostgreSQL" : "MariaDB and MySQL").statements().stream()
            .map(sql -> sql.replace("replica", db.name()).replace("sink_", db.name() + "_"))
            .toArray(String[]::new));
  }

  private static String urlOf(String role, TestDatabase db) {
    return db.url()
        .replaceFirst(
            "user=[^&]*&password=[^&]*", "user=" + db.name() + "_" + role + "&password=change-me");
  }
}
