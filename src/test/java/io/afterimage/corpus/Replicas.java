package io.afterimage.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestSink;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Sinks that captures are replayed into, and what their tables then hold. */
final class Replicas {
  private Replicas() {}

  static TestSink sink(Engine engine, Corpus capture, String... settings) {
    // The only capture that is right with a sweep and wrong without.
    boolean sweep = capture.name().equals("pg-resnapshot");
    return TestSink.on(engine, "snapshot.sweep=" + sweep).set(settings);
  }

  /** Each row of each state table and each log, as text. */
  static Map<String, List<String>> everything(TestDatabase db) throws SQLException {
    Map<String, List<String>> tables = new TreeMap<>();
    try (Session session = db.openSession()) {
      for (TableLayout layout : Catalog.read(session).layouts()) {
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
  static void assertHolds(TestDatabase db, String table, List<JsonNode> expected)
      throws SQLException {
    try (Session session = db.openSession()) {
      TableLayout layout =
          Catalog.read(session).layouts().stream()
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

  private static List<Row> rows(Session session, SqlTable table) throws SQLException {
    String sql =
        "SELECT "
            + session.selectList(null, table.columns())
            + " FROM "
            + session.dialect().quote(table.name());
    return session.query(sql, table.columns(), List.of(), Row.of());
  }
}
