package io.afterimage.decode.value;

import io.afterimage.config.DecodeOptions.BinaryText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers, text and bytes exactly, from Connect's form or JSON's. A value of another kind is
 * an {@link IllegalArgumentException}, and one that would be rounded an {@link
 * ArithmeticException}.
 */
public final class Scalars {
  private Scalars() {}

  static Object flag(Object value) {
    if (value instanceof Boolean) {
      return value;
    }
    throw new IllegalArgumentException("Not a boolean");
  }

  public static boolean isInteger(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  public static long integer(Object value) {
    if (isInteger(value)) {
      return ((Number) value).longValue();
    }
    return value instanceof String text ? Long.parseLong(text) : exact(value).longValueExact();
  }

  static Object boxedInteger(Object value) {
    return value instanceof Long ? value : integer(value);
  }

  /** The upper half of MySQL's unsigned bigint arrives as negative numbers. */
  static Object unsigned(Object value) {
    return new BigDecimal(Long.toUnsignedString(integer(value)));
  }

  public static double floating(Object value) {
    return value instanceof Number number ? number.doubleValue() : Double.parseDouble(text(value));
  }

  /** A {@code BigDecimal}, or a {@code Double} for the values that have no digits. */
  public static Object decimal(Object value) {
    if (value instanceof String || value instanceof Double) {
      Double special =
          switch (value.toString()) {
            case "NAN", "NaN" -> Double.NaN;
            case "POSITIVE_INFINITY", "Infinity" -> Double.POSITIVE_INFINITY;
            case "NEGATIVE_INFINITY", "-Infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
          };
      if (special != null) {
        return special;
      }
    }
    return exact(value);
  }

  public static BigDecimal exact(Object value) {
    if (value instanceof BigDecimal number) {
      return bounded(number);
    }
    String digits = value instanceof Number ? value.toString() : text(value);
    if (digits.length() > 2 * RecordLimits.DIGITS) {
      throw new ArithmeticException("Too many digits");
    }
    return bounded(new BigDecimal(digits));
  }

  static Object fixedDecimal(Object value, int scale) {
    if (!(value instanceof Number)) {
      return bounded(new BigDecimal(new BigInteger(binary(value)), scale));
    }
    // With decimal.format=numeric, JSON drops the trailing zeros.
    BigDecimal number = exact(value);
    return number.scale() < scale ? number.setScale(scale) : number;
  }

  static Object variableDecimal(Object value) {
    Object scale = Fields.get(value, "scale");
    Object digits = Fields.get(value, "value");
    if (scale == null || digits == null) {
      throw new IllegalArgumentException("Not a variable-scale decimal");
    }
    return bounded(new BigDecimal(new BigInteger(binary(digits)), Math.toIntExact(integer(scale))));
  }

  /** An exponent can ask for more zeros than any column holds, or the heap. */
  private static BigDecimal bounded(BigDecimal number) {
    if (Math.abs((long) number.scale()) > RecordLimits.DIGITS
        || number.unscaledValue().bitLength() > 4 * RecordLimits.DIGITS) {
      throw new ArithmeticException("Too many digits");
    }
    return number.scale() < 0 ? number.setScale(0) : number;
  }

  static String text(Object value) {
    if (value instanceof CharSequence || value instanceof Number) {
      return value.toString();
    }
    throw new IllegalArgumentException("Not text");
  }

  public static boolean isBinary(@Nullable Object value) {
    return value instanceof byte[] || value instanceof ByteBuffer;
  }

  public static byte[] binary(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return Base64.getDecoder().decode(text(value));
  }

  public static boolean isTextOrBinary(@Nullable Object value) {
    return value instanceof String || isBinary(value);
  }

  /** Bytes that the source connector sent as text. */
  static byte[] encodedBinary(String text, BinaryText encoding) {
    boolean hex =
        switch (encoding) {
          case HEX -> true;
          case BASE64, BASE64_URL_SAFE -> false;
          case AUTO, BYTES ->
              text.length() % 2 == 0
                  && text.chars().allMatch(c -> (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'));
        };
    return hex
        ? HexFormat.of().parseHex(text)
        : Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
  }

  /** Writes little-endian bytes as at least that many bits, most significant first. */
  static String bits(byte[] bytes, int width) {
    BitSet set = BitSet.valueOf(bytes);
    char[] digits = new char[Math.max(width, set.length())];
    for (int i = 0; i < digits.length; i++) {
      digits[digits.length - 1 - i] = set.get(i) ? '1' : '0';
    }
    return new String(digits);
  }
}
