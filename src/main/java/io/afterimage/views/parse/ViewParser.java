package io.afterimage.views.parse;

import io.afterimage.views.query.ViewErrors;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.Statements;
import net.sf.jsqlparser.statement.create.view.CreateView;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Reads a view's SQL: a query, or a whole CREATE VIEW as a database prints it. */
public final class ViewParser {
  private static final int MAX_LENGTH = 20_000;
  private static final int MAX_NAME = 63;

  private ViewParser() {}

  /**
   * Checks the SQL as far as that can be done without its tables.
   *
   * @throws OperatorException naming the construct that cannot be kept incrementally
   */
  public static ParsedView parse(String name, String sql) {
    ViewErrors refuse = new ViewErrors(name);
    if (name.isBlank()
        || name.length() > MAX_NAME
        || name.regionMatches(true, 0, "afterimage_", 0, 11)) {
      throw refuse.because(
          "its name must have 1 to " + MAX_NAME + " characters and not start with afterimage_");
    } else if (sql.isBlank() || sql.length() > MAX_LENGTH) {
      throw refuse.because("its SQL must have 1 to " + MAX_LENGTH + " characters");
    }
    try {
      Statements statements = statements(sql);
      if (statements == null || statements.size() != 1) {
        throw refuse.because("its SQL must be one SELECT statement");
      }
      return query(statements.get(0), refuse);
    } catch (JSQLParserException | StackOverflowError e) {
      throw refuse.because("its SQL does not parse (" + summary(e) + ")");
    }
  }

  private static ParsedView query(Statement statement, ViewErrors refuse) {
    SelectParser parser = new SelectParser(refuse, Map.of());
    if (statement instanceof CreateView view) {
      return parser
          .parse(view.getSelect())
          .withColumnNames(
              SelectParser.orNone(view.getColumnNames()).stream()
                  .map(Column::getColumnName)
                  .toList());
    } else if (statement instanceof Select select) {
      return parser.parse(select);
    }
    throw refuse.because(SelectParser.FORM);
  }

  /** Some databases print a quote in a string as {@code \'}, which ends the string in others. */
  private static @Nullable Statements statements(String sql) throws JSQLParserException {
    try {
      return parseInTime(Respelling.of(sql, false));
    } catch (JSQLParserException e) {
      if (!sql.contains("\\'")) {
        throw e;
      }
      return parseInTime(Respelling.of(sql, true));
    }
  }

  /** The parser runs on another thread in order to give up on input that takes it too long. */
  private static @Nullable Statements parseInTime(String sql) throws JSQLParserException {
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      return CCJSqlParserUtil.parseStatements(sql, thread, parser -> parser.withTimeOut(30_000));
    } finally {
      thread.shutdownNow();
    }
  }

  private static String summary(Throwable error) {
    if (error.getCause() != null) {
      return summary(error.getCause());
    }
    String message = error.getMessage() == null ? "it is nested too deeply" : error.getMessage();
    return message.split("Was expecting", -1)[0].strip().replaceAll("\\s+", " ");
  }
}
