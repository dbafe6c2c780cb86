package io.afterimage.dialect.duckdb;

import io.afterimage.sql.syntax.HistoryFunctions;
import io.afterimage.sql.syntax.Syntax;

/** DuckDB's clauses and functions. */
final class DuckDbSyntax implements Syntax, HistoryFunctions {
  @Override
  public String limit(String query, long rows) {
    return query + " LIMIT " + rows;
  }

  /** The one writer holds every row already. */
  @Override
  public String lockRows(String selectFrom, String clauses, boolean skipLocked) {
    return selectFrom + clauses;
  }

  @Override
  public String byteLength(String value, String sqlType) {
    return sqlType.equalsIgnoreCase("BLOB")
        ? "OCTET_LENGTH(" + value + ")"
        : "STRLEN(CAST(" + value + " AS text))";
  }

  @Override
  public String timestamp(String epochMillis) {
    return "to_timestamp(" + epochMillis + " / 1000.0)";
  }

  @Override
  public String indexOf(String text, String part) {
    return "instr(" + text + ", " + part + ")";
  }
}
