package io.afterimage.decode.position;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.Scalars;
import io.afterimage.decode.value.Times;
import io.afterimage.error.BadRecordException;
import io.afterimage.types.TimeParser;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A position made of the fields that {@code position.fields} names: numbers, times or text. Nothing
 * is known of them, so several changes may share one.
 */
final class NamedPosition extends PositionFormat {
  private static final String KAFKA_OFFSET = "__connect_offset";

  /** Leaves room, in a position of 255 characters, for what the store puts around these parts. */
  private static final int MAX_LENGTH = 160;

  private static final int FRACTION_DIGITS = 18;

  NamedPosition(List<String> fields) {
    super(LogKind.NAMED, fields, /* mayMakeUpBeforeImages= */ true);
  }

  /** Every record has an offset, so that counts only where it is the sole field. */
  @Override
  boolean recognises(Object source, Op op) {
    for (int i = 0; i < fields().size(); i++) {
      String field = fields().get(i);
      if (field.equals(KAFKA_OFFSET) ? fields().size() == 1 : Fields.get(source, field) != null) {
        return true;
      }
    }
    return false;
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    LongStream.Builder parts = LongStream.builder();
    Object value = null;
    for (String field : fields()) {
      value = field.equals(KAFKA_OFFSET) ? (Object) offset : Fields.get(source, field);
      append(value, parts);
    }
    long[] major = parts.build().toArray();
    if (Position.of(major).text().length() > MAX_LENGTH) {
      throw new BadRecordException(
          "The values of position.fields are too long for a position. Name fewer or shorter fields.");
    }
    Long lsn =
        fields().size() == 1 && Scalars.isInteger(value)
            ? Scalars.integer(requireNonNull(value))
            : null;
    return new LogPosition(this, SourcePosition.of(Promise.SHARED, major), lsn);
  }

  /** The first part sets NULL, negative numbers, other numbers and text apart, in that order. */
  private static void append(@Nullable Object value, LongStream.Builder parts) {
    BigDecimal number = value == null ? null : numberOf(value);
    if (value == null) {
      parts.add(0);
    } else if (number != null) {
      BigDecimal whole = number.setScale(0, RoundingMode.FLOOR);
      if (whole.toBigInteger().bitLength() > (whole.signum() < 0 ? 63 : 64)) {
        throw new ArithmeticException("A position's number has 64 bits at most");
      }
      parts.add(number.signum() < 0 ? 1 : 2).add(whole.longValue());
      parts.add(number.subtract(whole).movePointRight(FRACTION_DIGITS).longValue());
    } else if (value instanceof String text) {
      appendText(text.getBytes(StandardCharsets.UTF_8), parts);
    } else if (Scalars.isBinary(value)) {
      appendText(Scalars.binary(value), parts);
    } else {
      throw new IllegalArgumentException("A position is made of numbers, times and text");
    }
  }

  /** Shorter text goes first, which orders plain numerals and padded ones alike. */
  private static void appendText(byte[] text, LongStream.Builder parts) {
    parts.add(3).add(text.length);
    int padded = Math.min(MAX_LENGTH, (text.length + 7) / 8 * 8);
    ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf(text, padded));
    while (bytes.hasRemaining()) {
      parts.add(bytes.getLong());
    }
  }

  private static @Nullable BigDecimal numberOf(Object value) {
    if (value instanceof Number) {
      return Scalars.exact(value);
    }
    Instant time = null;
    if (value instanceof java.util.Date date) {
      time = date.toInstant();
    } else if (value instanceof String text && TimeParser.startsWithDate(text)) {
      time = Times.isoInstant(text);
    }
    return time == null
        ? null
        : BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
  }
}
