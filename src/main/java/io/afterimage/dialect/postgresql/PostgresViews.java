package io.afterimage.dialect.postgresql;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.Syntax;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.sql.syntax.ViewDialect.Pair;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL, whose indexes serve neither IS NOT DISTINCT FROM nor long values, but a hash. */
record PostgresViews(Syntax syntax) implements ViewDialect {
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

  private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\(.*\\)");

  @Override
  public boolean temporaryScratch() {
    return true;
  }

  @Override
  public String createTable(String table, Map<String, String> declared, String select) {
    return ViewDialect.super.createTable(table, declared, select)
        + "; "
        + PostgresDdl.replicaIdentity(table);
  }

  /** Nothing vacuums a temporary table, but a commit can truncate it. */
  @Override
  public String createScratch(String table, Map<String, String> declared, String select) {
    return "CREATE TEMPORARY TABLE IF NOT EXISTS %s ON COMMIT DELETE ROWS AS %s"
        .formatted(table, emptyCopy(declared, select));
  }

  @Override
  public Optional<String> lookupIndex(List<ResultColumn> columns) {
    List<String> names =
        columns.stream().filter(PostgresViews::hashable).map(ResultColumn::quotedName).toList();
    return names.isEmpty() ? Optional.empty() : Optional.of(hash(names));
  }

  @Override
  public String narrow(List<Pair> pairs) {
    List<Pair> hashed = pairs.stream().filter(pair -> hashable(pair.column())).toList();
    return hash(hashed.stream().map(Pair::stored).toList())
        + " = "
        + hash(hashed.stream().map(Pair::wanted).toList());
  }

  private static boolean hashable(ResultColumn column) {
    return HASHABLE.contains(column.type());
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
  public List<String> identity(ResultColumn column, String value) {
    return List.of("CAST(" + value + " AS text) COLLATE \"C\"");
  }

  @Override
  public String rowId() {
    return "ctid";
  }

  @Override
  public SurplusStatement find(SurplusRows surplus, String column) {
    return new SurplusStatement(
        """
        SELECT found.%1$s FROM (%2$s) d,
          LATERAL (SELECT t.%1$s FROM %3$s t WHERE %4$s LIMIT d.copies) found"""
            .formatted(
                column,
                surplus.query(),
                surplus.table(),
                isCopy(surplus, "t", source -> "d." + source)),
        0);
  }

  @Override
  public SurplusStatement delete(SurplusRows surplus) {
    String delete =
        "DELETE FROM %s WHERE ctid = ANY (ARRAY (%s))"
            .formatted(surplus.table(), find(surplus, rowId()).sql());
    boolean steered = surplus.holder() != SurplusRows.Holder.RESULT;
    return new SurplusStatement(
        steered ? delete : PostgresPlanner.writeByKey(surplus.table(), delete), 0);
  }

  /** Its implicit casts lose nothing, except to a floating-point number. */
  @Override
  public boolean groupsAsItCompares(OperandType grouped, OperandType other) {
    return !other.kind().isFloat() || ViewDialect.super.groupsAsItCompares(grouped, other);
  }

  @Override
  public boolean isSyntaxError(SQLException error) {
    return "42601".equals(error.getSQLState());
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
  public boolean isNumber(ResultColumn sum) {
    return !sum.type().matches("interval|money");
  }

  @Override
  public String numberText(String number, ResultColumn sum) {
    return "CAST(CAST(%s AS %s) AS text)".formatted(number, sum.floating() ? "float8" : sum.type());
  }

  @Override
  public boolean addsInSinglePrecision(ResultColumn sum) {
    return sum.type().equals("float4");
  }

  @Override
  public String dividend(String text, ResultColumn sum) {
    return "CAST(" + text + (sum.floating() ? " AS float8)" : " AS numeric)");
  }
}
