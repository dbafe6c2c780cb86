package io.afterimage.corpus;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.types.Interval;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import java.util.stream.StreamSupport;

/** One spelling for a value, whether a source printed it or a replica stored it. */
final class Meaning {
  static final ObjectMapper JSON = new ObjectMapper();

  private Meaning() {}

  static String ofStored(Type type, Object value) {
    if (value == null) {
      return "null";
    }
    return switch (type.kind()) {
      case DECIMAL -> plain((BigDecimal) value);
      case JSON -> pointOrJson(parse((String) value));
      case INTERVAL -> length((Interval) value).toString();
      case BITS -> String.valueOf(Long.parseLong((String) value, 2));
      case ARRAY ->
          ((List<?>) value)
              .stream().map(each -> ofStored(type.element(), each)).toList().toString();
      default -> value.toString();
    };
  }

  static String ofPrinted(Type type, JsonNode node) {
    if (node.isNull() || node.isMissingNode()) {
      return "null";
    }
    String text = node.asText();
    return switch (type.kind()) {
      case DECIMAL -> plain(new BigDecimal(text));
      case FLOAT32 -> Float.valueOf(text).toString();
      case FLOAT64 -> Double.valueOf(text).toString();
      case JSON -> text.startsWith("(") ? text : parse(node.toString()).toString();
      case INTERVAL ->
          Duration.ofDays(Long.parseLong(text.split(" ", -1)[0]))
              .plus(duration(text.split(" ", -1)[2]))
              .toString();
      case BYTES -> text.replace("\\x", "").toLowerCase(Locale.ROOT);
      case TIME, ELAPSED -> duration(text).toString();
      case TIMESTAMP ->
          text.equals("infinity")
              ? LocalDateTime.MAX.toString()
              : LocalDateTime.parse(text.replace(' ', 'T')).toString();
      case TIMESTAMP_TZ -> instant(text).toString();
      case ARRAY ->
          StreamSupport.stream(node.spliterator(), false)
              .map(each -> ofPrinted(type.element(), each))
              .toList()
              .toString();
      default -> text;
    };
  }

  private static String pointOrJson(JsonNode json) {
    return json.has("wkb")
        ? "("
            + plain(json.get("x").decimalValue())
            + ","
            + plain(json.get("y").decimalValue())
            + ")"
        : json.toString();
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  /** Debezium's numeric mode sends a day as 24 hours. */
  private static Duration length(Interval interval) {
    return Duration.ofDays(30L * interval.months() + interval.days())
        .plusNanos(1000 * interval.micros());
  }

  private static Duration duration(String text) {
    return Duration.parse(text.replaceAll("(-?)(\\d+):(\\d+):(.*)", "$1PT$2H$3M$4S"));
  }

  /** MySQL prints its instants in the session's zone, which was UTC. */
  private static Instant instant(String text) {
    if (text.equals("-infinity")) {
      return Instant.MIN;
    }
    return OffsetDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') + "Z" : text)
        .toInstant();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
