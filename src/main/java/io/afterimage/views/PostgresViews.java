package io.afterimage.views;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlRunnable;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** PostgreSQL, whose indexes serve neither IS NOT DISTINCT FROM nor long values, but a hash. */
final class PostgresViews implements ViewDialect {
  private static final Set<String> HASHABLE =
      Set.of(
          "bool",
          "int2",
          "int4",
          "int8",
          "numeric",
          "float4",
          "float8",
          "text",
          "varchar",
          "bpchar",
          "bytea",
          "date",
          "time",
          "timetz",
          "timestamp",
          "timestamptz",
          "interval",
          "uuid",
          "jsonb");

  /** The planner takes scratch tables for large, and expects a scan to meet a LIMIT early. */
  private static final List<String> TURNED_OFF =
      List.of("enable_seqscan", "enable_bitmapscan", "jit");

  private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\(.*\\)");

  @Override
  public boolean temporaryScratch() {
    return true;
  }

  /** Nothing vacuums a temporary table, but a commit can truncate it. */
  @Override
  public String createScratch(String table, Map<String, String> declared, String select) {
    return "CREATE TEMPORARY TABLE IF NOT EXISTS %s ON COMMIT DELETE ROWS%s"
        .formatted(table, ViewDialect.emptyCopy(declared, select));
  }

  @Override
  public Optional<String> lookupIndex(List<ResultColumn> slots, Dialect dialect) {
    List<String> columns =
        slots.stream().filter(PostgresViews::hashable).map(s -> dialect.quote(s.name())).toList();
    return columns.isEmpty() ? Optional.empty() : Optional.of(hash(columns));
  }

  @Override
  public String narrow(List<Pair> pairs) {
    List<Pair> hashed = pairs.stream().filter(pair -> hashable(pair.slot())).toList();
    return hash(hashed.stream().map(Pair::stored).toList())
        + " = "
        + hash(hashed.stream().map(Pair::wanted).toList());
  }

  private static boolean hashable(ResultColumn slot) {
    return HASHABLE.contains(slot.type());
  }

  /** An array's hash is defined for NULL, and agrees with its element's own equality. */
  private static String hash(List<String> values) {
    String hash = "0";
    for (String value : values) {
      hash = "hash_array_extended(ARRAY[" + value + "], " + hash + ")";
    }
    return hash;
  }

  @Override
  public List<String> identity(ResultColumn slot, String value) {
    return List.of("CAST(" + value + " AS text) COLLATE \"C\"");
  }

  @Override
  public String rowId() {
    return "ctid";
  }

  @Override
  public void removeCopies(Workspace work, MultisetTable bag) throws SQLException {
    work.run(
        """
        DELETE FROM %1$s WHERE ctid = ANY (ARRAY (
          SELECT found.ctid FROM (%2$s) d,
            LATERAL (SELECT t.ctid FROM %1$s t WHERE %3$s LIMIT d.copies) found))"""
            .formatted(bag.table(), bag.surplus(), bag.match("t", column -> "d." + column)));
  }

  @Override
  public void byIndex(Workspace work, SqlRunnable statements) throws SQLException {
    String usual =
        TURNED_OFF.stream()
            .map(setting -> "current_setting('" + setting + "')")
            .collect(joining(", ", "concat_ws(' ', ", ")"));
    String before = work.text("SELECT " + usual + ", " + set(i -> "off"));
    statements.run();
    work.text("SELECT " + set(i -> before.split(" ", -1)[i]));
  }

  private static String set(IntFunction<String> value) {
    return IntStream.range(0, TURNED_OFF.size())
        .mapToObj(i -> "set_config('%s', '%s', true)".formatted(TURNED_OFF.get(i), value.apply(i)))
        .collect(joining(", "));
  }

  /** OFFSET keeps the planner from turning the join around. */
  @Override
  public String probe(String table, String alias, String condition) {
    return "LATERAL (SELECT * FROM %1$s %2$s WHERE %3$s OFFSET 0) %2$s"
        .formatted(table, alias, condition);
  }

  @Override
  public String columnName(String expression) {
    Matcher call = CALL.matcher(expression);
    return call.matches() ? call.group(1).toLowerCase(Locale.ROOT) : "?column?";
  }

  @Override
  public String dividend(String text, ResultColumn sum) {
    return "CAST(" + text + (sum.floating() ? " AS float8)" : " AS numeric)");
  }
}
