package io.afterimage.types;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_OFFSET_TIME;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Spells values out, the same in every locale and time zone. */
final class ValueText {
  private static final Set<Object> LATEST = Set.of(LocalDate.MAX, LocalDateTime.MAX, Instant.MAX);
  private static final Set<Object> EARLIEST = Set.of(LocalDate.MIN, LocalDateTime.MIN, Instant.MIN);

  private ValueText() {}

  static String plain(Type type, Object value) {
    if (LATEST.contains(value)) {
      return "infinity";
    } else if (EARLIEST.contains(value)) {
      return "-infinity";
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof LocalDateTime timestamp) {
      return ISO_LOCAL_DATE_TIME.format(timestamp);
    } else if (value instanceof OffsetTime time) {
      return ISO_OFFSET_TIME.format(time);
    } else if (value instanceof Duration time) {
      return clock(time);
    } else if (value instanceof Interval interval) {
      String seconds = plainNumber(interval.micros(), 6);
      return "P" + interval.months() + "M" + interval.days() + "DT" + seconds + "S";
    }
    return value instanceof List ? json(type, value) : value.toString();
  }

  /** As a column of text holds it: times the way SQL writes them. */
  static String stored(Type type, Object value) {
    String text = plain(type, value);
    return switch (type.kind()) {
      case TIMESTAMP, TIMESTAMP_TZ, TIME_TZ ->
          text.replace('T', ' ').replaceFirst("(\\.\\d*?)0+Z", "$1Z").replace("Z", "+00:00");
      default -> text;
    };
  }

  static String json(Type type, @Nullable Object value) {
    if (value == null) {
      return "null";
    }
    if (value instanceof List<?> elements) {
      Type element = requireNonNull(type.element());
      return elements.stream().map(each -> json(element, each)).collect(joining(",", "[", "]"));
    }
    boolean bare =
        type.kind() == Kind.JSON
            || value instanceof Boolean
            || value instanceof BigDecimal
            || (value instanceof Number number && Double.isFinite(number.doubleValue()));
    return bare ? plain(type, value) : quoted(plain(type, value));
  }

  private static String clock(Duration time) {
    Duration size = time.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d%s",
        time.isNegative() ? "-" : "",
        size.toHours(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        plainNumber(size.toNanosPart(), 9).substring(1));
  }

  private static String plainNumber(long unscaled, int scale) {
    return BigDecimal.valueOf(unscaled, scale).stripTrailingZeros().toPlainString();
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> json.append('\\').append(c);
        case '\n' -> json.append("\\n");
        case '\t' -> json.append("\\t");
        default -> {
          if (c < ' ') {
            json.append(String.format(Locale.ROOT, "\\u%04x", (int) c));
          } else {
            json.append(c);
          }
        }
      }
    }
    return json.append('"').toString();
  }
}
