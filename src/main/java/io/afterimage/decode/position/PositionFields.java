package io.afterimage.decode.position;

import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.Scalars;
import org.jspecify.annotations.Nullable;

/** Reads the numbers of a position from a source block. */
final class PositionFields {
  private PositionFields() {}

  /** Protobuf has no NULL, and sends 0 or an empty text for a field that is not filled. */
  static boolean isFilled(Object source, String field) {
    Object value = Fields.get(source, field);
    return value != null
        && !"".equals(value)
        && !(value instanceof Number number && number.longValue() == 0);
  }

  static @Nullable String textIfFilled(Object source, String field) {
    return isFilled(source, field) ? Fields.text(source, field) : null;
  }

  static long numberOrZero(Object source, String field) {
    Object value = Fields.get(source, field);
    return value == null || "".equals(value) ? 0 : nonNegative(value);
  }

  static long nonNegative(Object value) {
    long number = Scalars.integer(value);
    if (number < 0) {
      throw new IllegalArgumentException("A position is never negative");
    }
    return number;
  }

  /** Reads three groups of hex digits, as in {@code 00000027:00000758:0005}. Missing ones are 0. */
  static long[] hexGroups(String text, int from, char separator) {
    long[] groups = new long[3];
    int start = from;
    for (int i = 0; i < groups.length && start < text.length(); i++) {
      int next = i == groups.length - 1 ? -1 : text.indexOf(separator, start);
      int end = next < 0 ? text.length() : next;
      groups[i] = Long.parseUnsignedLong(text, start, end, 16);
      start = end + 1;
    }
    return groups;
  }
}
