package io.afterimage.schema.layout;

import io.afterimage.error.BadRecordException;
import io.afterimage.types.Bytes;
import io.afterimage.types.Column;
import io.afterimage.types.Conversion;
import io.afterimage.types.ExactTimes;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads a key that came with no schema and no row, as a tombstone's does where only values have
 * schemas. Its column's type is known, and says how Debezium wrote the value into JSON.
 */
final class UntypedKeys {
  private UntypedKeys() {}

  static @Nullable Object read(@Nullable Object value, Type guessed, Column column) {
    Type type = column.type();
    if (value == null || Types.holds(type, guessed)) {
      return Conversion.widen(value, guessed, type);
    }
    try {
      return parse(value, type);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException unreadable) {
      throw new BadRecordException(
          ("The record's key has no schema, and its field %s is not a %s, as the rows' is. Give"
                  + " key.converter the same settings as value.converter.")
              .formatted(column.name(), Types.name(type)));
    }
  }

  private static Object parse(Object value, Type type) {
    String text = value.toString();
    return switch (type.kind()) {
      case INT8, INT16, INT32, INT64 -> Long.valueOf(text);
      case FLOAT32 -> Float.valueOf(text);
      case FLOAT64 -> Double.valueOf(text);
      case DECIMAL ->
          value instanceof String
              ? new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)), scale(type))
              : new BigDecimal(text);
      case BYTES -> new Bytes(Base64.getDecoder().decode(text));
      case UUID -> UUID.fromString(text);
      case DATE -> LocalDate.ofEpochDay(Long.parseLong(text));
      case TIME, ELAPSED -> ExactTimes.durationOfCount(Long.parseLong(text), type);
      case TIMESTAMP -> ExactTimes.timestampOfCount(Long.parseLong(text), type);
      case TIMESTAMP_TZ -> OffsetDateTime.parse(text).toInstant();
      case TEXT, JSON, XML -> text;
      default -> throw new IllegalArgumentException();
    };
  }

  private static int scale(Type decimal) {
    if (decimal.scale() == Type.ANY) {
      throw new IllegalArgumentException();
    }
    return decimal.scale();
  }
}
