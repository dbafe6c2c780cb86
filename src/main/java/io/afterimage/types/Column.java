package io.afterimage.types;

import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param defaultValue what rows older than the column hold in it; it never replaces a NULL that an
 *     event carries
 */
public record Column(String name, Type type, boolean optional, @Nullable Object defaultValue) {

  public Column asOptional() {
    return new Column(name, type, true, defaultValue);
  }
}
