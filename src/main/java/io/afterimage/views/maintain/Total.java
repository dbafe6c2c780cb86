package io.afterimage.views.maintain;

import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A count and a sum from which any addend can be taken back. Floating-point numbers are added
 * exactly and rounded only when the sum is read, so it never drifts.
 */
final class Total {
  private long count;
  private BigDecimal sum = BigDecimal.ZERO;
  private long floats;
  private long nans;
  private long infinities;
  private long negativeInfinities;

  /** The total that {@link #toString} wrote; an empty one for null. */
  static Total parse(@Nullable String text) {
    Total total = new Total();
    if (text != null) {
      String[] parts = text.split(" ", -1);
      total.count = Long.parseLong(parts[0]);
      total.sum = new BigDecimal(parts[1]);
      total.floats = Long.parseLong(parts[2]);
      total.nans = Long.parseLong(parts[3]);
      total.infinities = Long.parseLong(parts[4]);
      total.negativeInfinities = Long.parseLong(parts[5]);
    }
    return total;
  }

  void add(String number, boolean floating, long weight) {
    count += weight;
    floats += floating ? weight : 0;
    String word = number.toLowerCase(Locale.ROOT);
    if (word.contains("nan")) {
      nans += weight;
    } else if (word.contains("inf") || (floating && Double.isInfinite(Double.parseDouble(word)))) {
      negativeInfinities += word.startsWith("-") ? weight : 0;
      infinities += word.startsWith("-") ? 0 : weight;
    } else {
      BigDecimal value = floating ? new BigDecimal(Double.parseDouble(word)) : new BigDecimal(word);
      sum = sum.add(value.multiply(BigDecimal.valueOf(weight)));
      sum = floating ? sum.stripTrailingZeros() : sum;
    }
  }

  long count() {
    return count;
  }

  /** The sum as text, or null where there is nothing to add. */
  @Nullable String value() {
    if (count == 0) {
      return null;
    } else if (nans > 0 || (infinities > 0 && negativeInfinities > 0)) {
      return "NaN";
    } else if (infinities > 0 || negativeInfinities > 0) {
      return infinities > 0 ? "Infinity" : "-Infinity";
    }
    return floats > 0 ? Double.toString(sum.doubleValue()) : sum.toPlainString();
  }

  @Override
  public String toString() {
    return count
        + " "
        + sum
        + " "
        + floats
        + " "
        + nans
        + " "
        + infinities
        + " "
        + negativeInfinities;
  }
}
