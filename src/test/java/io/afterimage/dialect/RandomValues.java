package io.afterimage.dialect;

import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Arbitraries.longs;
import static net.jqwik.api.Arbitraries.of;
import static net.jqwik.api.Arbitraries.oneOf;

import io.afterimage.testkit.Engine;
import io.afterimage.types.Bytes;
import io.afterimage.types.Interval;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Values of every type, out to the edges of what docs/types.md says that an engine holds. */
public final class RandomValues {
  public static final List<Type> TYPES = types();
  private static final long DAY = 86_400_000_000L;

  private final Engine engine;
  private final boolean mysql;

  public RandomValues(Engine engine) {
    this.engine = engine;
    this.mysql = engine == Engine.MYSQL || engine == Engine.MARIADB;
  }

  private static List<Type> types() {
    List<Type> types = new ArrayList<>();
    for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.ARRAY, Kind.UNKNOWN))) {
      types.add(Type.of(kind));
      if (kind != Kind.JSON) {
        types.add(Type.arrayOf(Type.of(kind)));
      }
    }
    Stream.of(Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMP_TZ)
        .forEach(kind -> types.add(Type.of(kind, 9)));
    types.addAll(
        List.of(
            Type.decimal(15, 4),
            Type.decimal(18, 0),
            Type.decimal(38, 10),
            Type.decimal(70, 35),
            Type.decimal(Type.ANY, 2),
            Type.of(Kind.TEXT, 12),
            Type.of(Kind.BITS, 1),
            Type.of(Kind.BITS, 64),
            Type.of(Kind.BITS, 70),
            Type.arrayOf(Type.decimal(9, 2)),
            Type.arrayOf(Type.of(Kind.JSON)),
            Type.arrayOf(Type.arrayOf(Type.of(Kind.INT32)))));
    return List.copyOf(types);
  }

  public Arbitrary<Row> rows(List<Type> types) {
    return Combinators.combine(types.stream().map(type -> values(type).injectNull(0.1)).toList())
        .as(values -> new Row(values.toArray()));
  }

  Arbitrary<Object> values(Type type) {
    int precision = type.precision();
    Arbitrary<?> values =
        switch (type.kind()) {
          case BOOLEAN -> of(true, false);
          case INT8 -> longs().between(Byte.MIN_VALUE, Byte.MAX_VALUE);
          case INT16 -> longs().between(Short.MIN_VALUE, Short.MAX_VALUE);
          case INT32 -> longs().between(Integer.MIN_VALUE, Integer.MAX_VALUE);
          case INT64 -> longs();
          case FLOAT32 ->
              this.<Float>oneOrEdge(
                      bits().map(bits -> Float.intBitsToFloat(bits.intValue())),
                      List.of(
                          0f,
                          0.1f,
                          Float.MIN_VALUE,
                          Float.MAX_VALUE,
                          Float.NaN,
                          Float.NEGATIVE_INFINITY))
                  .filter(this::isHeld);
          case FLOAT64 ->
              this.<Double>oneOrEdge(
                      bits().map(Double::longBitsToDouble),
                      List.of(
                          0d,
                          0.1,
                          1e22,
                          Double.MIN_VALUE,
                          -Double.MAX_VALUE,
                          Double.NaN,
                          Double.POSITIVE_INFINITY))
                  .filter(this::isHeld);
          case DECIMAL -> decimals(type);
          case UNKNOWN, TEXT -> texts(precision == Type.ANY ? 40 : precision);
          case BYTES -> Arbitraries.bytes().array(byte[].class).ofMaxSize(20).map(Bytes::new);
          case DATE ->
              endless(timestamps(6).map(LocalDateTime::toLocalDate), LocalDate.MIN, LocalDate.MAX);
          case TIME ->
              micros(0, DAY)
                  .map(time -> precision == 9 ? time.plusNanos(time.toDays() - 1).abs() : time);
          case ELAPSED -> micros(-3_020_399_000_000L, 3_020_399_000_000L);
          case TIME_TZ ->
              Combinators.combine(micros(0, DAY - 1), integers().between(-959, 959))
                  .as(
                      (time, minutes) ->
                          LocalTime.MIDNIGHT
                              .plus(time)
                              .atOffset(ZoneOffset.ofTotalSeconds(60 * minutes)));
          case TIMESTAMP -> endless(timestamps(precision), LocalDateTime.MIN, LocalDateTime.MAX);
          case TIMESTAMP_TZ ->
              endless(
                  timestamps(precision).map(time -> time.toInstant(ZoneOffset.UTC)),
                  Instant.MIN,
                  Instant.MAX);
          case INTERVAL ->
              Combinators.combine(integers(), integers(), longs().between(-(1L << 62), 1L << 62))
                  .as(Interval::new);
          case UUID -> Combinators.combine(longs(), longs()).as(UUID::new);
          case JSON ->
              of(
                  "{\"b\": 1,  \"a\": [2.50, null]}",
                  "\"\\\\ \\\" é\"",
                  "[]",
                  "123456789012345678901234567890.10");
          case XML -> of("<a b=\"c\">d &amp; é</a>", "<?xml version=\"1.0\"?><a/>");
          case BITS ->
              Arbitraries.strings()
                  .withChars("01")
                  .ofMinLength(Math.max(precision, 0))
                  .ofMaxLength(precision == Type.ANY ? 80 : precision);
          case ARRAY -> values(type.element()).injectNull(0.2).list().ofMaxSize(3);
        };
    return values.asGeneric();
  }

  private static Arbitrary<Long> bits() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  private <T> Arbitrary<T> oneOrEdge(Arbitrary<T> usual, List<T> edges) {
    return oneOf(List.of(usual, usual, of(edges)));
  }

  private <T> Arbitrary<T> endless(Arbitrary<T> finite, T first, T last) {
    return mysql ? finite : oneOrEdge(finite, List.of(first, last));
  }

  private boolean isHeld(Number number) {
    return !mysql || Double.isFinite(number.doubleValue());
  }

  private Arbitrary<Object> decimals(Type type) {
    BigInteger most =
        BigInteger.TEN
            .pow(
                type.precision() != Type.ANY
                    ? type.precision()
                    : type.scale() != Type.ANY ? 38 : 80)
            .subtract(BigInteger.ONE);
    Arbitrary<Integer> scales =
        type.scale() == Type.ANY ? integers().between(0, 50) : of(type.scale());
    Arbitrary<Object> finite =
        Combinators.combine(Arbitraries.bigIntegers().between(most.negate(), most), scales)
            .as(BigDecimal::new);
    return type.scale() == Type.ANY
        ? oneOrEdge(finite, List.of(Double.NaN, Double.NEGATIVE_INFINITY))
        : finite;
  }

  private Arbitrary<String> texts(int length) {
    List<String> pieces =
        new ArrayList<>(
            List.of(
                "a", "Z", " ", "'", "\"", "\\", "\t", "\n", "\r", ",", "{", "}", "[", "?", "é", "字",
                "🚀", "0", "N", "."));
    if (engine != Engine.POSTGRESQL) {
      pieces.add("\0");
    }
    return oneOrEdge(
        of(pieces).list().ofMaxSize(length).map(list -> String.join("", list)),
        List.of("", "NULL", "null", "\\N", "\\.", "007", "1e5"));
  }

  private static Arbitrary<Duration> micros(long least, long most) {
    return oneOf(
            List.of(
                longs().between(least, most),
                bits().map(bits -> least + Math.floorMod(bits, most - least))))
        .map(micros -> Duration.ofNanos(1000).multipliedBy(micros));
  }

  private Arbitrary<LocalDateTime> timestamps(int precision) {
    Arbitrary<LocalDate> days =
        oneOrEdge(
            longs()
                .between(
                    LocalDate.of(mysql ? 1 : -4712, 1, 1).toEpochDay(),
                    LocalDate.of(mysql ? 9999 : 200_000, 12, 31).toEpochDay())
                .map(LocalDate::ofEpochDay),
            // A gap in the Gregorian calendar, a skipped day, and days when clocks change.
            List.of(
                LocalDate.of(1582, 10, 10),
                LocalDate.of(2011, 12, 30),
                LocalDate.of(2026, 3, 29),
                LocalDate.of(1, 1, 1)));
    return Combinators.combine(
            days, micros(0, DAY - 1), integers().between(0, precision == 9 ? 999 : 0))
        .as((day, time, nanos) -> day.atStartOfDay().plus(time).plusNanos(nanos));
  }
}
