package io.afterimage.types;

import io.afterimage.dialect.ColumnLimits;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries values to the type that their column holds, and back. It knows no database. */
public record Conversion(UnaryOperator<Object> store, UnaryOperator<Object> load) {
  static final Conversion NONE = new Conversion(UnaryOperator.identity(), UnaryOperator.identity());
  private static final LocalDateTime EPOCH = LocalDateTime.of(1970, 1, 1, 0, 0);

  /** The way from one type to the other, or null where there is none. */
  public static @Nullable Conversion between(Type values, Type held, ZoneId zone) {
    Kind from = values.kind();
    Kind to = held.kind();
    if (from == Kind.ARRAY && to == Kind.ARRAY) {
      Conversion each =
          between(
              Objects.requireNonNull(values.element()),
              Objects.requireNonNull(held.element()),
              zone);
      return each == null ? null : new Conversion(each(each.store), each(each.load));
    }
    if (from == Kind.DECIMAL && to == Kind.DECIMAL) {
      return new Conversion(NONE.store, value -> ExactNumbers.rescaled(value, values.scale()));
    }
    if (from == to
        || (isText(from) && isText(to))
        || (isClock(from) && isClock(to))
        || (ExactNumbers.isInteger(from) && ExactNumbers.isInteger(to))) {
      return NONE;
    }
    if (isText(to)) {
      return toText(values);
    }
    if (isText(from)) {
      return to == Kind.BYTES ? utf8() : toText(held).reversed();
    }
    if (ExactNumbers.isNumeric(from) && ExactNumbers.isNumeric(to)) {
      return new Conversion(
          value -> ExactNumbers.convert(value, to),
          ExactNumbers.isFloat(from)
              ? value -> widenedAsPrinted(value, from)
              : value -> ExactNumbers.rescaled(ExactNumbers.convert(value, from), values.scale()));
    }
    Conversion forward = related(values, held, zone);
    Conversion backward = forward == null ? related(held, values, zone) : null;
    // A number does not say what it counts, so it cannot go into a column of times.
    return backward == null || ExactNumbers.isInteger(from) ? forward : backward.reversed();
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

  public static boolean isText(Kind kind) {
    return kind == Kind.TEXT || kind == Kind.JSON || kind == Kind.XML || kind == Kind.UNKNOWN;
  }

  private Conversion reversed() {
    return new Conversion(load, store);
  }

  private static boolean isClock(Kind kind) {
    return kind == Kind.TIME || kind == Kind.ELAPSED;
  }

  private static Conversion toText(Type type) {
    Function<String, Object> reader = WireText.reader(type);
    return new Conversion(
        WireText.stored(type)::apply,
        text -> ExactNumbers.rescaled(reader.apply((String) text), type.scale()));
  }

  private static Conversion utf8() {
    return new Conversion(
        text -> new Bytes(ColumnLimits.wellFormed((String) text).getBytes(StandardCharsets.UTF_8)),
        bytes -> new String(((Bytes) bytes).array(), StandardCharsets.UTF_8));
  }

  private static Object widenedAsPrinted(Object value, Kind floating) {
    return ExactNumbers.nearest(
        value instanceof Float f ? (Object) ExactNumbers.asPrinted(f) : value, floating);
  }

  private static @Nullable Conversion related(Type from, Type to, ZoneId zone) {
    if (ExactNumbers.isInteger(to.kind())) {
      return toCount(from);
    }
    return switch (from.kind()) {
      case TIMESTAMP_TZ ->
          to.kind() != Kind.TIMESTAMP
              ? null
              : new Conversion(
                  value -> onWallClock((Instant) value, zone),
                  value -> instant((LocalDateTime) value, zone));
      case DATE ->
          to.kind() != Kind.TIMESTAMP
              ? null
              : new Conversion(
                  value -> midnight((LocalDate) value), value -> day((LocalDateTime) value));
      case TIME, ELAPSED ->
          to.kind() != Kind.INTERVAL
              ? null
              : new Conversion(
                  value -> new Interval(0, 0, count((Duration) value, 1_000)),
                  value -> duration((Interval) value));
      case BOOLEAN ->
          to.kind() != Kind.BITS
              ? null
              : new Conversion(
                  value -> (Boolean) value ? "1" : "0",
                  bits -> ExactNumbers.convert(new BigDecimal((String) bits), Kind.BOOLEAN));
      case UUID ->
          to.kind() != Kind.BYTES
              ? null
              : new Conversion(value -> bytes((UUID) value), value -> uuid((Bytes) value));
      default -> null;
    };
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
    long unit = type.precision() <= 3 ? 1_000_000 : type.precision() <= 6 ? 1_000 : 1;
    Function<Object, Duration> counted = count -> Duration.ofNanos(unit).multipliedBy((Long) count);
    return switch (type.kind()) {
      case TIME, ELAPSED -> new Conversion(value -> count((Duration) value, unit), counted::apply);
      case TIMESTAMP ->
          new Conversion(
              value -> count(Duration.between(EPOCH, (LocalDateTime) value), unit),
              count -> EPOCH.plus(counted.apply(count)));
      default -> null;
    };
  }

  private static long count(Duration time, long unitInNanos) {
    if (time.getNano() % unitInNanos != 0) {
      throw new ValueOutOfRangeException("a time with finer fractions of a second");
    }
    return Math.addExact(
        Math.multiplyExact(time.getSeconds(), 1_000_000_000 / unitInNanos),
        time.getNano() / unitInNanos);
  }

  private static Duration duration(Interval interval) {
    if (interval.months() != 0) {
      throw new ValueOutOfRangeException("an interval of months");
    }
    return Duration.ofNanos(1_000).multipliedBy(interval.micros()).plusDays(interval.days());
  }

  private static LocalDateTime onWallClock(Instant instant, ZoneId zone) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return instant.getEpochSecond() > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofInstant(instant, zone);
  }

  private static Instant instant(LocalDateTime time, ZoneId zone) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return time.getYear() > 0 ? Instant.MAX : Instant.MIN;
    }
    return time.atZone(zone).toInstant();
  }

  private static LocalDateTime midnight(LocalDate date) {
    return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
  }

  private static LocalDate day(LocalDateTime time) {
    if (!time.equals(midnight(time.toLocalDate()))) {
      throw new ValueOutOfRangeException("a time of day other than midnight");
    }
    return time.toLocalDate();
  }

  private static Bytes bytes(UUID id) {
    ByteBuffer bytes = ByteBuffer.allocate(16);
    return new Bytes(
        bytes.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()).array());
  }

  private static UUID uuid(Bytes value) {
    if (value.array().length != 16) {
      throw new ValueOutOfRangeException("a binary value that is no UUID");
    }
    ByteBuffer bytes = ByteBuffer.wrap(value.array());
    return new UUID(bytes.getLong(), bytes.getLong());
  }
}
