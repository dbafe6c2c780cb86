package io.afterimage.sql;

import java.util.List;

/**
 * An index as the database describes it.
 *
 * @param columns in the index's order; a part that is computed matches no column's name
 * @param partial whether it holds only the rows that meet a condition
 */
public record ExistingIndex(String name, List<String> columns, boolean partial) {}
