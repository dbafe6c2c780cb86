package io.afterimage.dialect.mysql;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.codec.TypeName;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows;
import io.afterimage.sql.syntax.Syntax;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.sql.syntax.ViewDialect.Pair;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** MySQL and MariaDB, whose indexes hold only the start of long text. */
record MySqlViews(Syntax syntax) implements ViewDialect {
  private static final int INDEX_COLUMNS = 16;

  /** MySQL cannot read a temporary table twice in one statement. */
  @Override
  public boolean temporaryScratch() {
    return false;
  }

  @Override
  public String createTable(String table, Map<String, String> declared, String select) {
    return create(table, MySqlDdl.SURROGATE_KEY, declared, select);
  }

  @Override
  public String createScratch(String table, Map<String, String> declared, String select) {
    return create(table, "BIGINT AUTO_INCREMENT PRIMARY KEY", declared, select);
  }

  /** The outer join makes every column nullable. */
  private String create(String table, String key, Map<String, String> declared, String select) {
    String columns =
        declared.entrySet().stream()
            .map(c -> ", " + c.getKey() + " " + c.getValue())
            .collect(joining("", rowId() + " " + key, ""));
    return "CREATE TABLE %s (%s) AS SELECT q.* FROM (SELECT 1) o LEFT JOIN (%s) q ON 1 = 0 LIMIT 0"
        .formatted(table, columns, select);
  }

  @Override
  public String thenJoin() {
    return " STRAIGHT_JOIN ";
  }

  @Override
  public Optional<String> orderedIndex(List<ResultColumn> columns) {
    List<ResultColumn> indexed =
        columns.stream()
            .filter(column -> !column.type().matches("json|geometry"))
            .filter(column -> !isAlwaysEmpty(column))
            .limit(INDEX_COLUMNS)
            .toList();
    long share =
        MySqlDdl.INDEX_CHARACTERS
            / Math.max(1, indexed.stream().filter(MySqlViews::isString).count());
    return indexed.isEmpty()
        ? Optional.empty()
        : Optional.of(
            indexed.stream()
                .map(column -> column.quotedName() + prefix(column, share))
                .collect(joining(", ")));
  }

  /** The type of a bare NULL or '', which no index takes. */
  private static boolean isAlwaysEmpty(ResultColumn column) {
    return column.type().matches("(var)?(binary|char)") && column.precision() == 0;
  }

  private static String prefix(ResultColumn column, long share) {
    boolean unbounded = column.type().matches(".*(text|blob)");
    if (column.type().startsWith("tiny") && unbounded) {
      return "(" + Math.min(share, MySqlDdl.TINY_CHARACTERS) + ")";
    }
    return unbounded || (isString(column) && column.precision() > share) ? "(" + share + ")" : "";
  }

  private static boolean isString(ResultColumn column) {
    return column.type().matches(".*(char|text|binary|blob|json)");
  }

  @Override
  public String notDistinct(String first, String second) {
    return first + " <=> " + second;
  }

  /** A digest, since sorting looks only at the start of long text. */
  @Override
  public List<String> identity(ResultColumn column, String value) {
    return List.of(isString(column) ? "SHA2(" + value + ", 256)" : value);
  }

  @Override
  public String narrow(List<Pair> pairs) {
    return pairs.stream()
        .filter(pair -> isString(pair.column()))
        .map(pair -> " AND " + notDistinct(pair.stored(), pair.wanted()))
        .collect(joining("", "1 = 1", ""));
  }

  @Override
  public String rowId() {
    return MySqlDdl.ROW_ID;
  }

  @Override
  public SurplusStatement find(SurplusRows surplus, String column) {
    return copies(surplus).within("SELECT " + column, "");
  }

  @Override
  public SurplusStatement delete(SurplusRows surplus) {
    return copies(surplus).within("DELETE", "");
  }

  /** Only a DELETE of one table takes a LIMIT, so the values come from constant subqueries. */
  private SurplusStatement copies(SurplusRows surplus) {
    String value = "(SELECT %s FROM " + surplus.changes() + " WHERE " + rowId() + " = ?)";
    String isCopy = isCopy(surplus, surplus.table(), value::formatted);
    // Every value is read for its identity, and once more where it narrows the search.
    int narrowing =
        (int)
            surplus.columns().stream()
                .filter(column -> surplus.ordered() || isString(column))
                .count();
    return new SurplusStatement(
        " FROM %s WHERE %s LIMIT ?".formatted(surplus.table(), isCopy),
        surplus.columns().size() + narrowing);
  }

  @Override
  public boolean groupsAsItCompares(OperandType grouped, OperandType other) {
    String collation = grouped.sqlType().substring(TypeName.uncollated(grouped.sqlType()).length());
    return ViewDialect.super.groupsAsItCompares(grouped, other)
        || (!collation.isEmpty() && other.sqlType().endsWith(collation));
  }

  @Override
  public boolean pipesMeanOr() {
    return true;
  }

  @Override
  public boolean isSyntaxError(SQLException error) {
    return error.getErrorCode() == 1064;
  }

  @Override
  public String addend(String value) {
    return "(" + value + ") + 0";
  }

  @Override
  public String numberText(String number, ResultColumn sum) {
    return "CAST(" + (sum.floating() ? "CAST(" + number + " AS DOUBLE)" : number) + " AS CHAR)";
  }

  @Override
  public String sum(String text, ResultColumn sum) {
    return "CAST(%s AS %s)"
        .formatted(text, sum.floating() ? "DOUBLE" : "DECIMAL(65, " + sum.scale() + ")");
  }
}
