package io.afterimage.types;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says when values and rows are equal. {@code equals} is too strict, since a database hands back
 * what it was given in a form of its own: {@code 1.5} as {@code 1.50}, {@code {"b":1,"a":2}} as
 * {@code {"a": 2, "b": 1}}, and {@code 'x'} in a {@code CHAR(3)} with two spaces after it.
 */
public final class ValueEquality {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final Pattern PADDING = Pattern.compile("(?<! ) ++\\z");

  private final List<Type> types;
  private final List<Integer> compared;
  private final BitSet padded;

  /**
   * @param types those of all a row's columns
   * @param compared the indexes of the columns that count
   * @param padded the indexes of the columns in which spaces at the end do not count
   */
  public ValueEquality(List<Type> types, List<Integer> compared, BitSet padded) {
    this.types = types;
    this.compared = compared;
    this.padded = padded;
  }

  /**
   * The one form of a number, so that keys which a database finds equal are equal in Java too. A
   * decimal takes its type's scale where that loses no digit, and -0.0 becomes 0.0.
   */
  public static @Nullable Object canonical(Type type, @Nullable Object value) {
    if (value instanceof BigDecimal number) {
      BigDecimal shortest = number.stripTrailingZeros();
      int scale = Math.max(Math.max(type.scale(), 0), shortest.scale());
      return scale == number.scale() ? number : shortest.setScale(scale);
    }
    if (value instanceof Double number && number == 0) {
      return 0d;
    }
    if (value instanceof Float number && number == 0) {
      return 0f;
    }
    return value;
  }

  /** Whether {@link #canonical} changes any value of this type. */
  public static boolean needsCanonical(Type type) {
    return type.kind().hasFractions();
  }

  /** Whether two values that a source sent are equal. JSON must have the same text. */
  public static boolean same(Type type, @Nullable Object a, @Nullable Object b) {
    return equal(type, a, b, false);
  }

  /** As {@link #same}, for values that a database has held, which may have reformatted JSON. */
  public static boolean sameOnceStored(Type type, @Nullable Object a, @Nullable Object b) {
    return equal(type, a, b, true);
  }

  private static boolean equal(
      Type type, @Nullable Object a, @Nullable Object b, boolean parsingJson) {
    if (a instanceof List<?> left && b instanceof List<?> right && left.size() == right.size()) {
      for (int i = 0; i < left.size(); i++) {
        if (!equal(requireNonNull(type.element()), left.get(i), right.get(i), parsingJson)) {
          return false;
        }
      }
      return true;
    }
    return Objects.equals(canonical(type, a), canonical(type, b))
        || (parsingJson
            && type.kind() == Kind.JSON
            && a instanceof String left
            && b instanceof String right
            && canonicalJson(left).equals(canonicalJson(right)));
  }

  /** The indexes of the compared columns in which two rows differ. */
  public List<Integer> differences(Row one, Row other) {
    if (one.equals(other)) {
      return List.of();
    }
    return compared.stream()
        .filter(index -> !Objects.equals(one.get(index), other.get(index)))
        .filter(index -> !Objects.equals(canonicalText(one, index), canonicalText(other, index)))
        .toList();
  }

  /** A key for a hash map: rows have the same one exactly if they have no {@link #differences}. */
  public Row identity(Row row) {
    return new Row(compared.stream().map(index -> canonicalText(row, index)).toArray());
  }

  private @Nullable String canonicalText(Row row, int index) {
    Object value = row.get(index);
    return value == null ? null : canonicalText(types.get(index), value, padded.get(index));
  }

  private static String canonicalText(Type type, Object value, boolean padded) {
    if (value instanceof List<?> list) {
      // With the lengths in front no two lists give one text: ["a", null, ""] gives 1:a-0:
      StringBuilder elements = new StringBuilder();
      for (Object each : list) {
        String text =
            each == null ? null : canonicalText(requireNonNull(type.element()), each, padded);
        elements.append(text == null ? "-" : text.length() + ":" + text);
      }
      return elements.toString();
    }
    if (type.kind() == Kind.JSON && value instanceof String text && !text.isBlank()) {
      return canonicalJson(text);
    }
    String text = ValueText.plain(type, requireNonNull(canonical(type, value)));
    return padded ? PADDING.matcher(text).replaceFirst("") : text;
  }

  /**
   * The JSON with no spaces, sorted members and the shortest numbers. Other text stays as it is.
   */
  private static String canonicalJson(String text) {
    try {
      return canonicalJson(JSON.readTree(text));
    } catch (JsonProcessingException notJson) {
      return text;
    }
  }

  private static String canonicalJson(JsonNode node) {
    if (node.isObject()) {
      return node.properties().stream()
          .map(member -> ValueText.quoted(member.getKey()) + ":" + canonicalJson(member.getValue()))
          .sorted()
          .collect(joining(",", "{", "}"));
    }
    if (node.isArray()) {
      StringJoiner elements = new StringJoiner(",", "[", "]");
      node.forEach(element -> elements.add(canonicalJson(element)));
      return elements.toString();
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
  }
}
