package io.afterimage.sql.syntax;

import static java.util.stream.Collectors.joining;

import io.afterimage.types.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The SQL by which a database keeps materialized views. Table names come quoted. The defaults are
 * standard SQL, or what a database needs that has nothing special.
 */
public interface ViewDialect {
  /** Two values to compare, of one column's type: as a table stores it, and as it is sought. */
  record Pair(ResultColumn column, String stored, String wanted) {}

  /**
   * A statement that finds or deletes {@link SurplusRows}.
   *
   * @param rowIdParameters 0 if it takes them all. Otherwise it runs once for each, and takes the
   *     row's id that many times and then the number of copies.
   */
  record SurplusStatement(String sql, int rowIdParameters) {

    public SurplusStatement within(String before, String after) {
      return new SurplusStatement(before + sql + after, rowIdParameters);
    }
  }

  /** What is known of a value's type. That of an expression has an empty SQL type. */
  record OperandType(Kind kind, String sqlType) {}

  Syntax syntax();

  /**
   * A query that gives 1 if a copy of this column would lose its collation, and otherwise 0. Empty
   * where copies keep theirs.
   */
  default Optional<String> losesCollation(String table, String column) {
    return Optional.empty();
  }

  /** Whether tables that are empty between transactions belong to the connection. */
  boolean temporaryScratch();

  /** An empty table of the declared columns, then the query's, in its types but all nullable. */
  default String createTable(String table, Map<String, String> declared, String select) {
    return "CREATE TABLE " + table + " AS " + emptyCopy(declared, select);
  }

  /** As {@link #createTable}, for rows that last one write and that {@link #delete} reads. */
  default String createScratch(String table, Map<String, String> declared, String select) {
    return createTable(table, declared, select);
  }

  /** A query without rows that has the declared columns, then those of another query. */
  default String emptyCopy(Map<String, String> declared, String select) {
    String copy =
        declared.entrySet().stream()
            .map(column -> "CAST(NULL AS " + column.getValue() + ") AS " + column.getKey() + ", ")
            .collect(joining("", "SELECT ", "q.* FROM (" + select + ") q"));
    return syntax().limit(copy, 0);
  }

  /** A join without a condition whose left side is read first. */
  default String thenJoin() {
    return " CROSS JOIN ";
  }

  /** The right side of a join, looked up for each left row by a condition that the join repeats. */
  default String probe(String table, String alias, String condition) {
    return table + " " + alias;
  }

  /** What is put before a column for it to compare as a computed value does, if they differ. */
  default String asComputed() {
    return "";
  }

  /** Whether {@code ||} is OR, and not the concatenation that the parser takes it for. */
  default boolean pipesMeanOr() {
    return false;
  }

  /** Whether some row of a table has these values in these columns. */
  default String isIn(List<String> values, List<String> columns, String table) {
    return "(%s) IN (SELECT %s FROM %s)"
        .formatted(String.join(", ", values), String.join(", ", columns), table);
  }

  /** The column list of an index that serves equality and order; none where none would help. */
  default Optional<String> orderedIndex(List<ResultColumn> columns) {
    return Optional.of(columns.stream().map(ResultColumn::quotedName).collect(joining(", ")));
  }

  /** The column list of an index that serves {@link #equal}. */
  default Optional<String> lookupIndex(List<ResultColumn> columns) {
    return orderedIndex(columns);
  }

  /** Whether two values are equal, where NULL equals NULL. */
  default String notDistinct(String first, String second) {
    return first + " IS NOT DISTINCT FROM " + second;
  }

  /** A condition that narrows the rows to compare by the {@link #lookupIndex}. */
  default String narrow(List<Pair> pairs) {
    return "1 = 1";
  }

  /** Whether the values are equal as GROUP BY sees them. */
  default String equal(List<Pair> pairs) {
    return pairs.stream()
        .map(pair -> " AND " + notDistinct(pair.stored(), pair.wanted()))
        .collect(joining("", narrow(pairs), ""));
  }

  /** Expressions that agree only for the very same value: not for 'a' and 'A', nor 1 and 1.0. */
  List<String> identity(ResultColumn column, String value);

  /** Whether the values are the very same. */
  default String identical(List<Pair> pairs) {
    StringBuilder sql = new StringBuilder("1 = 1");
    for (Pair pair : pairs) {
      List<String> stored = identity(pair.column(), pair.stored());
      List<String> wanted = identity(pair.column(), pair.wanted());
      for (int i = 0; i < stored.size(); i++) {
        sql.append(" AND ").append(notDistinct(stored.get(i), wanted.get(i)));
      }
    }
    return sql.toString();
  }

  /** What tells the rows of a scratch table apart. */
  String rowId();

  /** The query of one column of the copies that must go. */
  SurplusStatement find(SurplusRows surplus, String column);

  default SurplusStatement delete(SurplusRows surplus) {
    return find(surplus, rowId())
        .within("DELETE FROM %s WHERE %s IN (".formatted(surplus.table(), rowId()), ")");
  }

  /**
   * Whether the values of the first type that GROUP BY holds equal are just those that equal one
   * value of the second. They are not where the comparison takes another collation or type.
   */
  default boolean groupsAsItCompares(OperandType grouped, OperandType other) {
    return (grouped.kind().isInteger() && other.kind().isInteger())
        || (!grouped.sqlType().isEmpty() && grouped.sqlType().equals(other.sqlType()));
  }

  /** Whether the database could not even parse a statement. */
  boolean isSyntaxError(SQLException error);

  /**
   * Whether a row of the table is a copy of a surplus row.
   *
   * @param valueOf gives the surplus row's value in a column of {@link SurplusRows#sources}
   */
  default String isCopy(SurplusRows surplus, String alias, UnaryOperator<String> valueOf) {
    List<Pair> pairs = new ArrayList<>();
    for (ResultColumn column : surplus.columns()) {
      String wanted = valueOf.apply(surplus.sources().get(pairs.size()));
      pairs.add(new Pair(column, alias + "." + column.quotedName(), wanted));
    }
    String indexed =
        surplus.ordered()
            ? pairs.stream().map(p -> p.stored() + " = " + p.wanted()).collect(joining(" AND "))
            : narrow(pairs);
    return indexed + " AND " + identical(pairs);
  }

  /** The name of a selected expression that has no alias. */
  default String columnName(String expression) {
    return expression;
  }

  /** Whether a sum of this type is a number, which can be kept as decimal text. */
  default boolean isNumber(ResultColumn sum) {
    return !sum.type().equals("interval");
  }

  /** The number that SUM takes a value for. */
  default String addend(String value) {
    return value;
  }

  /** A number as text that loses nothing, given the type of its sum. */
  String numberText(String number, ResultColumn sum);

  /** Whether that text stands for a binary floating-point number. */
  default boolean floating(String numberText, ResultColumn sum) {
    return sum.floating();
  }

  /** Whether any value in a column of sums or averages can be a floating-point number. */
  default boolean mayBeFloating(ResultColumn sum) {
    return sum.floating();
  }

  /** Whether the database adds these in single precision, and so rounds far more. */
  default boolean addsInSinglePrecision(ResultColumn sum) {
    return false;
  }

  /** The SUM that decimal text, 'NaN' or an infinity stands for. */
  default String sum(String text, ResultColumn sum) {
    return "CAST(" + text + " AS " + sum.type() + ")";
  }

  /** What AVG divides by the count, given the same text. */
  default String dividend(String text, ResultColumn sum) {
    return sum(text, sum);
  }
}
