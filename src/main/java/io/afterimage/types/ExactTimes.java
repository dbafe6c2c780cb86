package io.afterimage.types;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * Converts between the kinds of dates and times, exactly or not at all. An infinity of one kind
 * becomes the same infinity of the other.
 */
public final class ExactTimes {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  private ExactTimes() {}

  /** Whether the value is the date or timestamp that stands for "infinity" or "-infinity". */
  public static boolean isInfinite(Object value) {
    return isLatest(value)
        || value.equals(LocalDate.MIN)
        || value.equals(LocalDateTime.MIN)
        || value.equals(Instant.MIN);
  }

  /** Whether the value is the date or timestamp that stands for "infinity". */
  public static boolean isLatest(Object value) {
    return value.equals(LocalDate.MAX)
        || value.equals(LocalDateTime.MAX)
        || value.equals(Instant.MAX);
  }

  /**
   * The time that Debezium sends as a number. Its unit follows from the type's precision: 1500 in a
   * {@code time(3)} is 1.5 seconds, and in a {@code time(6)} it is 1.5 milliseconds.
   */
  public static Duration durationOfCount(long count, Type type) {
    return Duration.of(count, unit(type));
  }

  /** As {@link #durationOfCount}, for a timestamp that is counted from 1970. */
  public static LocalDateTime timestampOfCount(long count, Type type) {
    return EPOCH.plus(durationOfCount(count, type));
  }

  static long count(LocalDateTime timestamp, Type type) {
    return count(Duration.between(EPOCH, timestamp), type);
  }

  static long count(Duration time, Type type) {
    return count(time, unit(type));
  }

  private static long count(Duration time, ChronoUnit unit) {
    long unitInNanos = unit.getDuration().toNanos();
    if (time.getNano() % unitInNanos != 0) {
      throw new ValueOutOfRangeException("a time with finer fractions of a second");
    }
    return Math.addExact(
        Math.multiplyExact(time.getSeconds(), 1_000_000_000 / unitInNanos),
        time.getNano() / unitInNanos);
  }

  private static ChronoUnit unit(Type type) {
    if (type.precision() <= 3) {
      return ChronoUnit.MILLIS;
    }
    return type.precision() <= 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS;
  }

  static Interval interval(Duration time) {
    return new Interval(0, 0, count(time, ChronoUnit.MICROS));
  }

  static Duration duration(Interval interval) {
    if (interval.months() != 0) {
      throw new ValueOutOfRangeException("an interval of months");
    }
    return Duration.of(interval.micros(), ChronoUnit.MICROS).plusDays(interval.days());
  }

  /** What a clock in that zone shows at the instant. */
  static LocalDateTime onWallClock(Instant instant, ZoneId zone) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return isLatest(instant) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofInstant(instant, zone);
  }

  static Instant instant(LocalDateTime time, ZoneId zone) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return isLatest(time) ? Instant.MAX : Instant.MIN;
    }
    return time.atZone(zone).toInstant();
  }

  static LocalDateTime midnight(LocalDate date) {
    return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
  }

  static LocalDate day(LocalDateTime time) {
    if (!time.equals(midnight(time.toLocalDate()))) {
      throw new ValueOutOfRangeException("a time of day other than midnight");
    }
    return time.toLocalDate();
  }
}
