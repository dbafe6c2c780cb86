package io.afterimage.types;

import org.jspecify.annotations.Nullable;

/**
 * A column's type, free of any database.
 *
 * @param precision digits of a decimal, length of a text, binary or bit string, or fractional
 *     digits of a time; {@link #ANY} where there is no bound or none is known
 * @param scale digits of a decimal after the point, or {@link #ANY} where they vary by value
 * @param element the type of an array's elements
 */
public record Type(Kind kind, int precision, int scale, @Nullable Type element) {
  public static final int ANY = Integer.MIN_VALUE;

  public static Type of(Kind kind) {
    return new Type(kind, ANY, ANY, null);
  }

  public static Type of(Kind kind, int precision) {
    return new Type(kind, precision, ANY, null);
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, precision, scale, null);
  }

  public static Type arrayOf(Type element) {
    return new Type(Kind.ARRAY, ANY, ANY, element);
  }
}
