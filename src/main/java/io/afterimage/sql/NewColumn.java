package io.afterimage.sql;

import org.jspecify.annotations.Nullable;

/**
 * A column to create.
 *
 * @param defaultValue a value of the column's type, which rows that exist already take too
 */
public record NewColumn(SqlColumn column, boolean nullable, @Nullable Object defaultValue) {}
