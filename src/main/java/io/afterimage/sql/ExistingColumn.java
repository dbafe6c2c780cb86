package io.afterimage.sql;

import io.afterimage.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column as the database describes it.
 *
 * @param sqlType as {@link Dialect#column} writes it, where that could have made the column
 * @param type the widest type whose values it holds; text for a type that is not known here
 * @param defaultSql the default's expression
 * @param generated whether the database computes every value, so that none can be written
 */
public record ExistingColumn(
    String name,
    String sqlType,
    Type type,
    boolean nullable,
    @Nullable String defaultSql,
    boolean generated) {

  /** This column, written and read with values of the given type. */
  public SqlColumn as(Type values) {
    return new SqlColumn(name, values, sqlType);
  }
}
