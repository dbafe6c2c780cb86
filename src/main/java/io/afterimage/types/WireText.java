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

/** Writes values as the text that servers take, and reads both that and {@link Values#text}. */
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
      case INTERVAL -> value -> TimeText.intervalInWords((Interval) value);
      case ARRAY -> value -> Values.text(type, value);
      default -> Object::toString;
    };
  }

  /** As {@link #writer}, for a column of text, where an interval is in ISO 8601. */
  public static Function<Object, String> stored(Type type) {
    return type.kind() == Kind.INTERVAL ? value -> Values.text(type, value) : writer(type);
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
      case FLOAT32 -> text -> Float.valueOf(javaSpelling(text));
      case FLOAT64 -> text -> Double.valueOf(javaSpelling(text));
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
        yield text -> JsonArrays.read(text, element.kind() == Kind.JSON, elements);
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

  private static String javaSpelling(String number) {
    return switch (number) {
      case "nan", "-nan" -> "NaN";
      case "inf", "Inf" -> "Infinity";
      case "-inf", "-Inf" -> "-Infinity";
      default -> number;
    };
  }
}
