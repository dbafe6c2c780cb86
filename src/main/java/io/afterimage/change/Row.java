package io.afterimage.change;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of one row, in the order of its shape or table. Nobody changes them once wrapped. */
public final class Row {
  private final @Nullable Object[] values;

  public Row(@Nullable Object[] values) {
    this.values = values;
  }

  public static Row of(@Nullable Object... values) {
    return new Row(values);
  }

  public @Nullable Object get(int column) {
    return values[column];
  }

  public int size() {
    return values.length;
  }

  /** A copy of the values, free to change. */
  public @Nullable Object[] toArray() {
    return values.clone();
  }

  /** These values, and then one more. */
  public Row followedBy(@Nullable Object value) {
    @Nullable Object[] longer = Arrays.copyOf(values, values.length + 1);
    longer[values.length] = value;
    return new Row(longer);
  }

  /** The values at the given places, in that order. */
  public Row select(int[] columns) {
    @Nullable Object[] selected = new Object[columns.length];
    for (int i = 0; i < columns.length; i++) {
      selected[i] = values[columns[i]];
    }
    return new Row(selected);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row that && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
