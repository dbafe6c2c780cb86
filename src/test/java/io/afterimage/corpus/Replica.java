package io.afterimage.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.cli.Cli;
import io.afterimage.dialect.Sessions;
import io.afterimage.schema.Catalogs;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A database that captures are replayed into, through the command line. */
final class Replica implements AutoCloseable {
  final TestDatabase database;
  private final List<String> arguments = new ArrayList<>();

  Replica(Engine engine, Corpus capture, String... settings) {
    database = engine.create();
    arguments.addAll(List.of("replay", "-", "--jdbc-url", database.url()));
    // The only capture that is right with a sweep and wrong without.
    boolean sweep = capture.name().equals("pg-resnapshot");
    Stream.concat(Stream.of("snapshot.sweep=" + sweep), Stream.of(settings))
        .forEach(setting -> arguments.addAll(List.of("--set", setting)));
  }

  String replay(List<String> lines) {
    Cli run = Cli.withInput(String.join("\n", lines), arguments.toArray(String[]::new));
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }

  /** Runs another command on the database, which must succeed. */
  String run(String... command) {
    Cli run =
        Cli.run(
            Stream.concat(Stream.of(command), Stream.of("--jdbc-url", database.url()))
                .toArray(String[]::new));
    assertThat(run.status()).as(run.out() + run.err()).isZero();
    return run.out();
  }

  /** Each row of each state table and each log, as text. */
  Map<String, List<String>> everything() throws SQLException {
    Map<String, List<String>> tables = new TreeMap<>();
    try (Session session = open()) {
      for (Layout layout : Catalogs.read(session).layouts()) {
        for (SqlTable table : List.of(layout.state(), layout.log())) {
          tables.put(
              table.name().name(),
              rows(session, table).stream().map(Row::toString).sorted().toList());
        }
      }
    }
    return tables;
  }

  /** Checks a state table against the source's rows, in the columns that the source still has. */
  void assertHolds(String table, List<JsonNode> expected) throws SQLException {
    try (Session session = open()) {
      Layout layout =
          Catalogs.read(session).layouts().stream()
              .filter(each -> each.name().endsWith("_" + table))
              .findFirst()
              .orElseThrow();
      List<Column> columns = layout.columns();
      // A document has only the fields that it fills.
      Set<String> names = new HashSet<>();
      expected.forEach(row -> row.fieldNames().forEachRemaining(names::add));
      int[] kept =
          IntStream.range(0, columns.size())
              .filter(i -> names.contains(columns.get(i).name()))
              .toArray();
      assertThat(kept).hasSize(names.size());
      List<List<String>> actual = new ArrayList<>();
      for (Row row : rows(session, layout.state())) {
        actual.add(
            IntStream.of(kept)
                .mapToObj(i -> Meaning.ofStored(columns.get(i).type(), row.get(i)))
                .toList());
      }
      List<List<String>> wanted = new ArrayList<>();
      for (JsonNode row : expected) {
        wanted.add(
            IntStream.of(kept)
                .mapToObj(
                    i -> Meaning.ofPrinted(columns.get(i).type(), row.path(columns.get(i).name())))
                .toList());
      }
      assertThat(actual).as(table).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }

  private Session open() throws SQLException {
    return Sessions.open(new ConnectionOptions(database.url(), null, null, ZoneOffset.UTC, false));
  }

  private static List<Row> rows(Session session, SqlTable table) throws SQLException {
    String sql =
        "SELECT "
            + session.selectList(null, table.columns())
            + " FROM "
            + session.dialect().quote(table.name());
    return session.query(sql, table.columns(), List.of(), Row.of());
  }

  @Override
  public void close() {
    database.close();
  }
}
