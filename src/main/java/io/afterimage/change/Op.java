package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/** What an event did. Where two changes of a key share a position, they happened in this order. */
public enum Op {
  READ("r"),
  TRUNCATE("t"),
  DELETE("d"),
  CREATE("c"),
  UPDATE("u"),
  /**
   * A record with no value. It is logged, as a delete, only where nothing else tells of deletes.
   */
  TOMBSTONE("d");

  private final String code;

  Op(String code) {
    this.code = code;
  }

  /** The letter in an envelope and in the changelog. */
  public String code() {
    return code;
  }

  /** The operation of that letter, or null if there is none. */
  public static @Nullable Op ofCode(String code) {
    return switch (code) {
      case "r" -> READ;
      case "t" -> TRUNCATE;
      case "d" -> DELETE;
      case "c" -> CREATE;
      case "u" -> UPDATE;
      default -> null;
    };
  }
}
