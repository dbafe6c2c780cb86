package io.afterimage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A database that built events are replayed into, and the commands on it. The table {@code t} has
 * the key {@code id}, and {@code bag} has none. A change's clock shows its lsn in seconds.
 */
final class Shop implements AutoCloseable {
  final TestDatabase db;
  private final List<String> settings;

  Shop(Engine engine, String... settings) {
    db = engine.create();
    this.settings = Stream.of(settings).map(setting -> "--set=" + setting).toList();
  }

  static String row(int id, String v) {
    return "{\"id\":%d,\"v\":\"%s\"}".formatted(id, v);
  }

  static String create(long lsn, int id, String v) {
    return event("t", "c", lsn, id, null, row(id, v));
  }

  static String update(long lsn, int id, String from, String to) {
    return event("t", "u", lsn, id, row(id, from), row(id, to));
  }

  static String delete(long lsn, int id, String v) {
    return event("t", "d", lsn, id, row(id, v), null);
  }

  static String truncate(String table, long lsn) {
    return event(table, "t", lsn, null, null, null);
  }

  static String addToBag(long lsn, int id, String v) {
    return event("bag", "c", lsn, null, null, row(id, v));
  }

  static String event(String table, String op, long lsn, Integer id, String before, String after) {
    return """
        {"topic":"%1$s","key":%2$s,"value":{"op":"%3$s","before":%4$s,"after":%5$s,"source":\
        {"connector":"postgresql","name":"shop","table":"%1$s","lsn":%6$d,"ts_ms":%6$d000}}}
        """
        .formatted(table, id == null ? null : "{\"id\":" + id + "}", op, before, after, lsn);
  }

  static String time(long seconds) {
    return Instant.ofEpochSecond(seconds).toString();
  }

  Shop replay(String... events) {
    List<String> args = new ArrayList<>(List.of("replay", "-", "--jdbc-url", db.url()));
    args.addAll(settings);
    Cli run = Cli.withInput(String.join("", events), args.toArray(String[]::new));
    assertThat(run.status()).as(run.err()).isZero();
    return this;
  }

  /** Runs a command that knows only the database's URL. */
  Cli run(String... args) {
    return Cli.run(
        Stream.concat(Stream.of(args), Stream.of("--jdbc-url", db.url())).toArray(String[]::new));
  }

  /** What a command prints, which must end with that status. */
  String out(int status, String... args) {
    Cli run = run(args);
    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(status);
    return run.out();
  }

  /** The one line of a command that must fail with that status. */
  String error(int status, String... args) {
    Cli run = run(args);
    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(status);
    assertThat(run.err()).hasLineCount(1);
    return run.err();
  }

  List<JsonNode> json(int status, String... args) {
    return out(status, Stream.concat(Stream.of(args), Stream.of("--json")).toArray(String[]::new))
        .lines()
        .map(Shop::parse)
        .toList();
  }

  /** What verify lists, such as {@code t state missing 3}. */
  List<String> findings(String... options) {
    String[] args = Stream.concat(Stream.of("verify"), Stream.of(options)).toArray(String[]::new);
    List<String> findings = new ArrayList<>();
    for (JsonNode check : json(1, args).get(0).get("checks")) {
      for (JsonNode finding : check.get("findings")) {
        findings.add(
            String.join(
                " ",
                check.get("table").asText(),
                check.get("check").asText(),
                finding.get("kind").asText(),
                finding.at("/key/id").asText()));
      }
    }
    return findings;
  }

  List<String> rows(String table) {
    return db.lines("SELECT id, v FROM " + table + " ORDER BY id, v");
  }

  List<String> asOf(String table, String option, Object point) {
    return json(0, "as-of", "--table", table, option, point.toString()).stream()
        .map(row -> row.get("id") + "|" + row.get("v").asText())
        .toList();
  }

  private static JsonNode parse(String line) {
    try {
      return new ObjectMapper().readTree(line);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + line, e);
    }
  }

  @Override
  public void close() {
    db.close();
  }
}
