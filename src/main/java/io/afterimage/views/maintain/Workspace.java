package io.afterimage.views.maintain;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.PlainSql;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.views.parse.Query;
import io.afterimage.views.parse.ViewErrors;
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

/** The session as one view uses it: the names of the view's own tables, and their columns. */
final class Workspace {
  final Session session;
  final Dialect dialect;
  final ViewDialect viewDialect;
  final PlainSql sql;
  private final String prefix;
  private final Map<String, List<ResultColumn>> described = new HashMap<>();

  Workspace(Session session, Query query) {
    this.session = session;
    this.dialect = session.dialect();
    this.viewDialect = new ViewErrors(query.name()).requireViews(dialect);
    this.sql = session.plain();
    this.prefix = "afterimage_view_" + query.signature() + "_";
  }

  /** The name of one of the view's own tables, which means the same with and without quotes. */
  String helper(String role) {
    return session.ddl().fold(prefix + role);
  }

  /** A column of such a table, which likewise needs no quotes. */
  SqlColumn column(String name, Kind kind) {
    return dialect.column(session.ddl().fold(name), Type.of(kind), false);
  }

  String limit(String query, long rows) {
    return dialect.syntax().limit(query, rows);
  }

  /** As {@link #describe}, asking the database only once. */
  List<ResultColumn> columnsOf(String select) throws SQLException {
    List<ResultColumn> columns = described.get(select);
    if (columns == null) {
      columns = describe(select);
      described.put(select, columns);
    }
    return columns;
  }

  /** The columns of a query, which is not run. */
  List<ResultColumn> describe(String select) throws SQLException {
    try (Statement statement = session.connection().createStatement();
        ResultSet result = statement.executeQuery(limit(select, 0))) {
      ResultSetMetaData metadata = result.getMetaData();
      List<ResultColumn> columns = new ArrayList<>();
      for (int i = 1; i <= metadata.getColumnCount(); i++) {
        String name = metadata.getColumnLabel(i);
        String type = metadata.getColumnTypeName(i).toLowerCase(Locale.ROOT);
        columns.add(
            new ResultColumn(
                name, dialect.quote(name), type, metadata.getPrecision(i), metadata.getScale(i)));
      }
      return columns;
    }
  }

  /** Creates the index, unless the database would have no use for one. */
  void index(String name, String table, Optional<String> columns) throws SQLException {
    if (columns.isPresent()) {
      sql.run(createIndex(name, table, columns.get()));
    }
  }

  static String createIndex(String name, String table, String columns) {
    return "CREATE INDEX " + name + " ON " + table + " (" + columns + ")";
  }
}
