package io.afterimage.decode.value;

import io.afterimage.types.Interval;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in the proleptic calendar, with no regard to the JVM's zone. */
public final class Times {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final Duration DAY = Duration.ofDays(1);

  // PostgreSQL's driver marks the infinities with counts near the ends of the long range. They
  // reach us in any unit, and as days that no PostgreSQL date has.
  private static final long INFINITE_COUNT = 9_223_372_036_825_200_000L;
  private static final long INFINITE_SECONDS = INFINITE_COUNT / 1_000_000;
  private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();

  /** Debezium's own constant for the infinitely late date, which has overflowed. */
  private static final long OVERFLOWED_DAY = LocalDate.of(-5_877_611, 6, 21).toEpochDay();

  private Times() {}

  /** A time that is no time of day, so its column needs the wider type. */
  public static final class BeyondDay extends RuntimeException {
    private static final long serialVersionUID = 1L;

    BeyondDay() {
      super(null, null, false, false);
    }
  }

  static Duration withinDay(Duration time) {
    if (time.isNegative() || time.compareTo(DAY) > 0) {
      throw new BeyondDay();
    }
    return time;
  }

  static LocalDate dateOfDays(Object value) {
    long days =
        value instanceof java.util.Date
            ? Math.floorDiv(units(value), MILLIS_PER_DAY)
            : units(value);
    if (days > LAST_DAY || days == OVERFLOWED_DAY) {
      return LocalDate.MAX;
    }
    return days < -LAST_DAY ? LocalDate.MIN : LocalDate.ofEpochDay(days);
  }

  static LocalDate date(String text) {
    return switch (text) {
      case "infinity" -> LocalDate.MAX;
      case "-infinity" -> LocalDate.MIN;
      default -> dateOfDays(LocalDate.parse(text, DateTimeFormatter.ISO_DATE).toEpochDay());
    };
  }

  static Duration time(String text) {
    return Duration.ofNanos(LocalTime.parse(text, DateTimeFormatter.ISO_TIME).toNanoOfDay());
  }

  static Duration count(Object value, long unitsPerSecond) {
    long count = units(value);
    return Duration.ofSeconds(
        Math.floorDiv(count, unitsPerSecond),
        Math.floorMod(count, unitsPerSecond) * (NANOS_PER_SECOND / unitsPerSecond));
  }

  static LocalDateTime timestamp(Object value, long unitsPerSecond) {
    long count = units(value);
    if (count >= INFINITE_COUNT || count <= -INFINITE_COUNT) {
      return count > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    long nanos = Math.floorMod(count, unitsPerSecond) * (NANOS_PER_SECOND / unitsPerSecond);
    return local(orInfinity(Math.floorDiv(count, unitsPerSecond), nanos));
  }

  static LocalDateTime local(Instant instant) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return instant.equals(Instant.MAX) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
  }

  public static boolean startsWithDate(String text) {
    return text.length() >= 10
        && text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && number(text, 0, 4) >= 0
        && number(text, 5, 7) >= 0
        && number(text, 8, 10) >= 0;
  }

  /** An ISO 8601 date and time, taken to be in UTC where it names no offset. */
  public static Instant instant(String text) {
    Instant usual = usualInstant(text);
    if (usual != null) {
      return usual;
    }
    if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
      return text.startsWith("-") ? Instant.MIN : Instant.MAX;
    }
    String iso = text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T');
    var parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
    OffsetDateTime time =
        parsed instanceof LocalDateTime local
            ? local.atOffset(ZoneOffset.UTC)
            : (OffsetDateTime) parsed;
    return orInfinity(time.toEpochSecond(), time.getNano());
  }

  /** Reads {@code PnYnMnDTnHnMnS}, where each number has its own sign. */
  static Interval interval(String text) {
    int time = text.indexOf('T');
    String date = time < 0 ? text : text.substring(0, time);
    return interval(
        date.equals("P") ? Period.ZERO : Period.parse(date),
        time < 0 ? Duration.ZERO : Duration.parse("P" + text.substring(time)));
  }

  static Interval interval(Period date, Duration time) {
    if (time.getNano() % 1000 != 0) {
      throw new ArithmeticException("An interval is held in microseconds");
    }
    long micros =
        Math.addExact(Math.multiplyExact(time.getSeconds(), 1_000_000), time.getNano() / 1000);
    int days = (int) date.get(ChronoUnit.DAYS);
    return new Interval(Math.toIntExact(date.toTotalMonths()), days, micros);
  }

  private static Instant orInfinity(long seconds, long nanos) {
    if (seconds <= -INFINITE_SECONDS) {
      return Instant.MIN;
    }
    return seconds < INFINITE_SECONDS ? Instant.ofEpochSecond(seconds, nanos) : Instant.MAX;
  }

  private static long units(Object value) {
    return value instanceof java.util.Date date
        ? date.toInstant().toEpochMilli()
        : Scalars.integer(value);
  }

  /** Reads Debezium's {@code 2026-03-29T02:30:00.123Z} many times faster than a formatter does. */
  private static @Nullable Instant usualInstant(String text) {
    int end = text.length() - 1;
    if (end < 19
        || end > 29
        || end == 20
        || text.charAt(end) != 'Z'
        || !startsWithDate(text)
        || text.charAt(10) != 'T'
        || text.charAt(13) != ':'
        || text.charAt(16) != ':'
        || (end > 19 && text.charAt(19) != '.')) {
      return null;
    }
    int nanos = number(text, 20, end);
    for (int digit = end; digit < 29 && nanos > 0; digit++) {
      nanos *= 10;
    }
    return LocalDateTime.of(
            number(text, 0, 4),
            number(text, 5, 7),
            number(text, 8, 10),
            number(text, 11, 13),
            number(text, 14, 16),
            number(text, 17, 19),
            nanos)
        .toInstant(ZoneOffset.UTC);
  }

  /** The digits in that range, or -1 if anything else is there. */
  private static int number(String text, int from, int to) {
    int number = 0;
    for (int i = from; i < to; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = number * 10 + digit;
    }
    return number;
  }
}
