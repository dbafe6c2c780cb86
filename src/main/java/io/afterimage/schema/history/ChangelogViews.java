package io.afterimage.schema.history;

import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Words the {@code _history} and {@code _deltas} views of a table. They name every column, so they
 * are dropped before its tables change and created again afterwards.
 */
public final class ChangelogViews {
  private static final List<String> HISTORY_COLUMNS =
      List.of("valid_from", "valid_to", "from_position", "to_position");
  private static final List<String> DELTA_COLUMNS = List.of("weight", "position");

  private final Dialect dialect;

  public ChangelogViews(Dialect dialect) {
    this.dialect = dialect;
  }

  /** The query of the history view, then that of the deltas view. */
  public List<String> queries(Layout layout) {
    String versions = new VersionsQuery(dialect, layout).sql();
    return List.of(history(layout, versions), deltas(layout, versions));
  }

  private String history(Layout layout, String versions) {
    return "SELECT %s, %s AS valid_from, %s AS valid_to, from_position, to_position FROM (%s) v"
        .formatted(
            sourceColumns(layout, HISTORY_COLUMNS),
            timestamp("from_ms"),
            timestamp("to_ms"),
            versions);
  }

  /** Each version counts +1 where it starts and -1 where it ends, so only the open ones remain. */
  private String deltas(Layout layout, String versions) {
    return """
        SELECT %s, weight, CASE WHEN weight = 1 THEN from_position ELSE to_position END AS %s
        FROM (%s) v CROSS JOIN (SELECT 1 AS weight UNION ALL SELECT -1) signs
        WHERE weight = 1 OR to_position IS NOT NULL"""
        .formatted(sourceColumns(layout, DELTA_COLUMNS), dialect.quote("position"), versions);
  }

  /** The source's columns under their own names, with {@code source_} before one that collides. */
  private String sourceColumns(Layout layout, List<String> reserved) {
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

  private String timestamp(String millis) {
    return switch (dialect.name()) {
      case "SQLite" -> "strftime('%Y-%m-%d %H:%M:%f', " + millis + " / 1000.0, 'unixepoch')";
      case "MySQL", "MariaDB" ->
          "TIMESTAMPADD(MICROSECOND, " + millis + " * 1000, TIMESTAMP '1970-01-01 00:00:00')";
      default -> "to_timestamp(" + millis + " / 1000.0)";
    };
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
