package io.afterimage.types;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts, compares and prints the values of {@link Kind}. */
public final class Values {
  private Values() {}

  /**
   * The value in a type that {@link Types#widen} gave for its own. NULL and {@link Missing} pass
   * through.
   */
  public static @Nullable Object convert(@Nullable Object value, Type from, Type to) {
    if (value == null || value instanceof Missing || from.equals(to)) {
      return value;
    }
    if (from.kind() == to.kind() && to.kind() != Kind.DECIMAL && to.kind() != Kind.ARRAY) {
      return value;
    }
    return switch (to.kind()) {
      case INT8, INT16, INT32, INT64 -> number(value).longValue();
      case FLOAT32 -> number(value).floatValue();
      case FLOAT64 -> number(value).doubleValue();
      case DECIMAL -> decimal(number(value), to.scale());
      case TEXT -> ValueText.stored(from, value);
      case JSON -> json(from, value);
      case BITS -> number(value).toString();
      case TIMESTAMP -> startOf((LocalDate) value);
      case ELAPSED -> value;
      case INTERVAL -> new Interval(0, 0, ((Duration) value).toNanos() / 1000);
      case ARRAY -> elements((List<?>) value, from, to);
      default ->
          throw new IllegalArgumentException(Types.name(to) + " cannot hold " + Types.name(from));
    };
  }

  /** The one spelling of a key's value, so that keys which a database finds equal are equal. */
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

  /**
   * Whether two values of one type are equal, whatever a decimal's scale. JSON is compared as text
   * here; {@code schema.StoredValues} also sees through its formatting.
   */
  public static boolean same(Type type, @Nullable Object a, @Nullable Object b) {
    if (a instanceof List<?> left && b instanceof List<?> right && left.size() == right.size()) {
      for (int i = 0; i < left.size(); i++) {
        if (!same(requireNonNull(type.element()), left.get(i), right.get(i))) {
          return false;
        }
      }
      return true;
    }
    return Objects.equals(canonical(type, a), canonical(type, b));
  }

  /** The value for people to read: ISO 8601 for times, hexadecimal for bytes, JSON for arrays. */
  public static String text(Type type, Object value) {
    return ValueText.plain(type, value);
  }

  /** The value as JSON: a number, a boolean, JSON or an array as itself, all else as its text. */
  public static String json(Type type, @Nullable Object value) {
    return ValueText.json(type, value);
  }

  private static Number number(Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    }
    return (Number) value;
  }

  private static Object decimal(Number number, int scale) {
    if (!(number instanceof BigDecimal) && !Double.isFinite(number.doubleValue())) {
      return number.doubleValue();
    }
    BigDecimal exact = number instanceof BigDecimal d ? d : new BigDecimal(number.toString());
    if (number instanceof Double || number instanceof Float) {
      exact = exact.stripTrailingZeros();
    }
    return exact.setScale(Math.max(Math.max(scale, 0), exact.scale()));
  }

  private static LocalDateTime startOf(LocalDate date) {
    return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
  }

  private static List<@Nullable Object> elements(List<?> values, Type from, Type to) {
    List<@Nullable Object> converted = new ArrayList<>(values.size());
    for (Object value : values) {
      converted.add(convert(value, requireNonNull(from.element()), requireNonNull(to.element())));
    }
    return converted;
  }
}
