package io.afterimage.types;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row into bytes and back without loss, for bookkeeping that holds rows of any table. Each
 * value is a letter that tells its class and then its content. Rows may nest. The letters are
 * stored: never change one.
 */
public final class RowSerializer {
  /** {@code writeUTF} takes 65,535 bytes, and a character takes up to three. */
  private static final int TEXT_PIECE = 20_000;

  private RowSerializer() {}

  public static Bytes pack(Row row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    try {
      write(new DataOutputStream(bytes), row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Bytes(bytes.toByteArray());
  }

  public static Row unpack(@Nullable Object packed) {
    byte[] bytes = ((Bytes) Objects.requireNonNull(packed)).array();
    try {
      return (Row)
          Objects.requireNonNull(read(new DataInputStream(new ByteArrayInputStream(bytes))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(DataOutputStream out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.write('-');
    } else if (value instanceof Missing) {
      out.write(value == Missing.UNCHANGED ? 'p' : 'a');
    } else if (value instanceof Boolean flag) {
      out.write(flag ? '1' : '0');
    } else if (value instanceof Long number) {
      out.write('l');
      out.writeLong(number);
    } else if (value instanceof Float number) {
      out.write('f');
      out.writeFloat(number);
    } else if (value instanceof Double number) {
      out.write('d');
      out.writeDouble(number);
    } else if (value instanceof BigDecimal number) {
      out.write('n');
      writeBytes(out, number.unscaledValue().toByteArray());
      out.writeInt(number.scale());
    } else if (value instanceof Bytes bytes) {
      out.write('b');
      writeBytes(out, bytes.array());
    } else if (value instanceof Interval interval) {
      out.write('i');
      out.writeInt(interval.months());
      out.writeInt(interval.days());
      out.writeLong(interval.micros());
    } else if (value instanceof Row row) {
      writeAll(out, 'r', Arrays.asList(row.toArray()));
    } else if (value instanceof List<?> list) {
      writeAll(out, '[', list);
    } else {
      out.write(letterOfText(value));
      writeText(out, value.toString());
    }
  }

  /** These classes read their own text back exactly. */
  private static char letterOfText(Object value) {
    if (value instanceof String) {
      return 's';
    } else if (value instanceof LocalDate) {
      return 'D';
    } else if (value instanceof Duration) {
      return 'T';
    } else if (value instanceof OffsetTime) {
      return 'O';
    } else if (value instanceof LocalDateTime) {
      return 'L';
    } else if (value instanceof Instant) {
      return 'I';
    } else if (value instanceof UUID) {
      return 'U';
    }
    throw new IllegalArgumentException("No kind of column holds a " + value.getClass());
  }

  private static @Nullable Object read(DataInputStream in) throws IOException {
    int letter = in.read();
    return switch (letter) {
      case '-' -> null;
      case 'p' -> Missing.UNCHANGED;
      case 'a' -> Missing.ABSENT;
      case '0' -> false;
      case '1' -> true;
      case 'l' -> in.readLong();
      case 'f' -> in.readFloat();
      case 'd' -> in.readDouble();
      case 'n' -> new BigDecimal(new BigInteger(in.readNBytes(in.readInt())), in.readInt());
      case 'b' -> new Bytes(in.readNBytes(in.readInt()));
      case 'i' -> new Interval(in.readInt(), in.readInt(), in.readLong());
      case 'r' -> new Row(readAll(in));
      case '[' -> Arrays.asList(readAll(in));
      case 's' -> readText(in);
      case 'D' -> LocalDate.parse(readText(in));
      case 'T' -> Duration.parse(readText(in));
      case 'O' -> OffsetTime.parse(readText(in));
      case 'L' -> LocalDateTime.parse(readText(in));
      case 'I' -> Instant.parse(readText(in));
      case 'U' -> UUID.fromString(readText(in));
      default -> throw new IOException("A packed value has the unknown letter " + letter);
    };
  }

  private static void writeAll(DataOutputStream out, char letter, List<?> values)
      throws IOException {
    out.write(letter);
    out.writeInt(values.size());
    for (Object value : values) {
      write(out, value);
    }
  }

  private static @Nullable Object[] readAll(DataInputStream in) throws IOException {
    @Nullable Object[] values = new Object[in.readInt()];
    for (int i = 0; i < values.length; i++) {
      values[i] = read(in);
    }
    return values;
  }

  private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** A piece shorter than the longest ends the text. */
  private static void writeText(DataOutputStream out, String text) throws IOException {
    for (int start = 0; start <= text.length(); start += TEXT_PIECE) {
      out.writeUTF(text.substring(start, Math.min(text.length(), start + TEXT_PIECE)));
    }
  }

  private static String readText(DataInputStream in) throws IOException {
    StringBuilder text = new StringBuilder();
    String piece;
    do {
      piece = in.readUTF();
      text.append(piece);
    } while (piece.length() == TEXT_PIECE);
    return text.toString();
  }
}
