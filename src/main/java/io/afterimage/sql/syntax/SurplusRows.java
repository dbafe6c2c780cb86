package io.afterimage.sql.syntax;

import java.util.List;

/**
 * The copies of rows that a table with no key has too many of.
 *
 * @param changes the scratch table of signed rows from which they were found
 * @param sources for each of the table's columns, the column of {@code changes} that feeds it
 * @param query gives each such row once: its {@code row_id} in {@code changes}, how many {@code
 *     copies} must go, and the sources
 */
public record SurplusRows(
    String table,
    List<ResultColumn> columns,
    String changes,
    List<String> sources,
    String query,
    Holder holder) {

  /** What kind of table has them. */
  public enum Holder {
    /** A view's own, which has a lookup index and may have users' triggers. */
    RESULT,
    /** Another with a lookup index. It is written while the session prefers indexes. */
    HELPER,
    /** A helper that holds no NULL, and has an ordered index. */
    ORDERED
  }

  public boolean ordered() {
    return holder == Holder.ORDERED;
  }
}
