package io.afterimage.sql.syntax;

import java.util.List;

/** The parts of a query that databases write differently. */
public interface Syntax {
  /** The query, which starts with SELECT, limited to its first rows. */
  String limit(String query, long rows);

  /**
   * A query of one table that locks the rows that it finds. It comes in two parts, since some
   * databases take a hint behind the table where others take a suffix.
   *
   * @param selectFrom the query up to the table's alias
   * @param clauses the rest, from WHERE on
   * @param skipLocked whether to pass over rows that others have locked, instead of waiting
   */
  String lockRows(String selectFrom, String clauses, boolean skipLocked);

  /** The condition that these columns sort after the values of these bind markers. */
  default KeysetCondition after(List<String> columns, List<String> markers) {
    return KeysetCondition.byRowValue(columns, markers);
  }

  /** Whether an index gives rows in order only if ORDER BY names a column that IS NULL too. */
  default boolean mustOrderByNullColumns() {
    return false;
  }

  /** About how many bytes the value of a column of text, bytes, JSON or arrays takes. */
  default String byteLength(String value, String sqlType) {
    return "OCTET_LENGTH(" + value + ")";
  }
}
