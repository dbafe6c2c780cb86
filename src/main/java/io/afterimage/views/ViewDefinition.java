package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.views.parse.Binder;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.parse.Query;
import io.afterimage.views.parse.SelectParser;
import java.util.List;
import java.util.Optional;

/** A view's query, checked as far as it can be without its tables. */
public record ViewDefinition(String sql, ParsedView parsed) {

  /**
   * Reads a view's query.
   *
   * @throws OperatorException naming the construct that cannot be kept incrementally
   */
  public static ViewDefinition parse(String name, String sql) {
    return new ViewDefinition(sql, new SelectParser(name).parse(sql));
  }

  String name() {
    return parsed.name();
  }

  /** The tables that it reads, as it names them. */
  List<TableName> from() {
    return parsed.from().stream().map(ParsedView.From::table).toList();
  }

  /** The names of those of these layouts that it reads. */
  List<String> tablesAmong(List<TableLayout> layouts) {
    return Binder.layoutsOf(parsed, layouts).stream().map(TableLayout::name).toList();
  }

  /** The query with its names resolved, or nothing while one of its tables does not exist. */
  Optional<Query> bind(List<TableLayout> layouts, Session session) {
    return Binder.bind(parsed, layouts, session);
  }
}
