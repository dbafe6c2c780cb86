package io.afterimage.views;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Runs the statements of one view, and names its own tables. */
final class Workspace {
  final Session session;
  final Dialect dialect;
  final ViewDialect viewDialect;
  private final String prefix;
  private final Map<String, List<ResultColumn>> described = new HashMap<>();

  Workspace(Session session, String signature) {
    this.session = session;
    this.dialect = session.dialect();
    this.viewDialect = ViewDialect.of(dialect);
    this.prefix = "afterimage_view_" + signature + "_";
  }

  /** The name of one of the view's own tables, which needs no quotes. */
  String helper(String role) {
    return prefix + role;
  }

  /** Runs a statement and says how many rows it changed. */
  long run(String sql) throws SQLException {
    try (Statement statement = session.connection().createStatement()) {
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }

  /** The first value of a query's only row. */
  String text(String sql) throws SQLException {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }

  /** The rows of a query whose columns are integers. */
  List<long[]> integers(String sql) throws SQLException {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int width = result.getMetaData().getColumnCount();
      List<long[]> rows = new ArrayList<>();
      while (result.next()) {
        long[] row = new long[width];
        for (int i = 0; i < width; i++) {
          row[i] = result.getLong(i + 1);
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** As {@link #describe}, asking the database only once. */
  List<ResultColumn> slots(String select) throws SQLException {
    List<ResultColumn> slots = described.get(select);
    if (slots == null) {
      slots = describe(select);
      described.put(select, slots);
    }
    return slots;
  }

  /** The columns of a query, which is not run. */
  List<ResultColumn> describe(String select) throws SQLException {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(select + " LIMIT 0")) {
      ResultSetMetaData columns = result.getMetaData();
      List<ResultColumn> slots = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        String type = columns.getColumnTypeName(i).toLowerCase(Locale.ROOT);
        slots.add(
            new ResultColumn(
                columns.getColumnLabel(i), type, columns.getPrecision(i), columns.getScale(i)));
      }
      return slots;
    }
  }

  void index(String name, String table, Optional<String> columns) throws SQLException {
    if (columns.isPresent()) {
      run("CREATE INDEX " + name + " ON " + table + " (" + columns.get() + ")");
    }
  }
}
