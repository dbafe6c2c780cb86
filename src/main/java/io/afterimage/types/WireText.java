package io.afterimage.types;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Writes values as the text that a database takes, and reads both that and {@link ValueText#plain}.
 * A caller asks once for a column's function, so no value pays for the choice by type.
 */
public final class WireText {
  private WireText() {}

  public static Function<Object, String> writer(Type type) {
    return switch (type.kind()) {
      case DECIMAL -> value -> value instanceof BigDecimal d ? d.toPlainString() : value.toString();
      case DATE -> value -> TimeText.date((LocalDate) value);
      case TIME, ELAPSED -> value -> TimeText.clock((Duration) value);
      case TIME_TZ -> value -> TimeText.offsetTime((OffsetTime) value);
      case TIMESTAMP -> value -> TimeText.timestamp((LocalDateTime) value);
      case TIMESTAMP_TZ -> value -> TimeText.instant((Instant) value);
      case INTERVAL -> value -> TimeText.interval((Interval) value);
      case ARRAY -> value -> ValueText.plain(type, value);
      default -> Object::toString;
    };
  }

  /** As {@link #writer}, for a column of text, where an interval is in ISO 8601. */
  public static Function<Object, String> stored(Type type) {
    return type.kind() == Kind.INTERVAL ? value -> ValueText.plain(type, value) : writer(type);
  }

  /** Refuses half a surrogate pair, for which every driver would write a question mark. */
  public static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && !isInPair(text, i)) {
        throw new ValueOutOfRangeException(
            "text that is not valid Unicode (half a surrogate pair)");
      }
    }
    return text;
  }

  private static boolean isInPair(String text, int at) {
    return Character.isSupplementaryCodePoint(text.codePointAt(at))
        || Character.isSupplementaryCodePoint(text.codePointBefore(at + 1));
  }

  /** The value that a person's text stands for, if it is one of that type. */
  public static Optional<Object> parse(Type type, String text) {
    try {
      return Optional.of(reader(type).apply(text));
    } catch (ValueOutOfRangeException
        | ArithmeticException
        | DateTimeException
        | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public static Function<String, Object> reader(Type type) {
    return switch (type.kind()) {
      case UNKNOWN, TEXT, JSON, XML, BITS -> text -> text;
      case BOOLEAN -> WireText::bool;
      case INT8, INT16, INT32, INT64 -> Long::valueOf;
      case FLOAT32 -> text -> Float.valueOf(forJava(text));
      case FLOAT64 -> text -> Double.valueOf(forJava(text));
      case DECIMAL -> WireText::decimal;
      case BYTES -> text -> new Bytes(HexFormat.of().parseHex(text));
      case DATE -> TimeParser::date;
      case TIME, ELAPSED -> TimeParser::clock;
      case TIME_TZ -> TimeParser::offsetTime;
      case TIMESTAMP -> TimeParser::timestamp;
      case TIMESTAMP_TZ -> TimeParser::instant;
      case INTERVAL -> TimeParser::interval;
      case UUID -> UUID::fromString;
      case ARRAY -> {
        Type element = Objects.requireNonNull(type.element());
        Function<String, Object> elements = reader(element);
        yield text -> ArrayText.readJson(text, element.kind() == Kind.JSON, elements);
      }
    };
  }

  private static Object decimal(String text) {
    return switch (text) {
      case "NaN", "Infinity", "-Infinity" -> Double.valueOf(text);
      default -> new BigDecimal(text);
    };
  }

  private static Boolean bool(String text) {
    return switch (text) {
      case "t", "true", "1" -> true;
      case "f", "false", "0" -> false;
      default -> throw new ValueOutOfRangeException("text that is neither true nor false");
    };
  }

  /** DuckDB and SQLite have their own names for NaN and the infinities. */
  private static String forJava(String number) {
    return switch (number) {
      case "nan", "-nan" -> "NaN";
      case "inf", "Inf" -> "Infinity";
      case "-inf", "-Inf" -> "-Infinity";
      default -> number;
    };
  }
}
