package io.afterimage.types;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Converts numbers between kinds, exactly or not at all. A boolean counts as 0 or 1. */
public final class ExactNumbers {
  private ExactNumbers() {}

  /** False only for NaN and the infinities. */
  public static boolean isFinite(Object value) {
    return !(value instanceof Double || value instanceof Float)
        || Double.isFinite(((Number) value).doubleValue());
  }

  /** The number in a type that is known to hold it. A decimal gains the digits that it needs. */
  static Object widen(Object value, Type to) {
    if (to.kind().isFloat()) {
      return nearest(value, to.kind());
    }
    Object exact = convert(value, to.kind());
    if (exact instanceof BigDecimal number) {
      boolean wasFloat = value instanceof Double || value instanceof Float;
      BigDecimal digits = wasFloat ? number.stripTrailingZeros() : number;
      return digits.setScale(Math.max(Math.max(to.scale(), 0), digits.scale()));
    }
    return exact;
  }

  /**
   * The same number in another numeric kind.
   *
   * @throws ValueOutOfRangeException if no number of that kind has this value
   */
  public static Object convert(Object value, Kind to) {
    if (to.isFloat()) {
      Number nearest = nearest(value, to);
      if (!same(value, nearest)) {
        throw new ValueOutOfRangeException("a number that floating point would round");
      }
      return nearest;
    }
    if (!isFinite(value)) {
      if (to != Kind.DECIMAL) {
        throw new ValueOutOfRangeException("NaN or an infinity");
      }
      return ((Number) value).doubleValue();
    }
    BigDecimal number = decimal(value);
    if (to == Kind.DECIMAL) {
      return number;
    }
    try {
      long whole = number.longValueExact();
      if (to == Kind.BOOLEAN && whole != 0 && whole != 1) {
        throw new ValueOutOfRangeException("a number other than 0 and 1");
      }
      return to == Kind.BOOLEAN ? (Object) (whole == 1) : (Object) whole;
    } catch (ArithmeticException e) {
      throw new ValueOutOfRangeException("a number that is not a 64-bit integer");
    }
  }

  /** The number, rounded to one of the two floating-point kinds. */
  public static Number nearest(Object value, Kind floating) {
    Number number = value instanceof Number given ? given : decimal(value);
    return floating == Kind.FLOAT32 ? (Number) number.floatValue() : (Number) number.doubleValue();
  }

  /**
   * As {@link #nearest}, taking a float for the number that it {@linkplain #asPrinted prints as}.
   */
  static Number nearestAsPrinted(Object value, Kind floating) {
    return nearest(value instanceof Float number ? (Object) asPrinted(number) : value, floating);
  }

  /** The double that prints as the float does: 0.1, not 0.10000000149011612. */
  public static double asPrinted(float value) {
    double printed = Double.parseDouble(Float.toString(value));
    return (float) printed == value ? printed : value;
  }

  /** The decimal with that scale, if no digit is lost by it, and otherwise as it is. */
  public static Object rescaled(Object value, int scale) {
    return value instanceof BigDecimal number
            && scale != Type.ANY
            && number.scale() != scale
            && (number.scale() < scale
                || number.signum() == 0
                || number.stripTrailingZeros().scale() <= scale)
        ? number.setScale(scale, RoundingMode.UNNECESSARY)
        : value;
  }

  /** Whether the floating-point number is the value, in its bits or as it is printed. */
  private static boolean same(Object value, Number floating) {
    if (!isFinite(value) || !isFinite(floating)) {
      return !isFinite(value);
    }
    if (value instanceof Float || value.equals(floating.doubleValue())) {
      return true;
    }
    BigDecimal number = decimal(value);
    return number.compareTo(decimal(floating)) == 0
        || number.compareTo(new BigDecimal(floating.doubleValue())) == 0;
  }

  private static BigDecimal decimal(Object value) {
    if (value instanceof BigDecimal number) {
      return number;
    }
    if (value instanceof Boolean truth) {
      return truth ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    return value instanceof Long whole
        ? BigDecimal.valueOf(whole)
        : new BigDecimal(value.toString());
  }
}
