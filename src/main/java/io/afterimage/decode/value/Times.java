package io.afterimage.decode.value;

import io.afterimage.types.TimeParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Reads Debezium's dates and times, with its marks for infinity. The calendar is proleptic, and the
 * JVM's zone plays no part.
 */
public final class Times {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long SECONDS_PER_DAY = 86_400;
  private static final Duration DAY = Duration.ofDays(1);

  // PostgreSQL's driver marks the infinities with counts near the ends of the long range. They
  // reach us in any unit, and as days that no PostgreSQL date has.
  private static final long INFINITE_COUNT = 9_223_372_036_825_200_000L;
  private static final long INFINITE_SECONDS = INFINITE_COUNT / 1_000_000;
  private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();

  /** Debezium's own constant for the infinitely late date, which has overflowed. */
  private static final long OVERFLOWED_DAY = LocalDate.of(-5_877_611, 6, 21).toEpochDay();

  /** A time is negative or longer than a day, so its column needs the type for elapsed times. */
  public static final class OutsideDayException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private OutsideDayException() {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }

  private Times() {}

  static LocalDate dateOfDays(Object value) {
    return dateOrInfinity(
        value instanceof java.util.Date
            ? Math.floorDiv(units(value), 1000 * SECONDS_PER_DAY)
            : units(value));
  }

  static LocalDate isoDate(Object value) {
    return dateOrInfinity(TimeParser.isoDate(Scalars.text(value)).toEpochDay());
  }

  public static Instant isoInstant(Object value) {
    Instant time = TimeParser.isoInstant(Scalars.text(value));
    long seconds = time.getEpochSecond();
    return Math.abs(seconds) < INFINITE_SECONDS ? time : infinity(seconds);
  }

  static Duration duration(Object count, long unitsPerSecond) {
    long units = units(count);
    return Duration.ofSeconds(Math.floorDiv(units, unitsPerSecond), nanos(units, unitsPerSecond));
  }

  static LocalDateTime timestamp(Object count, long unitsPerSecond) {
    long units = units(count);
    long seconds = Math.floorDiv(units, unitsPerSecond);
    boolean infinite =
        units >= INFINITE_COUNT
            || units <= -INFINITE_COUNT
            || Math.abs(seconds) >= INFINITE_SECONDS;
    return infinite
        ? local(infinity(units))
        : LocalDateTime.ofEpochSecond(seconds, nanos(units, unitsPerSecond), ZoneOffset.UTC);
  }

  static LocalDateTime local(Instant instant) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return instant.equals(Instant.MAX) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
  }

  /** 24:00:00 is still a time of day, as it is in PostgreSQL. */
  static Duration withinDay(Duration time) {
    if (time.isNegative() || time.compareTo(DAY) > 0) {
      throw new OutsideDayException();
    }
    return time;
  }

  private static LocalDate dateOrInfinity(long days) {
    if (days > LAST_DAY || days == OVERFLOWED_DAY) {
      return LocalDate.MAX;
    }
    return days < -LAST_DAY ? LocalDate.MIN : LocalDate.ofEpochDay(days);
  }

  private static Instant infinity(long sign) {
    return sign > 0 ? Instant.MAX : Instant.MIN;
  }

  private static int nanos(long units, long unitsPerSecond) {
    return (int) (Math.floorMod(units, unitsPerSecond) * (NANOS_PER_SECOND / unitsPerSecond));
  }

  /** Connect's own temporal types arrive as a {@code Date}, which counts milliseconds. */
  private static long units(Object count) {
    return count instanceof java.util.Date date
        ? date.toInstant().toEpochMilli()
        : Scalars.integer(count);
  }
}
