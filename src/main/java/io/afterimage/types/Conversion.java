package io.afterimage.types;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Converts values from one type to another, with no knowledge of any database. {@link #widen} goes
 * one way and cannot fail. {@link #between} goes to whatever type a column has and back, and throws
 * {@link ValueOutOfRangeException} for a value that would not survive that.
 *
 * @param store gives the value in the column's type
 * @param load gives it back in its own
 */
public record Conversion(UnaryOperator<Object> store, UnaryOperator<Object> load) {
  private static final Conversion NONE =
      new Conversion(UnaryOperator.identity(), UnaryOperator.identity());

  /**
   * The value in a type that {@link Types#widen} gave for its own. NULL and {@link Missing} pass
   * through.
   */
  public static @Nullable Object widen(@Nullable Object value, Type from, Type to) {
    if (value == null || value instanceof Missing || !wideningChangesValues(from, to)) {
      return value;
    }
    return switch (to.kind()) {
      case INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, DECIMAL -> ExactNumbers.widen(value, to);
      case TEXT -> widenToText(value, from);
      case JSON -> ValueText.json(from, value);
      case BITS -> bit(value);
      case TIMESTAMP -> ExactTimes.midnight((LocalDate) value);
      case ELAPSED -> value;
      case INTERVAL -> new Interval(0, 0, ((Duration) value).toNanos() / 1000);
      case ARRAY -> widenElements((List<?>) value, from, to);
      default ->
          throw new IllegalArgumentException(Types.name(to) + " cannot hold " + Types.name(from));
    };
  }

  /** Whether {@link #widen} has work to do. From {@code int32} to {@code int64} it has none. */
  public static boolean wideningChangesValues(Type from, Type to) {
    if (from.kind() == to.kind()) {
      return (to.kind() == Kind.DECIMAL || to.kind() == Kind.ARRAY) && !from.equals(to);
    }
    return !(from.kind().isInteger() && to.kind().isInteger());
  }

  /** The text that a column of text holds, but with ISO 8601's plus sign before the year 10000. */
  private static String widenToText(Object value, Type from) {
    String text = WireText.stored(from).apply(value);
    boolean hasYear =
        value instanceof LocalDate || value instanceof LocalDateTime || value instanceof Instant;
    return hasYear && text.indexOf('-') > 4 ? "+" + text : text;
  }

  private static List<@Nullable Object> widenElements(List<?> values, Type from, Type to) {
    List<@Nullable Object> widened = new ArrayList<>(values.size());
    for (Object value : values) {
      widened.add(widen(value, requireNonNull(from.element()), requireNonNull(to.element())));
    }
    return widened;
  }

  /**
   * The way from the type of some values to that of their column, or null where there is none.
   *
   * @param zone the zone of a column of timestamps that has none of its own
   */
  public static @Nullable Conversion between(Type values, Type column, ZoneId zone) {
    Kind from = values.kind();
    Kind to = column.kind();
    if (from == Kind.ARRAY && to == Kind.ARRAY) {
      Conversion element =
          between(requireNonNull(values.element()), requireNonNull(column.element()), zone);
      return element == null ? null : new Conversion(each(element.store), each(element.load));
    }
    if (from == Kind.DECIMAL && to == Kind.DECIMAL) {
      return new Conversion(NONE.store, value -> ExactNumbers.rescaled(value, values.scale()));
    }
    if (from == to
        || (from.isText() && to.isText())
        || (from.isDuration() && to.isDuration())
        || (from.isInteger() && to.isInteger())) {
      return NONE;
    }
    if (to.isText()) {
      return toText(values);
    }
    if (from.isText()) {
      return to == Kind.BYTES ? toUtf8() : toText(column).reversed();
    }
    if (from.isNumeric() && to.isNumeric()) {
      return toNumber(values, to);
    }
    if (to.isInteger()) {
      // This has no reverse, since a number does not say what it counts.
      return toCount(values);
    }
    Conversion forward = toRelated(from, to, zone);
    Conversion backward = toRelated(to, from, zone);
    return backward == null ? forward : backward.reversed();
  }

  /** Applies a function to each element of a list that is not null. */
  public static UnaryOperator<Object> each(UnaryOperator<Object> function) {
    return list -> {
      List<@Nullable Object> converted = new ArrayList<>();
      for (Object element : (List<?>) list) {
        converted.add(element == null ? null : function.apply(element));
      }
      return converted;
    };
  }

  private Conversion reversed() {
    return new Conversion(load, store);
  }

  private static Conversion toText(Type type) {
    Function<String, Object> reader = WireText.reader(type);
    return new Conversion(
        WireText.stored(type)::apply,
        text -> ExactNumbers.rescaled(reader.apply((String) text), type.scale()));
  }

  private static Conversion toUtf8() {
    return new Conversion(
        text -> new Bytes(WireText.wellFormed((String) text).getBytes(StandardCharsets.UTF_8)),
        bytes -> new String(((Bytes) bytes).array(), StandardCharsets.UTF_8));
  }

  private static Conversion toNumber(Type values, Kind to) {
    Kind from = values.kind();
    return new Conversion(
        value -> ExactNumbers.convert(value, to),
        from.isFloat()
            ? value -> ExactNumbers.nearestAsPrinted(value, from)
            : value -> ExactNumbers.rescaled(ExactNumbers.convert(value, from), values.scale()));
  }

  /** A sink that does not know Debezium's times stores the numbers that they travel as. */
  private static @Nullable Conversion toCount(Type type) {
    if (type.kind() == Kind.DATE) {
      return new Conversion(
          value -> ((LocalDate) value).toEpochDay(), days -> LocalDate.ofEpochDay((Long) days));
    }
    if (type.precision() == Type.ANY) {
      return null;
    }
    return switch (type.kind()) {
      case TIME, ELAPSED ->
          new Conversion(
              value -> ExactTimes.count((Duration) value, type),
              count -> ExactTimes.durationOfCount((Long) count, type));
      case TIMESTAMP ->
          new Conversion(
              value -> ExactTimes.count((LocalDateTime) value, type),
              count -> ExactTimes.timestampOfCount((Long) count, type));
      default -> null;
    };
  }

  /** The pairs of kinds that can stand for each other. Each is listed in one direction only. */
  private static @Nullable Conversion toRelated(Kind from, Kind to, ZoneId zone) {
    if (from == Kind.TIMESTAMP_TZ && to == Kind.TIMESTAMP) {
      return new Conversion(
          value -> ExactTimes.onWallClock((Instant) value, zone),
          value -> ExactTimes.instant((LocalDateTime) value, zone));
    }
    if (from == Kind.DATE && to == Kind.TIMESTAMP) {
      return new Conversion(
          value -> ExactTimes.midnight((LocalDate) value),
          value -> ExactTimes.day((LocalDateTime) value));
    }
    if (from.isDuration() && to == Kind.INTERVAL) {
      return new Conversion(
          value -> ExactTimes.interval((Duration) value),
          value -> ExactTimes.duration((Interval) value));
    }
    if (from == Kind.BOOLEAN && to == Kind.BITS) {
      return new Conversion(
          Conversion::bit,
          bits -> ExactNumbers.convert(new BigDecimal((String) bits), Kind.BOOLEAN));
    }
    if (from == Kind.UUID && to == Kind.BYTES) {
      return new Conversion(value -> Bytes.of((UUID) value), value -> ((Bytes) value).toUuid());
    }
    return null;
  }

  private static String bit(Object flag) {
    return (Boolean) flag ? "1" : "0";
  }
}
