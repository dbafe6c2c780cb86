package io.afterimage.sql;

import org.jspecify.annotations.Nullable;

/** A table's name, exactly as the database stores it. */
public record TableName(@Nullable String schema, String name) {
  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
