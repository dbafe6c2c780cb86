package io.afterimage.schema.definition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.afterimage.types.Bytes;
import io.afterimage.types.Interval;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A column's default as the catalog stores it. That is the {@code toString} of its Java class, such
 * as {@code "PT1H30M"} for a time, or an array for an interval or a list.
 */
public final class DefaultJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private DefaultJson() {}

  public static JsonNode write(Type type, @Nullable Object value) {
    if (value instanceof List<?> elements) {
      ArrayNode array = NODES.arrayNode();
      elements.forEach(element -> array.add(write(requireNonNull(type.element()), element)));
      return array;
    }
    if (value instanceof Interval interval) {
      return NODES.arrayNode().add(interval.months()).add(interval.days()).add(interval.micros());
    }
    return value == null ? NODES.nullNode() : NODES.textNode(value.toString());
  }

  public static @Nullable Object read(Type type, JsonNode json) {
    if (json.isNull() || json.isMissingNode()) {
      return null;
    }
    String text = json.asText();
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INT8, INT16, INT32, INT64 -> Long.valueOf(text);
      case FLOAT32 -> Float.valueOf(text);
      case FLOAT64 -> Double.valueOf(text);
      case DECIMAL -> text.matches("NaN|-?Infinity") ? Double.valueOf(text) : new BigDecimal(text);
      case UNKNOWN, TEXT, JSON, XML, BITS -> text;
      case BYTES -> new Bytes(HexFormat.of().parseHex(text));
      case DATE -> LocalDate.parse(text);
      case TIME, ELAPSED -> Duration.parse(text);
      case TIME_TZ -> OffsetTime.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      case TIMESTAMP_TZ -> Instant.parse(text);
      case INTERVAL ->
          new Interval(json.path(0).asInt(), json.path(1).asInt(), json.path(2).asLong());
      case UUID -> UUID.fromString(text);
      case ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        json.forEach(element -> elements.add(read(requireNonNull(type.element()), element)));
        yield elements;
      }
    };
  }
}
