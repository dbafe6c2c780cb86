package io.afterimage.views;

import static java.util.stream.Collectors.joining;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.views.maintain.MaterializedView;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.ViewErrors;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tries a configuration's views on its database, and changes nothing. */
public final class ViewValidator {
  private ViewValidator() {}

  /**
   * What is wrong with each view that would stop a task. One whose tables do not exist yet can only
   * be checked for its syntax.
   *
   * @param layouts those of all the database's tables
   */
  public static Map<String, String> problems(
      Session session,
      List<TableLayout> layouts,
      @Nullable String connector,
      Map<String, String> sqlByName)
      throws SQLException {
    Map<String, String> all =
        ViewRegistry.sqlOf(
            session.inSnapshot(new ViewRegistry(session)::readIfAny), connector, sqlByName);
    Definitions definitions = session.inSnapshot(() -> Definitions.of(session, all, layouts));
    Map<String, String> problems = new TreeMap<>();
    for (String view : sqlByName.keySet()) {
      try {
        check(view, definitions, session);
      } catch (OperatorException e) {
        problems.put(view, String.valueOf(e.getMessage()));
      }
    }
    return problems;
  }

  private static void check(String view, Definitions definitions, Session session)
      throws SQLException {
    ViewErrors refuse = new ViewErrors(view);
    Optional<Plan> plan = definitions.plan(view, session);
    try {
      session.inSnapshot(
          () -> {
            if (plan.isPresent()) {
              new MaterializedView(plan.get(), session).validate();
            } else {
              session.plain().run(overNoTable(definitions.parse(view)));
            }
            return true;
          });
    } catch (SQLException e) {
      if (plan.isPresent() || refuse.requireViews(session.dialect()).isSyntaxError(e)) {
        throw refuse.refusedBy(session.dialect(), e);
      }
    }
  }

  /** A database parses a statement before it misses the table. */
  private static String overNoTable(ParsedView view) {
    return view.expressions().collect(joining("), (", "SELECT (", ") FROM afterimage_no_table"));
  }
}
