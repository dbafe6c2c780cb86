package io.afterimage.types;

import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;

/** A calendar interval. Months and days stay apart from the time, since their length varies. */
public record Interval(int months, int days, long micros) {
  /**
   * The interval of both parts, with years counted as months.
   *
   * @throws ArithmeticException if the time is finer than microseconds, or either part too long
   */
  public static Interval of(Period date, Duration time) {
    if (time.getNano() % 1000 != 0) {
      throw new ArithmeticException("An interval is held in microseconds");
    }
    long micros =
        Math.addExact(Math.multiplyExact(time.getSeconds(), 1_000_000), time.getNano() / 1000);
    int days = (int) date.get(ChronoUnit.DAYS);
    return new Interval(Math.toIntExact(date.toTotalMonths()), days, micros);
  }
}
