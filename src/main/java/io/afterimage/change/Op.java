package io.afterimage.change;

import io.afterimage.util.StableName;
import org.jspecify.annotations.Nullable;

/** What an event did. Where two changes of a key share a position, they happened in this order. */
public enum Op implements StableName {
  READ("r", 0),
  TRUNCATE("t", 1),
  DELETE("d", 2),
  CREATE("c", 3),
  UPDATE("u", 4),
  /**
   * A record with no value. It is logged, as a delete, only where nothing else tells of deletes.
   */
  TOMBSTONE("d", 5);

  private final String code;

  /** Stored as the last number of a position. */
  final int rank;

  Op(String code, int rank) {
    this.code = code;
    this.rank = rank;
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
