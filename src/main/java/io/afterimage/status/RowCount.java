package io.afterimage.status;

import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many rows a table has: counted where that is quick, and otherwise estimated. */
public record RowCount(long rows, boolean estimated) {
  private static final Pattern PLANNED_ROWS = Pattern.compile(" rows=(\\d+)");
  private static final int PROBES = 32;
  private static final int PROBE_WIDTH = 1000;

  /**
   * Counts or estimates.
   *
   * @param exactUpTo a table with no more rows than this is always counted
   */
  static RowCount of(Session session, TableName name, long exactUpTo) throws SQLException {
    String table = session.dialect().quote(name);
    try (Statement sql = session.connection().createStatement()) {
      if (exactUpTo < Long.MAX_VALUE) {
        long seen =
            number(
                sql,
                "SELECT COUNT(*) FROM (SELECT 1 AS one FROM %s LIMIT %s) t",
                table,
                exactUpTo + 1);
        if (seen <= exactUpTo) {
          return new RowCount(seen, false);
        }
        OptionalLong estimate = estimate(session.dialect().name(), sql, table);
        if (estimate.isPresent()) {
          return new RowCount(Math.max(seen, estimate.getAsLong()), true);
        }
      }
      return new RowCount(number(sql, "SELECT COUNT(*) FROM %s", table), false);
    }
  }

  /** A planner's figure follows the table's growth, while stored statistics can be days old. */
  private static OptionalLong estimate(String database, Statement sql, String table)
      throws SQLException {
    return switch (database) {
      case "PostgreSQL" -> {
        try (ResultSet plan = sql.executeQuery("EXPLAIN SELECT 1 FROM " + table)) {
          Matcher rows = PLANNED_ROWS.matcher(plan.next() ? plan.getString(1) : "");
          yield rows.find() ? OptionalLong.of(Long.parseLong(rows.group(1))) : OptionalLong.empty();
        }
      }
      case "MySQL", "MariaDB" -> {
        try (ResultSet plan =
            sql.executeQuery("EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM " + table)) {
          yield plan.next() ? OptionalLong.of(plan.getLong("rows")) : OptionalLong.empty();
        }
      }
      case "SQLite" -> byRowIds(sql, table);
      // DuckDB counts from its metadata.
      default -> OptionalLong.empty();
    };
  }

  /**
   * SQLite keeps no statistics, so this samples how densely the row ids lie. They may be a key's
   * values, and where those are scattered a sample says nothing.
   */
  private static OptionalLong byRowIds(Statement sql, String table) throws SQLException {
    long first;
    try {
      first = number(sql, "SELECT MIN(_rowid_) FROM %s", table);
    } catch (SQLException withoutRowIds) {
      return OptionalLong.empty();
    }
    long span = number(sql, "SELECT MAX(_rowid_) FROM %s", table) - first + 1;
    if (span < (long) PROBES * PROBE_WIDTH) {
      return OptionalLong.empty();
    }
    long found = 0;
    for (int probe = 0; probe < PROBES; probe++) {
      long from = first + span / PROBES * probe;
      String count = "SELECT COUNT(*) FROM %s WHERE _rowid_ BETWEEN %s AND %s";
      long rows = number(sql, count, table, from, from + PROBE_WIDTH - 1);
      if (rows < PROBE_WIDTH / 20) {
        return OptionalLong.empty();
      }
      found += rows;
    }
    return OptionalLong.of(Math.round((double) span * found / (PROBES * PROBE_WIDTH)));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The plugin does not carry Error Prone's annotations.
  private static long number(Statement sql, String query, Object... parts) throws SQLException {
    try (ResultSet result = sql.executeQuery(query.formatted(parts))) {
      result.next();
      return result.getLong(1);
    }
  }
}
