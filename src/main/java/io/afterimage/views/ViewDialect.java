package io.afterimage.views;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlRunnable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What keeping a view needs of a database beyond its {@link Dialect}. Table names come quoted. */
interface ViewDialect {
  static ViewDialect of(Dialect dialect) {
    return switch (dialect.name()) {
      case "SQLite" -> new SqliteViews();
      case "PostgreSQL" -> new PostgresViews();
      case "MySQL", "MariaDB" -> new MySqlViews();
      case "DuckDB" -> new DuckDbViews();
      default -> throw new IllegalArgumentException("No views on " + dialect.name());
    };
  }

  /** One side of a comparison: a column's type, and how two tables name their values of it. */
  record Pair(ResultColumn slot, String stored, String wanted) {}

  /** Refuses a query that this database runs, but whose meaning the view's tables would lose. */
  default void validate(Workspace work, Query query) throws SQLException {}

  /** Whether tables that are empty between transactions belong to the connection. */
  boolean temporaryScratch();

  /** An empty table of the declared columns, then the query's, in its types but all nullable. */
  default String createTable(String table, Map<String, String> declared, String select) {
    return "CREATE TABLE " + table + emptyCopy(declared, select);
  }

  /** As {@link #createTable}, for rows that last one write and that {@link #removeCopies} reads. */
  default String createScratch(String table, Map<String, String> declared, String select) {
    return temporaryScratch()
        ? "CREATE TEMPORARY TABLE IF NOT EXISTS " + table + emptyCopy(declared, select)
        : createTable(table, declared, select);
  }

  static String emptyCopy(Map<String, String> declared, String select) {
    return declared.entrySet().stream()
        .map(column -> "CAST(NULL AS " + column.getValue() + ") AS " + column.getKey() + ", ")
        .collect(joining("", " AS SELECT ", "q.* FROM (" + select + ") q LIMIT 0"));
  }

  /** A join without a condition whose left side is read first. */
  default String thenJoin() {
    return " CROSS JOIN ";
  }

  /** The right side of a join, looked up for each left row by a condition that the join repeats. */
  default String probe(String table, String alias, String condition) {
    return table + " " + alias;
  }

  /** The column list of an index that serves equality and order; none where none would help. */
  default Optional<String> orderedIndex(List<ResultColumn> slots, Dialect dialect) {
    return Optional.of(slots.stream().map(s -> dialect.quote(s.name())).collect(joining(", ")));
  }

  /** The column list of an index that serves {@link #equal}. */
  default Optional<String> lookupIndex(List<ResultColumn> slots, Dialect dialect) {
    return orderedIndex(slots, dialect);
  }

  /** The operator of equality under which NULL equals NULL. */
  default String is() {
    return " IS NOT DISTINCT FROM ";
  }

  /** A condition that narrows the rows to compare by the {@link #lookupIndex}. */
  default String narrow(List<Pair> pairs) {
    return "1 = 1";
  }

  /** Whether the values are equal as GROUP BY sees them. */
  default String equal(List<Pair> pairs) {
    return narrow(pairs)
        + pairs.stream().map(p -> " AND " + p.stored() + is() + p.wanted()).collect(joining());
  }

  /** Expressions that agree only for the very same value: not for 'a' and 'A', nor 1 and 1.0. */
  List<String> identity(ResultColumn slot, String value);

  /** Whether the values are the very same. */
  default String identical(List<Pair> pairs) {
    StringBuilder sql = new StringBuilder("1 = 1");
    for (Pair pair : pairs) {
      List<String> stored = identity(pair.slot(), pair.stored());
      List<String> wanted = identity(pair.slot(), pair.wanted());
      for (int i = 0; i < stored.size(); i++) {
        sql.append(" AND ").append(stored.get(i)).append(is()).append(wanted.get(i));
      }
    }
    return sql.toString();
  }

  /** What tells the rows of a scratch table apart. */
  String rowId();

  /** Deletes from the bag as many copies of each row as its {@link MultisetTable#surplus} says. */
  void removeCopies(Workspace work, MultisetTable bag) throws SQLException;

  /** Runs statements that start from a few rows and should reach all others by index. */
  default void byIndex(Workspace work, SqlRunnable statements) throws SQLException {
    statements.run();
  }

  /** The name of a selected expression that has no alias. */
  default String columnName(String expression) {
    return expression;
  }

  /** The number that SUM takes a value for. */
  default String addend(String value) {
    return value;
  }

  /** A number as text that loses nothing, given the type of its sum. */
  default String numberText(String number, ResultColumn sum) {
    return "CAST(CAST(%s AS %s) AS text)".formatted(number, sum.floating() ? "float8" : sum.type());
  }

  /** Whether that text stands for a binary floating-point number. */
  default boolean floating(String numberText, ResultColumn sum) {
    return sum.floating();
  }

  /** The SUM that a {@link Total}'s text stands for. */
  default String sum(String text, ResultColumn sum) {
    return "CAST(" + text + " AS " + sum.type() + ")";
  }

  /** What AVG divides by the count. */
  default String dividend(String text, ResultColumn sum) {
    return "CAST(" + text + " AS float8)";
  }
}
