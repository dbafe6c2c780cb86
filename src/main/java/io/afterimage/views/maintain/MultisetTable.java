package io.afterimage.views.maintain;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.ViewDialect;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A table with no key, in which a row may stand many times, that follows a table of signed rows.
 *
 * @param changes has a column {@code weight} and the {@code sources} of the table's columns
 * @param extremes whether it holds the values of a MIN or MAX: none NULL, and indexed in order
 */
record MultisetTable(
    Workspace work, String table, String changes, List<String> sources, boolean extremes) {

  /**
   * Adds and removes copies by the rows' net weights, so a row that is unchanged stays put. The
   * signed rows -a, +a, +b, +b, -c leave a alone, add two copies of b and delete one of c.
   */
  void follow() throws SQLException {
    List<ResultColumn> columns = work.columnsOf("SELECT * FROM " + table);
    String values = String.join(", ", sources);
    String netted = netted(columns);
    String surplus =
        "SELECT row_id, -net AS copies, %s FROM (%s) n WHERE nth = 1 AND net < 0"
            .formatted(values, netted);
    delete(new SurplusRows(table, columns, changes, sources, surplus, extremes));
    work.sql.run(
        "INSERT INTO %s SELECT %s FROM (%s) n WHERE nth <= net".formatted(table, values, netted));
  }

  private void delete(SurplusRows surplus) throws SQLException {
    ViewDialect.Deletion deletion = work.viewDialect.delete(surplus);
    int ids = deletion.rowIdParameters();
    if (ids == 0) {
      work.sql.run(deletion.sql());
      return;
    }
    List<long[]> rows = work.sql.numbers("SELECT row_id, copies FROM (" + surplus.query() + ") s");
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = work.session.connection().prepareStatement(deletion.sql())) {
      for (long[] row : rows) {
        for (int i = 1; i <= ids; i++) {
          statement.setLong(i, row[0]);
        }
        statement.setLong(ids + 1, row[1]);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  /** Each signed row, with the {@code net} weight of its copies and its number among them. */
  private String netted(List<ResultColumn> columns) {
    List<String> identity = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      identity.addAll(work.viewDialect.identity(columns.get(i), sources.get(i)));
    }
    return """
        SELECT %s AS row_id, %s, SUM(weight) OVER same AS net, ROW_NUMBER() OVER same AS nth
        FROM %s WHERE %s WINDOW same AS (PARTITION BY %s)"""
        .formatted(
            work.viewDialect.rowId(),
            String.join(", ", sources),
            changes,
            extremes ? sources.get(sources.size() - 1) + " IS NOT NULL" : "1 = 1",
            String.join(", ", identity));
  }
}
