package io.afterimage.decode.row;

import io.afterimage.types.Bytes;
import io.afterimage.types.Interval;
import io.afterimage.types.Kind;
import io.afterimage.types.Missing;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the values that Debezium makes up for the columns which PostgreSQL leaves out of a
 * before-image: NULL where that is allowed, else the column's default, else its type's zero.
 */
final class PartialBeforeImage {
  private static final Set<Object> ZEROS =
      Set.of(
          false,
          0L,
          0f,
          0d,
          LocalDate.EPOCH,
          LocalDate.EPOCH.atStartOfDay(),
          Instant.EPOCH,
          Duration.ZERO,
          OffsetTime.of(LocalTime.MIDNIGHT, ZoneOffset.UTC),
          new Interval(0, 0, 0),
          new UUID(0, 0));

  /** Zeros as text, which is how they come without a schema or in Debezium's string modes. */
  private static final Pattern ZERO_TEXT =
      Pattern.compile(
          "[0.]*|A+=*|\\{}|\\[]|P0Y0M0DT0H0M0S|(1970-01-01T?)?(00:00(:00(\\.0+)?)?)?Z"
              + "|\\{\"scale\":\\d+,\"value\":\"AA==\"}");

  private PartialBeforeImage() {}

  static boolean isBlank(FieldReader field, @Nullable Object value, boolean inferred) {
    if (value == null || value instanceof Missing || value.equals(field.fallback())) {
      return true;
    }
    return (inferred || !field.column().optional()) && isZero(field, value);
  }

  private static boolean isZero(FieldReader field, Object value) {
    if (value instanceof String text) {
      // Each kind of geometry has a made-up value of its own, so none of them says anything.
      return (field.column().type().kind() == Kind.JSON && text.contains("\"wkb\":"))
          || ZERO_TEXT.matcher(text).matches();
    } else if (value instanceof BigDecimal number) {
      return number.signum() == 0;
    } else if (value instanceof Bytes bytes) {
      return BitSet.valueOf(bytes.array()).isEmpty();
    }
    return value instanceof List<?> elements ? elements.isEmpty() : ZEROS.contains(value);
  }
}
