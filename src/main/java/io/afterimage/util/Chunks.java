package io.afterimage.util;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Splits a list into consecutive parts, none of them empty. */
public final class Chunks {
  private Chunks() {}

  public static <T> List<List<T>> ofSize(List<T> all, int size) {
    return ofWeight(all, each -> 1, size);
  }

  /** An element that is heavier than the limit makes a part of its own. */
  public static <T> List<List<T>> ofWeight(List<T> all, ToLongFunction<T> weight, long limit) {
    List<List<T>> slices = new ArrayList<>();
    int start = 0;
    long sum = 0;
    for (int i = 0; i < all.size(); i++) {
      long own = weight.applyAsLong(all.get(i));
      if (sum + own > limit && i > start) {
        slices.add(all.subList(start, i));
        start = i;
        sum = 0;
      }
      sum += own;
    }
    if (start < all.size()) {
      slices.add(all.subList(start, all.size()));
    }
    return slices;
  }
}
