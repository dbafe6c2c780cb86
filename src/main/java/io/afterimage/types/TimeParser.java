package io.afterimage.types;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dates and times as {@link TimeText}, ISO 8601 and each of the databases write them. */
public final class TimeParser {
  private static final Pattern INTERVAL_PART =
      Pattern.compile("([-+]?\\d+:[\\d:.]+)|([-+]?[\\d.]+) ?([A-Z]|[a-z]+)|T");

  private final String text;
  private int at;

  private TimeParser(String text) {
    this.text = text;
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
