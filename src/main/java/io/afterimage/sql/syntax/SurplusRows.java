package io.afterimage.sql.syntax;

import java.util.List;

/**
 * The copies of rows that a table with no key has too many of.
 *
 * @param changes the scratch table of signed rows from which they were found
 * @param sources for each of the table's columns, the column of {@code changes} that feeds it
 * @param query gives each such row once: its {@code row_id} in {@code changes}, how many {@code
 *     copies} must go, and the sources
 * @param ordered whether the table holds no NULL and has an ordered index, not a lookup index
 */
public record SurplusRows(
    String table,
    List<ResultColumn> columns,
    String changes,
    List<String> sources,
    String query,
    boolean ordered) {}
