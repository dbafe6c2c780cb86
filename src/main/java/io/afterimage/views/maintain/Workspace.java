package io.afterimage.views.maintain;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.PlainSql;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.ViewErrors;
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

/**
 * The session as a view or a part of one uses it: the names of the view's own tables, and their
 * columns.
 */
final class Workspace {
  final Session session;
  final Dialect dialect;
  final ViewDialect viewDialect;
  final PlainSql sql;
  final ViewErrors refuse;
  private final Plan plan;
  private final List<Relation> relations;
  private final String part;
  private final Map<String, List<ResultColumn>> described = new HashMap<>();

  Workspace(Session session, Plan plan) {
    this(session, plan, "");
  }

  private Workspace(Session session, Plan plan, String part) {
    this.session = session;
    this.dialect = session.dialect();
    this.refuse = new ViewErrors(plan.name());
    this.viewDialect = refuse.requireViews(dialect);
    this.sql = session.plain();
    this.plan = plan;
    this.relations = plan.relations().toList();
    this.part = part;
  }

  /** That of a stage or a branch, whose tables have this in their names. */
  Workspace within(String name) {
    return new Workspace(session, plan, part + name + "_");
  }

  /** The table that holds what a stage reads, as SQL names it. */
  String table(Relation relation) {
    return relation instanceof Relation.BaseTable base
        ? dialect.quote(base.table().name())
        : ofView("stage" + ((Relation.Intermediate) relation).stage());
  }

  /** A column of that table. */
  String column(Relation relation, SqlColumn column) {
    return relation instanceof Relation.BaseTable ? dialect.quote(column.name()) : column.name();
  }

  /** The scratch table that names those of its rows which a write changes. */
  String touched(Relation relation) {
    return ofView("touched" + relations.indexOf(relation));
  }

  /** The name of one of the view's own tables, which means the same with and without quotes. */
  String helper(String role) {
    return ofView(part + role);
  }

  private String ofView(String role) {
    return session.ddl().fold("afterimage_view_" + plan.signature() + "_" + role);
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

  /** Creates an index for equality and order on the columns of a select list. */
  void orderedIndex(String name, String table, String columns) throws SQLException {
    index(name, table, viewDialect.orderedIndex(describe("SELECT " + columns + " FROM " + table)));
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
