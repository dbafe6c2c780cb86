package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.math.BigDecimal;

/** Reads numbers exactly or not at all, where JsonConverter would wrap, round or zero them. */
public final class JsonNumbers {
  /** A double holds any decimal of this many digits. */
  private static final int SAFE_DIGITS = 15;

  /** No double needs more digits than this. */
  private static final int MAX_DOUBLE_DIGITS = 17;

  /** With fewer places than this, such a decimal stays clear of the ends of a double's range. */
  private static final int SAFE_SCALE = 290;

  private JsonNumbers() {}

  /** Whether a double gives this number back, so that a column of doubles can hold it. */
  public static boolean fitsDouble(BigDecimal number) {
    return isShort(number)
        || (hasSafeScale(number)
            && number.precision() <= MAX_DOUBLE_DIGITS
            && BigDecimal.valueOf(number.doubleValue()).compareTo(number) == 0);
  }

  private static boolean isShort(BigDecimal number) {
    return number.precision() <= SAFE_DIGITS && hasSafeScale(number);
  }

  private static boolean hasSafeScale(BigDecimal number) {
    return Math.abs((long) number.scale()) < SAFE_SCALE;
  }

  static long integer(JsonParser parser, long min, long max) throws IOException {
    long value;
    if (isLong(parser)) {
      value = parser.getLongValue();
    } else if (parser.currentToken().isNumeric()) {
      try {
        value = decimal(parser).longValueExact();
      } catch (ArithmeticException e) {
        throw Mismatch.at(parser, "expected a whole number from " + min + " to " + max);
      }
    } else {
      throw Mismatch.expected("a whole number", parser);
    }
    if (value < min || value > max) {
      throw Mismatch.at(parser, "expected a whole number from " + min + " to " + max);
    }
    return value;
  }

  static float float32(JsonParser parser) throws IOException {
    if (!parser.currentToken().isNumeric()) {
      return (float) nonFinite(parser);
    }
    float value = parser.getFloatValue();
    if (Float.isInfinite(value)) {
      throw Mismatch.at(parser, "the number is too large for a float");
    }
    return value;
  }

  static double float64(JsonParser parser) throws IOException {
    if (!parser.currentToken().isNumeric()) {
      return nonFinite(parser);
    }
    double value = parser.getDoubleValue();
    if (Double.isInfinite(value)) {
      throw Mismatch.at(parser, "the number is too large for a double");
    }
    return value;
  }

  static BigDecimal decimal(JsonParser parser) throws IOException {
    try {
      BigDecimal value = parser.getDecimalValue();
      if (Math.abs((long) value.scale()) <= Json.MAX_EXPONENT) {
        return value;
      }
    } catch (NumberFormatException exponentOverflows) {
      // Refused below, without Jackson's message, which quotes the number.
    }
    throw Mismatch.at(parser, "the exponent is past the limit of " + Json.MAX_EXPONENT);
  }

  /** A Long or a Double, as from JsonConverter, unless only a BigDecimal holds the number. */
  static Object withoutSchema(JsonParser parser) throws IOException {
    if (isLong(parser)) {
      return parser.getLongValue();
    }
    BigDecimal exact = decimal(parser);
    if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
      return exact;
    }
    double nearest = Double.parseDouble(parser.getText());
    if (isShort(exact) || printsAs(nearest, exact)) {
      return nearest;
    }
    return exact;
  }

  static Object asWritten(JsonParser parser) throws IOException {
    return parser.hasToken(JsonToken.VALUE_NUMBER_INT)
        ? parser.getNumberValue()
        : parser.getDecimalValue();
  }

  /** Java 17 prints a few doubles with more digits than later versions do, so both forms count. */
  private static boolean printsAs(double nearest, BigDecimal exact) {
    return !Double.isInfinite(nearest)
        && (exact.compareTo(new BigDecimal(NumberOutput.toString(nearest, true))) == 0
            || exact.compareTo(BigDecimal.valueOf(nearest)) == 0);
  }

  private static boolean isLong(JsonParser parser) throws IOException {
    return parser.hasToken(JsonToken.VALUE_NUMBER_INT)
        && parser.getNumberType() != NumberType.BIG_INTEGER;
  }

  /** JSON has no such numbers, so JsonConverter writes them as strings. */
  private static double nonFinite(JsonParser parser) throws IOException {
    return switch (parser.getText()) {
      case "NaN" -> Double.NaN;
      case "Infinity" -> Double.POSITIVE_INFINITY;
      case "-Infinity" -> Double.NEGATIVE_INFINITY;
      default -> throw Mismatch.expected("a number", parser);
    };
  }
}
