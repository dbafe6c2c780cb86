package io.afterimage.views;

import static java.util.stream.Collectors.joining;

import io.afterimage.views.ViewDialect.Pair;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A table with no key, in which a row may stand many times, that follows a table of signed rows.
 *
 * @param changes has a column {@code weight} and the {@code sources} of the table's columns
 * @param extremes whether it holds the values of a MIN or MAX: none NULL, and indexed in order
 */
record MultisetTable(
    Workspace work, String table, String changes, List<String> sources, boolean extremes) {
  /** Adds and removes copies by the rows' net weights, so a row that is unchanged stays put. */
  void follow() throws SQLException {
    work.viewDialect.removeCopies(work, this);
    work.run(
        "INSERT INTO %s SELECT %s FROM (%s) n WHERE nth <= net".formatted(table, list(), netted()));
  }

  /** A query of the rows to remove: {@code row_id}, {@code copies}, then the sources. */
  String surplus() throws SQLException {
    return "SELECT row_id, -net AS copies, %s FROM (%s) n WHERE nth = 1 AND net < 0"
        .formatted(list(), netted());
  }

  /** Whether a row of the table is the very row whose values are given for each source. */
  String match(String alias, UnaryOperator<String> valueOf) throws SQLException {
    List<Pair> pairs = new ArrayList<>();
    for (ResultColumn slot : slots()) {
      String stored = alias + "." + work.dialect.quote(slot.name());
      pairs.add(new Pair(slot, stored, valueOf.apply(sources.get(pairs.size()))));
    }
    String indexed =
        extremes
            ? pairs.stream().map(p -> p.stored() + " = " + p.wanted()).collect(joining(" AND "))
            : work.viewDialect.narrow(pairs);
    return indexed + " AND " + work.viewDialect.identical(pairs);
  }

  /** Runs a statement for each surplus row: its last parameter is the copies, the rest the id. */
  void removeOneByOne(String delete) throws SQLException {
    List<long[]> rows = work.integers("SELECT row_id, copies FROM (" + surplus() + ") s");
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = work.session.connection().prepareStatement(delete)) {
      int parameters = delete.split("= \\?", -1).length;
      for (long[] row : rows) {
        for (int i = 1; i < parameters; i++) {
          statement.setLong(i, row[0]);
        }
        statement.setLong(parameters, row[1]);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  private String netted() throws SQLException {
    List<String> identity = new ArrayList<>();
    List<ResultColumn> slots = slots();
    for (int i = 0; i < slots.size(); i++) {
      identity.addAll(work.viewDialect.identity(slots.get(i), sources.get(i)));
    }
    return """
        SELECT %s AS row_id, %s, SUM(weight) OVER same AS net, ROW_NUMBER() OVER same AS nth
        FROM %s WHERE %s WINDOW same AS (PARTITION BY %s)"""
        .formatted(
            work.viewDialect.rowId(),
            list(),
            changes,
            extremes ? sources.get(sources.size() - 1) + " IS NOT NULL" : "1 = 1",
            String.join(", ", identity));
  }

  private List<ResultColumn> slots() throws SQLException {
    return work.slots("SELECT * FROM " + table);
  }

  private String list() {
    return String.join(", ", sources);
  }
}
