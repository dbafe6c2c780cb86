package io.afterimage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Two tables with the columns {@code id} and {@code v}, and what the commands say of them. Table
 * {@code t} has the key {@code id}, and {@code bag} has none. A change's clock shows its lsn in
 * seconds.
 */
final class Shop {
  private Shop() {}

  static Map<String, Object> row(int id, Object v) {
    return TestEvent.row("id", id, "v", v);
  }

  static TestEvent create(long lsn, int id, Object v) {
    return TestEvent.create(lsn, row(id, v)).at(1000 * lsn);
  }

  /** A null {@code from} leaves the before-image out. */
  static TestEvent update(long lsn, int id, String from, String to) {
    return TestEvent.update(lsn, from == null ? null : row(id, from), row(id, to)).at(1000 * lsn);
  }

  static TestEvent delete(long lsn, int id, String v) {
    return TestEvent.delete(lsn, row(id, v)).at(1000 * lsn);
  }

  static TestEvent truncate(String table, long lsn) {
    return TestEvent.truncate(lsn).table(table).at(1000 * lsn);
  }

  static TestEvent addToBag(long lsn, int id, String v) {
    return create(lsn, id, v).table("bag").keyless();
  }

  static TestEvent removeFromBag(long lsn, int id, String v) {
    return delete(lsn, id, v).table("bag").keyless();
  }

  static String time(long seconds) {
    return Instant.ofEpochSecond(seconds).toString();
  }

  /** What verify lists, such as {@code t state missing 3}. */
  static List<String> findings(TestSink sink, String... options) {
    String[] args = TestSink.concat(new String[] {"verify"}, options);
    List<String> findings = new ArrayList<>();
    for (JsonNode check : sink.json(1, args).get(0).get("checks")) {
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

  static List<String> rows(TestSink sink, String table) {
    return sink.db.lines("SELECT id, v FROM " + table + " ORDER BY id, v");
  }

  static List<String> asOf(TestSink sink, String table, String option, Object point) {
    return sink.json(0, "as-of", "--table", table, option, point.toString()).stream()
        .map(row -> row.get("id") + "|" + row.get("v").asText())
        .toList();
  }
}
