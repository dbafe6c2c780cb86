package io.afterimage.decode.value;

import io.afterimage.types.Interval;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneOffset;

/**
 * Reads the structs of {@code time.precision.mode=structured}, which have a field for each part.
 */
final class StructuredTimes {
  private StructuredTimes() {}

  static LocalDate date(Object struct) {
    return Times.local(instant(struct)).toLocalDate();
  }

  static Duration time(Object struct) {
    return clock(part(struct, "hour"), part(struct, "minute"), part(struct, "second"), struct);
  }

  /** 24:00 has no {@code OffsetTime}, so it moves to UTC, as in Debezium's other modes. */
  static OffsetTime zonedTime(Object struct) {
    OffsetTime time = OffsetTime.of(LocalTime.MIDNIGHT.plus(time(struct)), offset(struct));
    return part(struct, "hour") == 24 ? time.withOffsetSameInstant(ZoneOffset.UTC) : time;
  }

  /** The moment that the struct names, in UTC unless it has an offset. */
  static Instant instant(Object struct) {
    String special = Fields.text(struct, "specialValue");
    if (special != null) {
      return special.equals("NEGATIVE_INFINITY") ? Instant.MIN : Instant.MAX;
    }
    return LocalDate.of(small(struct, "year"), small(struct, "month"), small(struct, "day"))
        .atStartOfDay()
        .plus(time(struct))
        .toInstant(offset(struct));
  }

  static Interval interval(Object struct) {
    return Interval.of(
        Period.of(small(struct, "years"), small(struct, "months"), small(struct, "days")),
        clock(part(struct, "hours"), part(struct, "minutes"), part(struct, "seconds"), struct));
  }

  private static Duration clock(long hours, long minutes, long seconds, Object struct) {
    return Duration.ofHours(hours)
        .plusMinutes(minutes)
        .plusSeconds(seconds)
        .plusNanos(part(struct, "nanos"));
  }

  private static ZoneOffset offset(Object struct) {
    return ZoneOffset.ofTotalSeconds(small(struct, "offsetSeconds"));
  }

  private static int small(Object struct, String name) {
    return Math.toIntExact(part(struct, name));
  }

  private static long part(Object struct, String name) {
    if (!Fields.isObject(struct)) {
      throw new IllegalArgumentException("Not a struct");
    }
    Object value = Fields.get(struct, name);
    return value == null ? 0 : Scalars.integer(value);
  }
}
