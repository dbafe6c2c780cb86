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

  /** About what an entry weighs in memory without its images. */
  public static final int OWN_WEIGHT = 400;

  public boolean isDelete() {
    return op == Op.DELETE;
  }

  public boolean has(Derivation.Flag flag) {
    return derivation.has(flag);
  }

  /** The before-image, if it is the event's own word and cannot be made up. */
  public @Nullable Row sentBefore() {
    return beforeOrigin == BeforeOrigin.EVENT && !has(Derivation.Flag.BLANK_BEFORE) ? before : null;
  }

  /** Whether its record had no value, and so no position. */
  public boolean isTombstone() {
    return isDelete() && has(Derivation.Flag.TRAILING) && derivation.rank() == null;
  }

  /** Where its event's own numbers would have put it. */
  public Position ownPosition() {
    Position rank = derivation.rank();
    return rank == null ? position : position.prefix(2).then(rank);
  }

  boolean isFromOtherPartition(Delivery delivery) {
    Integer partition = derivation.partition();
    return partition != null && partition != delivery.partition();
  }

  /** This entry, as the last word on its key up to that record. */
  Entry asOf(Delivery delivery) {
    return movedTo(
        position,
        origin,
        delivery.offset(),
        derivation.withPlacement(delivery.partition(), derivation.rank()));
  }

  /** This entry at another position, where it stands as of that record. */
  Entry movedTo(Position newPosition, int newOrigin, long newOffset, Derivation newDerivation) {
    return new Entry(
        newPosition,
        op,
        newOrigin,
        stamp,
        lastCommit,
        newOffset,
        beforeOrigin,
        before,
        after,
        newDerivation);
  }

  public Entry withAfter(@Nullable Row image) {
    return with(beforeOrigin, before, image, derivation);
  }

  Entry withFlag(Derivation.Flag flag, boolean set) {
    return has(flag) == set ? this : with(beforeOrigin, before, after, derivation.with(flag, set));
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
