package io.afterimage.types;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;

/** Writes dates and times in the form of SQL, several times faster than a formatter would. */
public final class TimeText {
  static final String INFINITY = "infinity";
  static final String MINUS_INFINITY = "-infinity";

  private TimeText() {}

  public static String date(LocalDate date) {
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return infinity(date);
    }
    return appendDate(new StringBuilder(), date).toString();
  }

  public static String timestamp(LocalDateTime time) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return infinity(time);
    }
    return dateAndTime(time).toString();
  }

  static String instant(Instant instant) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return infinity(instant);
    }
    return dateAndTime(utc(instant)).append("+00:00").toString();
  }

  static String infinity(Object infinite) {
    return ExactTimes.isLatest(infinite) ? INFINITY : MINUS_INFINITY;
  }

  public static LocalDateTime utc(Instant instant) {
    return LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
  }

  /** Hours, minutes and seconds, where the hours may be negative or pass 24. */
  public static String clock(Duration time) {
    Duration size = time.abs();
    StringBuilder text = new StringBuilder(time.isNegative() ? "-" : "");
    return appendClock(text, size.getSeconds(), size.getNano()).toString();
  }

  static String offsetTime(OffsetTime time) {
    ZoneOffset offset = time.getOffset();
    return appendClock(new StringBuilder(), time.toLocalTime())
        .append(offset.getTotalSeconds() == 0 ? "+00:00" : offset.getId())
        .toString();
  }

  /**
   * An interval with its units written out, which PostgreSQL and DuckDB both read without rounding.
   */
  static String interval(Interval interval) {
    long hours = interval.micros() / 3_600_000_000L;
    long rest = interval.micros() % 3_600_000_000L;
    return interval.months()
        + " months "
        + interval.days()
        + " days "
        + hours
        + " hours "
        + rest / 60_000_000
        + " minutes "
        + rest % 60_000_000
        + " microseconds";
  }

  private static StringBuilder dateAndTime(LocalDateTime time) {
    StringBuilder text = appendDate(new StringBuilder(40), time.toLocalDate()).append(' ');
    return appendClock(text, time.toLocalTime());
  }

  private static StringBuilder appendDate(StringBuilder text, LocalDate date) {
    int year = Math.abs(date.getYear());
    if (date.getYear() < 0) {
      text.append('-');
    }
    twoDigits(twoDigits(text, year / 100), year % 100).append('-');
    return twoDigits(twoDigits(text, date.getMonthValue()).append('-'), date.getDayOfMonth());
  }

  private static StringBuilder appendClock(StringBuilder text, LocalTime time) {
    return appendClock(text, time.toSecondOfDay(), time.get(ChronoField.NANO_OF_SECOND));
  }

  private static StringBuilder appendClock(StringBuilder text, long seconds, int nanos) {
    twoDigits(text, seconds / 3600).append(':');
    twoDigits(twoDigits(text, seconds / 60 % 60).append(':'), seconds % 60);
    if (nanos != 0) {
      text.append('.');
      for (int rest = nanos, unit = 100_000_000; rest != 0; rest %= unit, unit /= 10) {
        text.append((char) ('0' + rest / unit));
      }
    }
    return text;
  }

  private static StringBuilder twoDigits(StringBuilder text, long number) {
    return (number < 10 ? text.append('0') : text).append(number);
  }
}
