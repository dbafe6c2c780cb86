package io.afterimage.decode.value;

import io.afterimage.error.BadRecordException;

/** The most that one record may ask of a task. */
public final class RecordLimits {
  public static final int BYTES = 64 << 20;
  public static final int DEPTH = 100;
  public static final int COLUMNS = 1600;

  /** As many as PostgreSQL's numeric holds, on either side of the point. */
  static final int DIGITS = 131_072;

  private RecordLimits() {}

  public static void checkBytes(long bytes) {
    if (bytes > BYTES) {
      throw new BadRecordException(
          "The record is larger than the limit of "
              + (BYTES >> 20)
              + " MiB. Leave its largest"
              + " column out at the source, with column.exclude.list.");
    }
  }

  public static void checkDepth(int depth) {
    if (depth > DEPTH) {
      throw new BadRecordException(
          "A value is nested more than " + DEPTH + " levels deep. Flatten it or leave it out.");
    }
  }

  public static void checkColumns(int columns) {
    if (columns > COLUMNS) {
      throw new BadRecordException(
          "The row has "
              + columns
              + " columns, and the limit is "
              + COLUMNS
              + ". Leave some out at the source, or with the ReplaceField transform.");
    }
  }
}
