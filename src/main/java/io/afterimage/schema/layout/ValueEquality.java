package io.afterimage.schema.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.change.entry.RowEquality;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Values;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares rows by what they mean. Databases respell values: they pad CHAR columns, rewrite JSON
 * and give decimals a scale of their own.
 */
public final class ValueEquality {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final Pattern PADDED = Pattern.compile("(?i)(n?char(acter)?|bpchar) ?(\\(.*)?");
  private static final Pattern PADDING = Pattern.compile("(?<! ) ++\\z");

  private final List<SqlColumn> columns;
  private final List<Integer> places;
  private final BitSet padded = new BitSet();

  /**
   * Compares the values at these places.
   *
   * @param tables the columns of each table that the rows come from, all of the same value types
   */
  public ValueEquality(List<Integer> places, List<List<SqlColumn>> tables) {
    this.places = places;
    columns = tables.get(0);
    for (List<SqlColumn> table : tables) {
      places.stream()
          .filter(place -> PADDED.matcher(table.get(place).sqlType()).matches())
          .forEach(padded::set);
    }
  }

  /** Compares a table's rows outside their key. */
  public static ValueEquality of(Layout layout) {
    return new ValueEquality(
        IntStream.of(layout.valueColumns()).boxed().toList(), List.of(layout.state().columns()));
  }

  /** Compares rows that were sent with rows that were stored, where NaN may have become NULL. */
  public static RowEquality withStandIns(Session session, Layout layout) {
    ValueEquality equality = of(layout);
    List<SqlColumn> stored = new ArrayList<>(layout.state().columns());
    if (layout.keepsHistory()) {
      int[] values = layout.valueColumns();
      List<SqlColumn> log = layout.log().columns();
      for (int i = 0; i < values.length; i++) {
        stored.set(values[i], log.get(log.size() - values.length + i));
      }
    }
    return (one, other) -> {
      List<Integer> differences = equality.differences(one, other);
      return differences.isEmpty()
          ? differences
          : differences.stream()
              .filter(
                  i ->
                      !Objects.equals(
                          session.asStored(stored.get(i), one.get(i)),
                          session.asStored(stored.get(i), other.get(i))))
              .toList();
    };
  }

  /** The places at which two rows differ. */
  public List<Integer> differences(Row one, Row other) {
    if (one.equals(other)) {
      return List.of();
    }
    return places.stream()
        .filter(place -> !Objects.equals(one.get(place), other.get(place)))
        .filter(place -> !Objects.equals(spelling(one, place), spelling(other, place)))
        .toList();
  }

  /** What equal rows share, and no others. */
  public Row identity(Row row) {
    return new Row(places.stream().map(place -> spelling(row, place)).toArray());
  }

  private @Nullable String spelling(Row row, int index) {
    Object value = row.get(index);
    return value == null ? null : spelling(columns.get(index).type(), value, padded.get(index));
  }

  private static String spelling(Type type, Object value, boolean padded) {
    if (value instanceof List<?> list) {
      // Each element leaves a trace and says where it ends, so that no two lists are spelt alike.
      StringBuilder elements = new StringBuilder();
      for (Object each : list) {
        String text =
            each == null ? null : spelling(Objects.requireNonNull(type.element()), each, padded);
        elements.append(text == null ? "-" : text.length() + ":" + text);
      }
      return elements.toString();
    }
    if (type.kind() == Kind.JSON && value instanceof String text && !text.isBlank()) {
      try {
        return spelling(JSON.readTree(text));
      } catch (JsonProcessingException notJson) {
        return text;
      }
    }
    String text = Values.text(type, Objects.requireNonNull(Values.canonical(type, value)));
    return padded ? PADDING.matcher(text).replaceFirst("") : text;
  }

  private static String spelling(JsonNode node) {
    if (node.isObject()) {
      return node.properties().stream()
          .map(
              member ->
                  Values.json(Type.of(Kind.TEXT), member.getKey())
                      + ":"
                      + spelling(member.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (node.isArray()) {
      StringJoiner elements = new StringJoiner(",", "[", "]");
      node.forEach(element -> elements.add(spelling(element)));
      return elements.toString();
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
  }
}
