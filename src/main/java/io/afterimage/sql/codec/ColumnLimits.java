package io.afterimage.sql.codec;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import io.afterimage.types.Bytes;
import io.afterimage.types.Conversion;
import io.afterimage.types.ExactNumbers;
import io.afterimage.types.Interval;
import io.afterimage.types.TimeText;
import io.afterimage.types.Type;
import io.afterimage.types.ValueOutOfRangeException;
import io.afterimage.types.WireText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Refuses, before the database sees them, the values that it would round, cut or garble. */
public final class ColumnLimits {
  private ColumnLimits() {}

  /** A function that gives back each value which a column of this type holds exactly. */
  static UnaryOperator<Object> of(Type columnType) {
    int precision = columnType.precision();
    return switch (columnType.kind()) {
      case INT8 -> value -> within(value, 8);
      case INT16 -> value -> within(value, 16);
      case INT32 -> value -> within(value, 32);
      case DECIMAL ->
          precision == Type.ANY ? UnaryOperator.identity() : value -> digits(value, columnType);
      case TEXT, JSON, XML, BITS -> value -> characters((String) value, precision);
      case BYTES -> value -> bytes((Bytes) value, precision);
      case TIME -> value -> fraction(value, timeOfDay((Duration) value).toNanosPart(), precision);
      case ELAPSED -> value -> fraction(value, ((Duration) value).toNanosPart(), precision);
      case TIME_TZ -> value -> fraction(value, ((OffsetTime) value).getNano(), precision);
      case TIMESTAMP ->
          value ->
              value.equals(LocalDateTime.MAX)
                  ? value
                  : fraction(value, ((LocalDateTime) value).get(NANO_OF_SECOND), precision);
      case TIMESTAMP_TZ ->
          value ->
              value.equals(Instant.MAX)
                  ? value
                  : fraction(value, ((Instant) value).get(NANO_OF_SECOND), precision);
      case INTERVAL ->
          value ->
              fraction(value, (int) (((Interval) value).micros() % 1_000_000 * 1_000), precision);
      case ARRAY -> Conversion.each(of(Objects.requireNonNull(columnType.element())));
      default -> UnaryOperator.identity();
    };
  }

  /** The year of a finite date or timestamp, which must lie in the range. */
  public static int year(Object time, int first, int last) {
    int year =
        time instanceof LocalDate date
            ? date.getYear()
            : time instanceof Instant instant
                ? TimeText.utc(instant).getYear()
                : ((LocalDateTime) time).getYear();
    if (year < first || year > last) {
      throw new ValueOutOfRangeException("a date outside the years " + first + " to " + last);
    }
    return year;
  }

  private static Object within(Object value, int bits) {
    long high = ((Number) value).longValue() >> (bits - 1);
    if (high != 0 && high != -1) {
      throw new ValueOutOfRangeException("an integer of more than " + bits + " bits");
    }
    return value;
  }

  private static Object digits(Object value, Type columnType) {
    if (!(ExactNumbers.rescaled(value, columnType.scale()) instanceof BigDecimal number)) {
      return value;
    }
    if (number.scale() != columnType.scale()) {
      throw new ValueOutOfRangeException(
          "a number with more than " + columnType.scale() + " decimal places");
    }
    if (number.precision() > columnType.precision()) {
      throw new ValueOutOfRangeException(
          "a number of more than " + columnType.precision() + " digits");
    }
    return number;
  }

  private static String characters(String text, int most) {
    if (most != Type.ANY && text.length() > most && text.codePointCount(0, text.length()) > most) {
      throw new ValueOutOfRangeException("a value of more than " + most + " characters");
    }
    return WireText.wellFormed(text);
  }

  private static Bytes bytes(Bytes value, int most) {
    if (most != Type.ANY && value.array().length > most) {
      throw new ValueOutOfRangeException("a value of more than " + most + " bytes");
    }
    return value;
  }

  private static Duration timeOfDay(Duration time) {
    if (time.isNegative() || time.minusDays(1).compareTo(Duration.ZERO) > 0) {
      throw new ValueOutOfRangeException("a time outside 00:00 to 24:00");
    }
    return time;
  }

  private static Object fraction(Object value, int nanos, int digits) {
    int unit = 1;
    for (int i = digits == Type.ANY ? 9 : digits; i < 9; i++) {
      unit *= 10;
    }
    if (nanos % unit != 0) {
      throw new ValueOutOfRangeException(
          "a time with more than " + digits + " decimal places of a second");
    }
    return value;
  }
}
