package io.afterimage.types;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one parser of dates, times, intervals and durations. The methods named {@code iso} are for
 * events and settings, and take nothing but ISO 8601. The others are for what a database prints,
 * and take each database's form as well, such as {@code 0044-03-15 12:00:00+01 BC}.
 */
public final class TimeParser {
  private static final Pattern INTERVAL_PART =
      Pattern.compile("([-+]?\\d+:[\\d:.]+)|([-+]?[\\d.]+) ?([A-Z]|[a-z]+)|T");

  private final String text;
  private int at;

  private TimeParser(String text) {
    this.text = text;
  }

  /** Reads {@code 2026-03-29} and the infinities. */
  public static LocalDate isoDate(String text) {
    return switch (text) {
      case TimeText.INFINITY -> LocalDate.MAX;
      case TimeText.MINUS_INFINITY -> LocalDate.MIN;
      default -> LocalDate.parse(text, DateTimeFormatter.ISO_DATE);
    };
  }

  /** Reads {@code 02:30:00.5} as the time since midnight. An offset after it is ignored. */
  public static Duration isoTime(String text) {
    return Duration.ofNanos(LocalTime.parse(text, DateTimeFormatter.ISO_TIME).toNanoOfDay());
  }

  /**
   * Reads {@code 2026-03-29T02:30:00+01:00} and the infinities. A space may stand for the {@code
   * T}, a missing offset is UTC, and a missing time is midnight.
   */
  public static Instant isoInstant(String text) {
    Instant usual = usualInstant(text);
    if (usual != null) {
      return usual;
    }
    if (text.equalsIgnoreCase(TimeText.INFINITY)
        || text.equalsIgnoreCase(TimeText.MINUS_INFINITY)) {
      return text.startsWith("-") ? Instant.MIN : Instant.MAX;
    }
    String iso = text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T');
    TemporalAccessor parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
    return parsed instanceof LocalDateTime local
        ? local.toInstant(ZoneOffset.UTC)
        : Instant.from(parsed);
  }

  /** Reads {@code P1Y2M3DT4H5M6.5S}, in which each number has its own sign. */
  public static Interval isoInterval(String text) {
    return Interval.of(text.equals("P") ? Period.ZERO : datePart(text), timePart(text));
  }

  /**
   * Reads {@code P1M15DT12H}, in either letter case, as the longest time that it can stand for: a
   * month counts 31 days and a year 366.
   */
  public static Duration isoDuration(String text) {
    String upper = text.toUpperCase(Locale.ROOT);
    Period date = datePart(upper);
    long days = date.getYears() * 366L + date.getMonths() * 31L + date.getDays();
    return timePart(upper).plusDays(days);
  }

  /** Whether the text starts as {@code 2026-03-29} does. */
  public static boolean startsWithDate(String text) {
    return text.length() >= 10
        && text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && digits(text, 0, 4) >= 0
        && digits(text, 5, 7) >= 0
        && digits(text, 8, 10) >= 0;
  }

  private static Period datePart(String interval) {
    int time = interval.indexOf('T');
    return interval.startsWith("PT")
        ? Period.ZERO
        : Period.parse(time < 0 ? interval : interval.substring(0, time));
  }

  private static Duration timePart(String interval) {
    int time = interval.indexOf('T');
    return time < 0 ? Duration.ZERO : Duration.parse("P" + interval.substring(time));
  }

