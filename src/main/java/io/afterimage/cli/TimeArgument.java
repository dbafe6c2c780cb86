package io.afterimage.cli;

import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.WireText;
import java.time.Instant;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a point in time as people, SQL and the column {@code ts_ms} write it. */
final class TimeArgument implements ITypeConverter<Instant> {
  static final String HELP =
      "ISO 8601, in UTC unless it has an offset, or milliseconds since 1970.";

  private static final Instant FIRST = Instant.ofEpochMilli(Long.MIN_VALUE);
  private static final Instant LAST = Instant.ofEpochMilli(Long.MAX_VALUE);

  @Override
  public Instant convert(String text) {
    // Fewer digits are more likely a year, a date or seconds, and would silently mean 1970.
    if (text.matches("\\d{11,18}")) {
      return Instant.ofEpochMilli(Long.parseLong(text));
    }
    return WireText.parse(Type.of(Kind.TIMESTAMP_TZ), text)
        .map(Instant.class::cast)
        .filter(time -> time.isAfter(FIRST) && time.isBefore(LAST))
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + text + "' is no time such as 2026-01-31T12:00:00Z or 1769860800000"));
  }
}
