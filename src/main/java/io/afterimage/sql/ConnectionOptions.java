package io.afterimage.sql;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the destination.
 *
 * @param timeZone the zone in which a column with no zone holds instants
 * @param mayCreate whether the missing file of an embedded database is created
 */
public record ConnectionOptions(
    String url,
    @Nullable String user,
    @Nullable String password,
    ZoneId timeZone,
    boolean mayCreate) {

  /** The URL can hold a password too. */
  @Override
  public String toString() {
    return "ConnectionOptions";
  }
}
