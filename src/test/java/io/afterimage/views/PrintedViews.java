package io.afterimage.views;

import io.afterimage.testkit.TestDatabase;
import java.util.List;

/** Has a database print a query as it prints its own views. */
final class PrintedViews {
  private PrintedViews() {}

  /** Takes the statement that prints a view, with {@code %s} for its name. */
  static String of(TestDatabase database, String query, String statement) {
    database.execute("CREATE VIEW printed AS " + query);
    List<Object> row = database.rows(statement.formatted("printed")).get(0);
    database.execute("DROP VIEW printed");
    return (String) row.get(Math.min(1, row.size() - 1));
  }
}