  /**
   * Reads Debezium's {@code 2026-03-29T02:30:00.123Z} many times faster than a formatter does.
   *
   * @return null for text of any other form
   */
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
    int nanos = digits(text, 20, end);
    for (int digit = end; digit < 29 && nanos > 0; digit++) {
      nanos *= 10;
    }
    return LocalDateTime.of(
            digits(text, 0, 4),
            digits(text, 5, 7),
            digits(text, 8, 10),
            digits(text, 11, 13),
            digits(text, 14, 16),
            digits(text, 17, 19),
            nanos)
        .toInstant(ZoneOffset.UTC);
  }

  /** The number in that range of the text, or -1 if anything but digits is there. */
  private static int digits(String text, int from, int to) {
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

  static LocalDate date(String text) {
    return switch (text) {
      case TimeText.INFINITY -> LocalDate.MAX;
      case TimeText.MINUS_INFINITY -> LocalDate.MIN;
      default -> {
        TimeParser parser = new TimeParser(text);
        yield parser.end(parser.readDate());
      }
    };
  }

  static LocalDateTime timestamp(String text) {
    return switch (text) {
      case TimeText.INFINITY -> LocalDateTime.MAX;
      case TimeText.MINUS_INFINITY -> LocalDateTime.MIN;
      default -> new TimeParser(text).readUtc();
    };
  }

  /** Text with no offset is taken as UTC. */
  static Instant instant(String text) {
    return switch (text) {
      case TimeText.INFINITY -> Instant.MAX;
      case TimeText.MINUS_INFINITY -> Instant.MIN;
      default -> new TimeParser(text).readUtc().toInstant(ZoneOffset.UTC);
    };
  }

  /** Reads hours, minutes and seconds, where the hours may be negative or pass 24. */
  public static Duration clock(String text) {
    TimeParser parser = new TimeParser(text);
    return parser.end(Duration.ofNanos(parser.readSign() * parser.readClock()));
  }

  static OffsetTime offsetTime(String text) {
    TimeParser parser = new TimeParser(text);
    LocalTime time = LocalTime.ofNanoOfDay(parser.readClock());
    return parser.end(time.atOffset(ZoneOffset.ofTotalSeconds(parser.readOffset())));
  }

  /** Reads {@code P1Y2M3DT4H5M6.5S} and {@code 1 year 2 mons 3 days 04:05:06.5}. */
  static Interval interval(String text) {
    if (!INTERVAL_PART.matcher(text).replaceAll("").matches("P?\\s*") || text.isBlank()) {
      throw new DateTimeException("not an interval");
    }
    long months = 0;
    long days = 0;
    BigDecimal seconds = BigDecimal.ZERO;
    boolean inTime = false;
    for (Matcher part = INTERVAL_PART.matcher(text); part.find(); ) {
      if (part.group(1) != null) {
        seconds = seconds.add(secondsOnClock(part.group(1)));
      } else if (part.group(2) == null) {
        inTime = true;
      } else {
        BigDecimal amount = new BigDecimal(part.group(2));
        switch (inTime && part.group(3).equals("M") ? "minutes" : part.group(3)) {
          case "Y", "year", "years" -> months += 12 * amount.longValueExact();
          case "M", "mon", "mons", "month", "months" -> months += amount.longValueExact();
          case "D", "day", "days" -> days += amount.longValueExact();
          case "H" -> seconds = seconds.add(amount.multiply(BigDecimal.valueOf(3600)));
          case "minutes" -> seconds = seconds.add(amount.multiply(BigDecimal.valueOf(60)));
          case "S" -> seconds = seconds.add(amount);
          default -> throw new DateTimeException("not an interval");
        }
      }
    }
    return new Interval(
        Math.toIntExact(months), Math.toIntExact(days), seconds.movePointRight(6).longValueExact());
  }

  /**
   * Unlike {@link #clock}, this reaches past the 292 years that nanoseconds in a long can count.
   */
  private static BigDecimal secondsOnClock(String clock) {
    BigDecimal seconds = BigDecimal.ZERO;
    String[] fields = clock.split(":", -1);
    for (int i = 0; i < 3; i++) {
      BigDecimal field = i < fields.length ? new BigDecimal(fields[i]).abs() : BigDecimal.ZERO;
      seconds = seconds.multiply(BigDecimal.valueOf(60)).add(field);
    }
    return clock.startsWith("-") ? seconds.negate() : seconds;
  }

  private LocalDateTime readUtc() {
    LocalDate date = readDate();
    if (!skip(' ') && !skip('T')) {
      return end(date.atStartOfDay());
    }
    LocalDateTime time = date.atTime(LocalTime.ofNanoOfDay(readClock()));
    return end(time.minusSeconds(readOffset()));
  }

  /** DuckDB writes "(BC)" after the date, and PostgreSQL "BC" at the very end. 1 BC is year 0. */
  private LocalDate readDate() {
    int year = Math.toIntExact(readSign() * readNumber());
    int month = readAfter('-');
    int day = readAfter('-');
    boolean marked = text.startsWith(" (BC)", at);
    if (marked) {
      at += " (BC)".length();
    }
    return LocalDate.of(marked || text.endsWith(" BC") ? 1 - year : year, month, day);
  }

  private long readClock() {
    long seconds = readNumber() * 3600 + readAfter(':') * 60L + (skip(':') ? readNumber() : 0);
    long nanos = 0;
    if (skip('.')) {
      int start = at;
      nanos = readNumber();
      if (at - start > 9) {
        throw new DateTimeException("finer than nanoseconds");
      }
      for (int digits = at - start; digits < 9; digits++) {
        nanos *= 10;
      }
    }
    return Math.addExact(Math.multiplyExact(seconds, 1_000_000_000L), nanos);
  }

  private int readOffset() {
    if (skip('Z') || at == text.length() || text.charAt(at) == ' ') {
      return 0;
    }
    long sign = readSign();
    long seconds = readNumber() * 3600;
    seconds += skip(':') ? readNumber() * 60 : 0;
    seconds += skip(':') ? readNumber() : 0;
    return ZoneOffset.ofTotalSeconds(Math.toIntExact(sign * seconds)).getTotalSeconds();
  }

  private long readSign() {
    return skip('+') || !skip('-') ? 1 : -1;
  }

  private int readAfter(char separator) {
    if (!skip(separator)) {
      throw new DateTimeException("a separator is missing");
    }
    return Math.toIntExact(readNumber());
  }

  private long readNumber() {
    int start = at;
    long number = 0;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      number = number * 10 + (text.charAt(at++) - '0');
    }
    if (at == start || at - start > 12) {
      throw new DateTimeException("a number is missing");
    }
    return number;
  }

  private boolean skip(char wanted) {
    boolean there = at < text.length() && text.charAt(at) == wanted;
    if (there) {
      at++;
    }
    return there;
  }

  private <T> T end(T value) {
    if (at < text.length() && !text.substring(at).equals(" BC")) {
      throw new DateTimeException("more text follows");
    }
    return value;
  }
}
