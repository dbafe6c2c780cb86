package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * One row of a key's log. Images follow the table's columns.
 *
 * @param origin the number of its {@link Origin} in the table
 * @param offset its record's offset, kept only where later records are placed by it
 * @param after null for a delete, and where the image was not read or is not kept
 */
public record Entry(
    Position position,
    Op op,
    int origin,
    Stamp stamp,
    @Nullable Long lastCommit,
    @Nullable Long offset,
    @Nullable BeforeOrigin beforeOrigin,
    @Nullable Row before,
    @Nullable Row after,
    Derivation derivation) {

  public boolean isDelete() {
    return op == Op.DELETE;
  }

  public boolean has(Derivation.Flag flag) {
    return derivation.has(flag);
  }

  public Entry withAfter(@Nullable Row image) {
    return with(beforeOrigin, before, image, derivation);
  }

  Entry withFlag(Derivation.Flag flag) {
    return with(beforeOrigin, before, after, derivation.with(flag));
  }

  Entry with(
      @Nullable BeforeOrigin newOrigin,
      @Nullable Row newBefore,
      @Nullable Row newAfter,
      Derivation newDerivation) {
    return new Entry(
        position,
        op,
        origin,
        stamp,
        lastCommit,
        offset,
        newOrigin,
        newBefore,
        newAfter,
        newDerivation);
  }

  /** The row that this change left, with {@link Missing#UNCHANGED} for values never seen. */
  @Nullable Row row() {
    if (after == null || derivation.unknown().isEmpty()) {
      return after;
    }
    @Nullable Object[] values = after.toArray();
    derivation.unknown().forEach(column -> values[column] = Missing.UNCHANGED);
    return new Row(values);
  }
}
