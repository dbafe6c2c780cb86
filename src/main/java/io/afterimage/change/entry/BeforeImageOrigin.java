package io.afterimage.change.entry;

import io.afterimage.util.StableName;

/** Where a before-image came from. */
public enum BeforeImageOrigin implements StableName {
  EVENT,
  RESTORED,
  UNKNOWN;

  private final String code = label();

  /** The word in the changelog. */
  public String code() {
    return code;
  }

  public static BeforeImageOrigin ofCode(String code) {
    return switch (code) {
      case "event" -> EVENT;
      case "restored" -> RESTORED;
      default -> UNKNOWN;
    };
  }
}
