package io.afterimage.sql.codec;

import io.afterimage.types.Type;
import java.util.Optional;

/** One database's types: which to create for a value, what each holds, and how values pass. */
public interface TypeTable {
  /** The most fractional digits of a second that a database's own time types keep. */
  int MICROSECONDS = 6;

  String sqlType(Type type, boolean indexed);

  /** The widest type whose values a column holds. */
  Type typeOf(String sqlType);

  /** The type in which such values are stored in the column. */
  default Type typeOf(String sqlType, Type values) {
    return typeOf(sqlType);
  }

  ColumnMapping mapping(Type columnType, String sqlType);

  /** Whether this is a time that only text can keep, being finer than microseconds. */
  static boolean isTooFine(Type type) {
    return switch (type.kind()) {
      case TIME, TIME_TZ, TIMESTAMP, TIMESTAMP_TZ, ELAPSED -> type.precision() > MICROSECONDS;
      default -> false;
    };
  }

  /** The arguments, such as {@code (12,2)}, of a decimal type that holds this one, if any can. */
  static Optional<String> fixedPoint(Type type, int mostDigits, int mostScale) {
    if (type.scale() == Type.ANY) {
      return Optional.empty();
    }
    int scale = Math.max(type.scale(), 0);
    int digits =
        type.precision() == Type.ANY
            ? mostDigits
            : Math.max(type.precision() - type.scale(), 0) + scale;
    return digits > mostDigits || scale > mostScale
        ? Optional.empty()
        : Optional.of("(" + Math.max(digits, 1) + "," + scale + ")");
  }
}
