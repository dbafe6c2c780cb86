package io.afterimage.sql.syntax;

import java.util.Set;

/**
 * A column of a result, as the driver describes it.
 *
 * @param type in lower case
 */
public record ResultColumn(String name, String quotedName, String type, int precision, int scale) {
  private static final Set<String> FLOATING = Set.of("float4", "float8", "float", "double", "real");

  public boolean floating() {
    return FLOATING.contains(type.split(" ", -1)[0]);
  }
}
