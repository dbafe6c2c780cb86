package io.afterimage.schema;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The query that gives every version of every row of a table: its values as {@link #column}s, then
 * {@code from_position}, {@code to_position}, {@code from_ms} and {@code to_ms}. A version older
 * than the log starts at the empty position and at no time; a current one has no end.
 */
final class VersionsQuery {
  private static final String KNOWN_BEFORE = "l.before_origin IN ('event', 'restored')";

  private final Dialect dialect;
  private final Layout layout;
  private final String log;
  private final String position;

  VersionsQuery(Dialect dialect, Layout layout) {
    this.dialect = dialect;
    this.layout = layout;
    this.log = dialect.quote(layout.log().name());
    this.position = dialect.quote(LogColumn.POSITION.columnName());
  }

  static String column(int place) {
    return "c" + place;
  }

  String sql() {
    if (layout.keyColumns().length == 0) {
      return copies();
    }
    String logged = afterImages() + "\nUNION ALL\n" + firstBeforeImages();
    return layout.adopted() ? logged + "\nUNION ALL\n" + neverChanged() : logged;
  }

  /**
   * An after-image lasts until the key's next change or the next truncate. Every window is
   * partitioned by the key, which lets the database push a filter on it down to the index.
   */
  private String afterImages() {
    String byKey =
        "PARTITION BY %s ORDER BY at_position"
            .formatted(
                Arrays.stream(layout.keyColumns())
                    .mapToObj(VersionsQuery::column)
                    .collect(joining(", ")));
    String changes =
        "SELECT %s, l.op, %s FROM %s l WHERE l.op <> 't' AND %s"
            .formatted(image(true), moment(), log, applied("l"));
    String withNext =
        """
        SELECT changes.*, LEAD(at_position) OVER w AS next_position, LEAD(at_ms) OVER w AS next_ms
        FROM (%s) changes WINDOW w AS (%s)"""
            .formatted(changes, byKey);
    String cut = "cut_position < COALESCE(next_position, '~')";
    // A version starts at the latest time that its key has seen, so time never runs backwards.
    String withEnd =
        """
        SELECT %1$s, op, at_position,
          CASE WHEN %2$s THEN cut_position ELSE next_position END AS to_position,
          CASE WHEN %2$s THEN cut_ms ELSE next_ms END AS end_ms,
          MAX(at_ms) OVER (%3$s ROWS UNBOUNDED PRECEDING) AS changed_ms,
          MAX(CASE WHEN %2$s AND op <> 'd' THEN cut_ms END)
            OVER (%3$s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS truncated_ms
        FROM (%4$s) with_next"""
            .formatted(columns(), cut, byKey, withNext);
    String start = greatest("changed_ms", "COALESCE(truncated_ms, changed_ms)");
    return """
        SELECT %s, at_position AS from_position, to_position, %s AS from_ms,
          CASE WHEN to_position IS NOT NULL THEN %s END AS to_ms
        FROM (%s) with_end WHERE op <> 'd'"""
        .formatted(columns(), start, greatest(start, "end_ms"), withEnd);
  }

  private String firstBeforeImages() {
    return """
        SELECT %1$s, '', l.%2$s, NULL, %3$s FROM %4$s l
        WHERE l.op <> 't' AND %5$s AND %6$s
          AND NOT EXISTS (SELECT 1 FROM %4$s e WHERE %7$s AND e.%2$s < l.%2$s AND %8$s)"""
        .formatted(
            image(false),
            position,
            millis("l"),
            log,
            applied("l"),
            KNOWN_BEFORE,
            sameKey(i -> "l." + logKey(i)),
            applied("e"));
  }

  private String neverChanged() {
    return """
        SELECT %s, '', NULL, NULL, NULL FROM %s s
        WHERE NOT EXISTS (SELECT 1 FROM %s e WHERE %s AND %s)"""
        .formatted(
            each(this::stateValue),
            dialect.quote(layout.state().name()),
            log,
            sameKey(i -> stateValue(layout.keyColumns()[i])),
            applied("e"));
  }

  /**
   * Without a key, equal rows are copies of each other. They are stacked: a removal ends the copy
   * that was added at its height, or else one older than the log. The rows of an adopted table
   * count as removed at '~', after every position, which shows the old copies that still stand.
   */
  private String copies() {
    String logged = "SELECT %s, %d AS weight, %s FROM %s l WHERE %s AND %s";
    String signed =
        logged.formatted(image(true), 1, moment(), log, "l.op NOT IN ('d', 't')", applied("l"))
            + "\nUNION ALL\n"
            + logged.formatted(image(false), -1, moment(), log, KNOWN_BEFORE, applied("l"));
    if (layout.adopted()) {
      signed +=
          "\nUNION ALL\nSELECT %s, -1, '~', NULL, NULL, NULL FROM %s s"
              .formatted(each(this::stateValue), dialect.quote(layout.state().name()));
    }
    String stack = each(place -> comparable(column(place))) + ", cut_position";
    String withHeight =
        """
        SELECT signed_rows.*, CASE WHEN weight < 0 THEN 1 ELSE 0 END + SUM(weight)
          OVER (PARTITION BY %s ORDER BY at_position, weight ROWS UNBOUNDED PRECEDING) AS height
        FROM (%s) signed_rows"""
            .formatted(stack, signed);
    String paired =
        """
        SELECT with_height.*, ROW_NUMBER() OVER w AS nth,
          COALESCE(LEAD(at_position) OVER w, cut_position) AS end_position,
          COALESCE(LEAD(at_ms) OVER w, cut_ms) AS end_ms
        FROM (%s) with_height WINDOW w AS (PARTITION BY %s, height ORDER BY at_position, weight)"""
            .formatted(withHeight, stack);
    return """
        SELECT %s, CASE WHEN weight > 0 THEN at_position ELSE '' END AS from_position,
          NULLIF(CASE WHEN weight > 0 THEN end_position ELSE at_position END, '~') AS to_position,
          CASE WHEN weight > 0 THEN at_ms END AS from_ms,
          CASE WHEN weight < 0 THEN at_ms WHEN end_ms IS NOT NULL THEN %s END AS to_ms
        FROM (%s) paired WHERE weight > 0 OR nth = 1"""
        .formatted(columns(), greatest("at_ms", "end_ms"), paired);
  }

  /** Where and when change {@code l} happened, and the first truncate of its origin after it. */
  private String moment() {
    String truncate =
        "FROM %1$s t WHERE %2$s AND t.%3$s > l.%3$s AND t.origin_id = l.origin_id AND %4$s ORDER BY t.%3$s LIMIT 1"
            .formatted(log, eachKey(i -> "t." + logKey(i) + " IS NULL"), position, applied("t"));
    return """
        l.%1$s AS at_position, %2$s AS at_ms,
        (SELECT t.%1$s %3$s) AS cut_position, (SELECT %4$s %3$s) AS cut_ms"""
        .formatted(position, millis("l"), truncate, millis("t"));
  }

  /** Leaves out a change that was logged but, by a setting, not applied to the state. */
  private static String applied(String alias) {
    return "COALESCE(" + alias + ".derivation, '') <> 'n'";
  }

  private static String millis(String alias) {
    return "COALESCE(%1$s.ts_ms, %1$s.captured_ts_ms, 0)".formatted(alias);
  }

  private String image(boolean after) {
    return each(
        place -> "l." + dialect.quote(logged(place, after).name()) + " AS " + column(place));
  }

  private SqlColumn logged(int place, boolean after) {
    int[] key = layout.keyColumns();
    for (int i = 0; i < key.length; i++) {
      if (key[i] == place) {
        return layout.log().key().get(i);
      }
    }
    List<SqlColumn> columns = layout.log().columns();
    int[] values = layout.valueColumns();
    int image = columns.size() - (after ? 1 : 2) * values.length;
    return columns.get(image + Arrays.binarySearch(values, place));
  }

  /** An adopted table keeps its own types, which a strict database does not mix with the log's. */
  private String stateValue(int place) {
    SqlColumn column = layout.state().columns().get(place);
    String value = "s." + dialect.quote(column.name());
    String type = logged(place, true).sqlType().split(" COLLATE ", -1)[0];
    boolean strict = dialect.name().equals("PostgreSQL") || dialect.name().equals("DuckDB");
    return strict && !type.equals(column.sqlType()) ? "CAST(" + value + " AS " + type + ")" : value;
  }

  /** The value in a form that every type has and that no collation blurs. */
  private String comparable(String value) {
    return switch (dialect.name()) {
      case "PostgreSQL" -> "CAST(" + value + " AS text)";
      case "MySQL", "MariaDB" -> value + ", SHA2(" + value + ", 256)";
      default -> value;
    };
  }

  private String greatest(String first, String second) {
    return (dialect.name().equals("SQLite") ? "MAX(" : "GREATEST(") + first + ", " + second + ")";
  }

  private String sameKey(IntFunction<String> other) {
    return eachKey(i -> "e." + logKey(i) + " = " + other.apply(i));
  }

  private String logKey(int i) {
    return dialect.quote(layout.log().key().get(i).name());
  }

  private String eachKey(IntFunction<String> condition) {
    return IntStream.range(0, layout.log().key().size())
        .mapToObj(condition)
        .collect(joining(" AND "));
  }

  private String columns() {
    return each(VersionsQuery::column);
  }

  private String each(IntFunction<String> expression) {
    return IntStream.range(0, layout.columns().size()).mapToObj(expression).collect(joining(", "));
  }
}
