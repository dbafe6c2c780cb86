package io.afterimage.views.maintain;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.SurplusRows.Holder;
import io.afterimage.sql.syntax.ViewDialect.SurplusStatement;
import io.afterimage.types.Row;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A table with no key, in which a row may stand many times, that follows a table of signed rows.
 *
 * @param changes has a column {@code weight} and the {@code sources} of the table's columns
 * @param holder a {@link Holder#HELPER} names its columns as their sources, and may have more
 */
record MultisetTable(
    Workspace work, String table, String changes, List<String> sources, Holder holder) {

  /**
   * Adds and removes copies by the rows' net weights, so a row that is unchanged stays put. The
   * signed rows -a, +a, +b, +b, -c leave a alone, add two copies of b and delete one of c.
   */
  void follow() throws SQLException {
    delete();
    append(values(), additions());
  }

  /** Adds the rows of a query. */
  void append(String values, String fromWhere) throws SQLException {
    work.sql.run("INSERT INTO %s SELECT %s%s".formatted(table, values, fromWhere));
  }

  /**
   * Creates a {@link Holder#HELPER} in the types of its signed rows, behind the declared columns.
   */
  void create(Map<String, String> declared) throws SQLException {
    String select = "SELECT " + values() + " FROM " + changes;
    work.sql.run(work.viewDialect.createTable(table, declared, select));
    work.index(table + "_rows", table, work.viewDialect.lookupIndex(columns()));
  }

  /** Whether the signed rows do not all cancel. */
  boolean differs() throws SQLException {
    return !work.sql
        .numbers(work.limit("SELECT 1 FROM (" + netted() + ") n WHERE net <> 0", 1))
        .isEmpty();
  }

  /** The FROM and WHERE of the copies that must come. */
  String additions() throws SQLException {
    return " FROM (" + netted() + ") n WHERE nth <= net";
  }

  /** An integer column of each copy that must go. */
  List<Row> findSurplus(String column) throws SQLException {
    SurplusStatement query = work.viewDialect.find(surplus(), column);
    List<Row> found = new ArrayList<>();
    if (query.rowIdParameters() == 0) {
      work.sql.numbers(query.sql()).forEach(row -> found.add(Row.of(row[0])));
      return found;
    }
    try (PreparedStatement statement = work.session.connection().prepareStatement(query.sql())) {
      for (long[] row : surplusRows()) {
        bind(statement, query, row);
        try (ResultSet copies = statement.executeQuery()) {
          while (copies.next()) {
            found.add(Row.of(copies.getLong(1)));
          }
        }
      }
    }
    return found;
  }

  private void delete() throws SQLException {
    SurplusStatement deletion = work.viewDialect.delete(surplus());
    if (deletion.rowIdParameters() == 0) {
      work.sql.run(deletion.sql());
      return;
    }
    List<long[]> rows = surplusRows();
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = work.session.connection().prepareStatement(deletion.sql())) {
      for (long[] row : rows) {
        bind(statement, deletion, row);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  private List<long[]> surplusRows() throws SQLException {
    return work.sql.numbers("SELECT row_id, copies FROM (" + surplus().query() + ") s");
  }

  private static void bind(PreparedStatement statement, SurplusStatement sql, long[] row)
      throws SQLException {
    for (int i = 1; i <= sql.rowIdParameters(); i++) {
      statement.setLong(i, row[0]);
    }
    statement.setLong(sql.rowIdParameters() + 1, row[1]);
  }

  private SurplusRows surplus() throws SQLException {
    String query =
        "SELECT row_id, -net AS copies, %s FROM (%s) n WHERE nth = 1 AND net < 0"
            .formatted(values(), netted());
    return new SurplusRows(table, columns(), changes, sources, query, holder);
  }

  /** Each signed row, with the {@code net} weight of its copies and its number among them. */
  private String netted() throws SQLException {
    List<ResultColumn> columns = columns();
    List<String> identity = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      identity.addAll(work.viewDialect.identity(columns.get(i), sources.get(i)));
    }
    return """
        SELECT %s AS row_id, %s, SUM(weight) OVER same AS net, ROW_NUMBER() OVER same AS nth
        FROM %s WHERE %s WINDOW same AS (PARTITION BY %s)"""
        .formatted(
            work.viewDialect.rowId(),
            values(),
            changes,
            holder == Holder.ORDERED ? sources.get(sources.size() - 1) + " IS NOT NULL" : "1 = 1",
            String.join(", ", identity));
  }

  private List<ResultColumn> columns() throws SQLException {
    return work.columnsOf(select());
  }

  /** The query of its rows. */
  String select() {
    return "SELECT " + (holder == Holder.HELPER ? values() : "*") + " FROM " + table;
  }

  String values() {
    return String.join(", ", sources);
  }
}
