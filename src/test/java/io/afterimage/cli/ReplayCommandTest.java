package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayCommandTest {
  private static final String NOT_JSON = "{\"op\":";
  private static final String NO_KEY =
      "{\"op\":\"c\",\"source\":{\"table\":\"orders\",\"lsn\":2},\"after\":{\"total\":1}}";

  @AutoClose private final TestDatabase db = Engine.SQLITE.create();

  @Test
  void bareEnvelopeLandsInTheTableThatItsSourceNames() {
    Cli run =
        replay(
            List.of(
                """
                {"op":"u","source":{"table":"orders","lsn":8100234,"txid":5521,\
                "ts_ms":1767225600000},"before":{"order_id":17,"status":"packed","total":40},\
                "after":{"order_id":17,"status":"shipped","total":40},\
                "captured_ts_ms":1767225600420}\
                """));

    assertThat(run).isEqualTo(new Cli(0, "Replayed 1 record: 1 change applied.\n", ""));
    assertThat(db.lines("SELECT * FROM orders")).containsExactly("17|shipped|40");
    assertThat(db.lines("SELECT lsn, before_status, captured_ts_ms - ts_ms FROM orders_changelog"))
        .containsExactly("8100234|packed|420");
  }

  @Test
  void secondReplayCountsEveryChangeAsARepeat() {
    replay(List.of(order(1, 1), order(2, 1)));

    assertThat(replay(List.of(order(1, 1), order(2, 1)), "--json").out().strip())
        .isEqualTo(
            """
            {"records":2,"applied":0,"late":0,"repeats":2,"passed_over":0,"filtered":0,\
            "skipped":0,"staged_transactions":[]}\
            """);
  }

  @Test
  void consoleConsumersKeysBelongToTheValuesBesideThem() {
    String printed =
        """
        {"id":1}\t{"op":"c","after":{"id":1},"source":{"table":"t","lsn":1}}
        {"id":2}\t{"op":"c","after":{"id":2},"source":{"table":"t","lsn":2}}
        {"id":1}\t{"op":"d","before":{"id":1},"source":{"table":"t","lsn":3}}
        {"id":1}\tnull
        {"key":{"id":3},"value":{"op":"c","after":{"id":3},"source":{"table":"t","lsn":4}}}\t
        """;

    assertThat(Cli.on(db.url(), "replay -", printed).success()).startsWith("Replayed 5 records");
    assertThat(db.lines("SELECT id FROM t ORDER BY id")).containsExactly("2", "3");
  }

  @Test
  void bareRowMayHaveAColumnNamedValue() {
    String rows = "{\"id\":1,\"value\":{\"id\":7}}\n{\"offset\":5,\"value\":{\"id\":2}}";

    Cli.on(db.url(), "replay - --set=topics=t --set=primary.key.fields=id", rows).success();

    assertThat(db.lines("SELECT id, value FROM t ORDER BY id"))
        .containsExactly("1|{\"id\":7}", "2|null");
  }

  @Test
  void viewOfAnEarlierReplayIsStillKept() {
    replay(
        List.of(order(1, 1)),
        "--set=views=n",
        "--set=views.n.sql=SELECT count(*) AS n FROM orders");
    replay(List.of(order(2, 1)));

    assertThat(db.lines("SELECT n FROM n")).containsExactly("2");
  }

  @Test
  void longInputLandsWhole() {
    replay(IntStream.rangeClosed(1, 30_000).mapToObj(id -> order(id, 1)).toList());

    assertThat(db.lines("SELECT count(*), max(order_id) FROM orders"))
        .containsExactly("30000|30000");
  }

  @Test
  void longDecimalWithoutASchemaKeepsItsDigits() {
    replay(List.of(order(1, "12345678901234567890.123456789")));

    assertThat(db.lines("SELECT total FROM orders"))
        .containsExactly("12345678901234567890.123456789");
  }

  @ParameterizedTest
  @ValueSource(strings = {NOT_JSON, NO_KEY})
  void badLineStopsTheReplayAfterThoseBeforeItHaveLanded(String bad) {
    Cli run = replay(List.of(order(1, 1), bad, order(3, 1)));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).hasLineCount(1).startsWith("afterimage: standard input:2: ");
    assertThat(db.lines("SELECT order_id FROM orders")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {NOT_JSON, NO_KEY})
  void toleratedBadLineIsNamedAndCounted(String bad) {
    Cli run = replay(List.of(order(1, 1), bad, order(3, 1)), "--set", "errors.tolerance=all");

    assertThat(run.status()).isZero();
    assertThat(run.err()).hasLineCount(1).startsWith("skipped standard input:2: ");
    assertThat(run.out()).contains("3 records: 2 changes applied, 1 skipped as bad");
    assertThat(db.lines("SELECT order_id FROM orders ORDER BY 1")).containsExactly("1", "3");
  }

  @Test
  void incompleteTransactionsAreReportedAndAreNoFailure() {
    List<String> lines = Corpus.of("pg-transactions").eventLines();
    String withoutEnds =
        String.join("\n", lines.stream().filter(line -> !line.contains("\"END\"")).toList());

    Cli run =
        Cli.withInput(
            withoutEnds,
            "replay",
            "--jdbc-url",
            db.url(),
            "--set",
            "transactions.atomic=true",
            "-");

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out()).contains("Still staged");
  }

  @Test
  void missingFileIsRefusedBeforeADatabaseIsMade(@TempDir Path folder) throws IOException {
    Path events = Files.writeString(folder.resolve("events.jsonl"), order(1, 1));
    Path database = folder.resolve("shop.db");

    Cli run =
        Cli.run("replay", "--jdbc-url", "jdbc:sqlite:" + database, events.toString(), "typo.jsonl");

    assertThat(run).isEqualTo(new Cli(1, "", "afterimage: typo.jsonl: no such file\n"));
    assertThat(database).doesNotExist();
  }

  private static String order(int id, Object total) {
    return """
        {"op":"c","source":{"table":"orders","lsn":%s},"after":{"order_id":%s,"total":%s}}\
        """
        .formatted(id, id, total);
  }

  private Cli replay(List<String> lines, String... options) {
    Stream<String> fixed =
        Stream.of("replay", "--jdbc-url", db.url(), "--set", "primary.key.fields=order_id", "-");
    return Cli.withInput(
        String.join("\n", lines), Stream.concat(fixed, Stream.of(options)).toArray(String[]::new));
  }
}
