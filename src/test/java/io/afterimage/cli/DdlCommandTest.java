package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlCommandTest {
  private static final List<String> EVOLVING = Corpus.of("pg-schema-change").eventLines();
  private static final String NO_DDL = "schema.evolution=none";
  private static final String VIEWS = "changelog.views=true";

  @ParameterizedTest
  @ValueSource(strings = {"sqlite"})
  void printsStatementsAndCreatesNoFile(String database, @TempDir Path folder) {
    Cli ddl = run("ddl", "jdbc:" + database + ":" + folder.resolve("new.db"), EVOLVING);

    assertThat(ddl.status()).as(ddl.err()).isZero();
    assertThat(ddl.out()).contains("CREATE TABLE", "items_changelog", "afterimage_format");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void statementsTakeADatabaseFromWhereItIsAndLeaveNothingToDo(Engine engine) {
    try (TestDatabase db = engine.create()) {
      succeed("replay", db.url(), EVOLVING.subList(0, 3), VIEWS);

      String script = succeed("ddl", db.url(), EVOLVING, VIEWS, NO_DDL);
      assertThat(succeed("ddl", db.url(), EVOLVING, VIEWS, NO_DDL)).isEqualTo(script);
      db.execute(statements(script));

      assertThat(succeed("ddl", db.url(), EVOLVING, VIEWS)).isEmpty();
      succeed("replay", db.url(), EVOLVING, VIEWS, NO_DDL);
      assertThat(db.lines("SELECT code, stock FROM items WHERE id < 3 ORDER BY id"))
          .containsExactly("A-7|6", "8|6");
    }
  }

  @Test
  void userWhoMayRunNoDdlWritesOnceAnAdministratorRanTheStatements() {
    List<String> events = new ArrayList<>(EVOLVING);
    events.addAll(Corpus.of("pg-default-identity").eventLines());
    events.addAll(Corpus.of("pg-truncate").eventLines());
    try (TestDatabase db = Engine.POSTGRESQL.create()) {
      String user = db.name() + "_writer";
      String url = db.url().replace("user=" + DatabaseServer.USER, "user=" + user);
      db.execute(
          "CREATE USER %s PASSWORD '%s'".formatted(user, DatabaseServer.PASSWORD),
          "REVOKE CREATE ON SCHEMA public FROM PUBLIC");

      assertThat(run("replay", url, events).err()).contains("permission denied", "afterimage ddl");
      db.execute(statements(succeed("ddl", url, events, VIEWS)));
      db.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + user);
      succeed("replay", url, events, VIEWS, "batch.size=3");
      assertThat(db.lines("SELECT count(*) FROM items")).containsExactly("5");

      db.execute(statements(succeed("ddl", url, events, "changelog.enabled=false")));
      db.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + user);
      succeed("replay", url, EVOLVING.subList(0, 3), "changelog.enabled=false");
      assertThat(db.lines("SELECT count(*) FROM afterimage_keys_items")).containsExactly("5");
    }
  }

  @Test
  void unreadableEventIsNamedAndNothingIsPrinted() {
    Cli ddl = run("ddl", "jdbc:sqlite::memory:", List.of(EVOLVING.get(0), "{\"topic\": "));

    assertThat(ddl.status()).isOne();
    assertThat(ddl.out()).isEmpty();
    assertThat(ddl.err()).contains(":2");
  }

  private static String[] statements(String script) {
    return script.strip().replaceFirst(";$", "").split(";\\R", -1);
  }

  private static String succeed(String command, String url, List<String> events, String... set) {
    Cli run = run(command, url, events, set);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }

  private static Cli run(String command, String url, List<String> events, String... settings) {
    List<String> args = new ArrayList<>(List.of(command, "--jdbc-url", url, "-"));
    args.addAll(List.of("--set", "collection.name.format=${source.table}"));
    for (String setting : settings) {
      args.addAll(List.of("--set", setting));
    }
    return Cli.withInput(String.join("\n", events), args.toArray(String[]::new));
  }
}
