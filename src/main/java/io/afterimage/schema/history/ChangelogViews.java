package io.afterimage.schema.history;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.syntax.HistoryFunctions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Builds the queries of the {@code _history} and {@code _deltas} views of a table. They name every
 * column, so they are dropped before its tables change and created again afterwards.
 */
public final class ChangelogViews {
  private static final List<String> HISTORY_COLUMNS =
      List.of("valid_from", "valid_to", "from_position", "to_position");
  private static final List<String> DELTA_COLUMNS = List.of("weight", "position");

  private final Dialect dialect;
  private final HistoryFunctions functions;

  public ChangelogViews(Dialect dialect) {
    this.dialect = dialect;
    this.functions =
        dialect
            .historyFunctions()
            .orElseThrow(
                () ->
                    new OperatorException(
                        "A changelog can have no views on "
                            + dialect.name()
                            + ". Set changelog.views=false."));
  }

  /** The query of the history view, then that of the deltas view. */
  public List<String> queries(TableLayout layout) {
    String versions = new VersionsQuery(dialect, functions, layout).sql();
    return List.of(history(layout, versions), deltas(layout, versions));
  }

  private String history(TableLayout layout, String versions) {
    return dialect.sql(
        "SELECT %s, %s AS {valid_from}, %s AS {valid_to}, from_position AS {from_position},"
            + " to_position AS {to_position} FROM (%s) v",
        sourceColumns(layout, HISTORY_COLUMNS),
        functions.timestamp("from_ms"),
        functions.timestamp("to_ms"),
        versions);
  }

  /** Each version counts +1 where it starts and -1 where it ends, so only the open ones remain. */
  private String deltas(TableLayout layout, String versions) {
    return dialect.sql(
        """
        SELECT %s, weight AS {weight},
          CASE WHEN weight = 1 THEN from_position ELSE to_position END AS {position}
        FROM (%s) v CROSS JOIN (SELECT 1 AS weight UNION ALL SELECT -1) signs
        WHERE weight = 1 OR to_position IS NOT NULL""",
        sourceColumns(layout, DELTA_COLUMNS), versions);
  }

  /** The source's columns under their own names, with {@code source_} before one that collides. */
  private String sourceColumns(TableLayout layout, List<String> reserved) {
    List<SqlColumn> columns = layout.state().columns();
    Set<String> taken = new HashSet<>(reserved);
    columns.forEach(column -> taken.add(lower(column.name())));
    List<String> list = new ArrayList<>();
    for (int index = 0; index < columns.size(); index++) {
      String name = columns.get(index).name();
      if (reserved.contains(lower(name))) {
        do {
          name = "source_" + name;
        } while (!taken.add(lower(name)));
      }
      list.add(VersionsQuery.column(index) + " AS " + dialect.quote(name));
    }
    return String.join(", ", list);
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
