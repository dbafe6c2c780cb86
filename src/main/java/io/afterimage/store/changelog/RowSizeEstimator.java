package io.afterimage.store.changelog;

import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.util.Chunks;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Has the database say about what rows would {@linkplain Row#weight weigh}, without sending them.
 */
public final class RowSizeEstimator {
  private static final Set<Kind> OF_ANY_LENGTH =
      Set.of(Kind.UNKNOWN, Kind.TEXT, Kind.BYTES, Kind.JSON, Kind.XML, Kind.BITS, Kind.ARRAY);

  private static final int COLUMN_BYTES = 52;

  /** An element can be two characters of text, and is an object in memory. */
  private static final int ARRAY_FACTOR = 14;

  private final Session session;
  private final SqlTable table;
  private final SqlColumn number;

  public RowSizeEstimator(Session session, SqlTable table) {
    this.session = session;
    this.table = table;
    number = session.dialect().column("n", Type.of(Kind.INT64), false);
  }

  /** How many rows were weighed, and the weight of the heaviest. */
  record Result(long rows, long heaviest) {}

  /** Weighs the rows that a clause such as {@code WHERE} or {@code LIMIT} leaves. */
  Result of(String clause, List<SqlColumn> parameters, Row values) throws SQLException {
    String sql =
        "SELECT COUNT(*), COALESCE(MAX(n), 0) FROM (SELECT %s AS n FROM %s %s) lengths"
            .formatted(length(), session.dialect().quote(table.name()), clause);
    Row found = session.query(sql, List.of(number, number), parameters, values).get(0);
    long rows = Cells.number(found, 0);
    long overhead = (long) COLUMN_BYTES * table.columns().size();
    return new Result(rows, rows == 0 ? 0 : overhead + Cells.number(found, 1));
  }

  /**
   * The next rows whose keys differ from this one only in their last part, as many as fit. The
   * caller must be the table's only writer.
   */
  public List<Row> page(Row afterKey, int limit, long bytes) throws SQLException {
    List<SqlColumn> key = table.key();
    SqlColumn last = key.get(key.size() - 1);
    String follows =
        key.stream()
            .map(part -> quoted(part) + (part.equals(last) ? " > " : " = ") + session.marker(part))
            .collect(Collectors.joining(" AND "));
    String sql =
        "SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %s"
            .formatted(
                length(), session.dialect().quote(table.name()), follows, quoted(last), limit);
    List<Row> lengths = session.query(sql, List.of(number), key, afterKey);
    List<List<Row>> pages = Chunks.ofWeight(lengths, row -> Cells.number(row, 0), bytes);
    return pages.isEmpty() ? List.of() : session.page(table, afterKey, pages.get(0).size());
  }

  private String quoted(SqlColumn column) {
    return session.dialect().quote(column.name());
  }

  /** The expression for the bytes of a row's values. */
  private String length() {
    return sum(
        table.columns().stream()
            .filter(column -> OF_ANY_LENGTH.contains(column.type().kind()))
            .map(this::length)
            .toList());
  }

  private String length(SqlColumn column) {
    String name = quoted(column);
    boolean binary = Set.of("bytea", "blob").contains(column.sqlType().toLowerCase(Locale.ROOT));
    String length =
        switch (binary ? "" : session.dialect().name()) {
          case "PostgreSQL" -> "OCTET_LENGTH(CAST(" + name + " AS text))";
          case "DuckDB" -> "STRLEN(CAST(" + name + " AS text))";
          default -> "OCTET_LENGTH(" + name + ")";
        };
    String factor = column.type().kind() == Kind.ARRAY ? ARRAY_FACTOR + " * " : "";
    return factor + "COALESCE(" + length + ", 0)";
  }

  /** As a balanced tree, since SQLite limits the depth of an expression. */
  private static String sum(List<String> terms) {
    if (terms.size() < 2) {
      return terms.isEmpty() ? "0" : terms.get(0);
    }
    int half = terms.size() / 2;
    return "(%s + %s)"
        .formatted(sum(terms.subList(0, half)), sum(terms.subList(half, terms.size())));
  }
}
