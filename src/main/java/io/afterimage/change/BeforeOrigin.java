package io.afterimage.change;

import java.util.Locale;

/** Where a before-image came from. */
public enum BeforeOrigin {
  EVENT,
  RESTORED,
  UNKNOWN;

  private final String code = name().toLowerCase(Locale.ROOT);

  /** The word in the changelog. */
  public String code() {
    return code;
  }

  public static BeforeOrigin ofCode(String code) {
    return switch (code) {
      case "event" -> EVENT;
      case "restored" -> RESTORED;
      default -> UNKNOWN;
    };
  }
}
