package io.afterimage.change;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An event's place in its source's log, as numbers that are read unsigned, most significant first.
 * Snapshot reads go before the streamed events of the same {@code major}.
 */
public final class SourcePosition {
  /** What a source's numbers promise about the changes of one key. The order is stored. */
  public enum Promise {
    /** They tell the changes apart, and put them in order. */
    ORDERED,
    /** They tell the changes apart, but only {@code major} puts them in order. */
    UNIQUE,
    /** {@code major} puts them in order, and several may have all their numbers in common. */
    SHARED,
    /** {@code major} is read from a clock, which may stand still or step back. */
    CLOCK
  }

  private static final int PROMISE_SHIFT = 16;

  private final Promise promise;
  private final long[] major;
  private final long[] minor;
  private final @Nullable Long lastCommit;
  private final boolean byCommit;

  private SourcePosition(
      Promise promise, long[] major, long[] minor, @Nullable Long lastCommit, boolean byCommit) {
    this.promise = promise;
    this.major = major;
    this.minor = minor;
    this.lastCommit = lastCommit;
    this.byCommit = byCommit;
  }

  /** A position that stays the same however often the event is sent. */
  public static SourcePosition of(Promise promise, long[] major, long... minor) {
    return new SourcePosition(promise, major, minor, null, false);
  }

  /** For a record that has no position but its offset. */
  public static SourcePosition ofOffset(long offset) {
    return of(Promise.ORDERED, new long[] {offset});
  }

  /**
   * A PostgreSQL position. A change can take effect after one with a higher {@code lsn}, so it is
   * ranked by the later of its own number and the commit before it.
   *
   * @param lastCommit from {@code source.sequence}: 0 where that holds null, null where the event
   *     has no sequence
   */
  public static SourcePosition ofLsn(long lsn, @Nullable Long lastCommit) {
    long[] own = {lsn};
    return new SourcePosition(Promise.ORDERED, own, own, lastCommit, true);
  }

  /** The position that {@link #numbers} and {@link #lastCommit} gave. */
  public static SourcePosition ofNumbers(long[] numbers, @Nullable Long lastCommit) {
    int end = 1 + (short) numbers[0];
    return end == 1
        ? ofLsn(numbers[1], lastCommit)
        : of(
            Promise.values()[(int) numbers[0] >> PROMISE_SHIFT],
            Arrays.copyOfRange(numbers, 1, end),
            Arrays.copyOfRange(numbers, end, numbers.length));
  }

  /** For storing: the promise with the major part's length, 0 for an lsn, and then both parts. */
  public long[] numbers() {
    LongStream first =
        LongStream.of(byCommit ? 0 : promise.ordinal() << PROMISE_SHIFT | major.length);
    LongStream parts = LongStream.concat(LongStream.of(major), LongStream.of(minor));
    return LongStream.concat(first, parts).toArray();
  }

  public Promise promise() {
    return promise;
  }

  public @Nullable Long lastCommit() {
    return lastCommit;
  }

  /** Where the event ranks among others of its log. */
  public Position rank(Op op) {
    boolean raised = lastCommit != null && Long.compareUnsigned(lastCommit, major[0]) > 0;
    return raised ? rank(new long[] {Objects.requireNonNull(lastCommit)}, op) : floor(op);
  }

  /** The lowest rank of any copy: the last commit can differ when an event is sent again. */
  public Position floor(Op op) {
    return rank(major, op);
  }

  /** The end that the ranks of all copies of this event share, and no other event's. */
  public Position identity(Op op) {
    return byCommit ? Position.of(minor[0], op.rank) : floor(op);
  }

  /** The part that every promise but a clock's holds in order: usually the transaction's place. */
  public Position major() {
    return Position.of(major);
  }

  /** A rank just below every read of the snapshot that this read belongs to. */
  public Position snapshotStart() {
    return startOf(rank(Op.READ));
  }

  public Position startOf(Position rank) {
    return rank.prefix(major.length);
  }

  /**
   * Whether this may be a clock that has stepped back from that rank. MongoDB counts on within the
   * second meanwhile, and a clock with no counter always may be.
   */
  public boolean countsOnFrom(Position rank) {
    return promise == Promise.CLOCK
        && (major.length == 1 || (rank.part(0) - major[0] < 1000 && major[1] > rank.part(1)));
  }

  /** A bare {@code lsn} tells where a change was written, and not when it took effect. */
  public boolean isInCommitOrder() {
    return !byCommit || lastCommit != null;
  }

  /** Whether several rows can share this position, as those of a COPY do in PostgreSQL. */
  public boolean mayBeShared() {
    return byCommit;
  }

  private Position rank(long[] first, Op op) {
    long[] parts = Arrays.copyOf(first, first.length + minor.length + 2);
    parts[first.length] = op == Op.READ ? 0 : 1;
    System.arraycopy(minor, 0, parts, first.length + 1, minor.length);
    parts[parts.length - 1] = op.rank;
    return Position.of(parts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SourcePosition that
        && promise == that.promise
        && Arrays.equals(major, that.major)
        && Arrays.equals(minor, that.minor)
        && Objects.equals(lastCommit, that.lastCommit)
        && byCommit == that.byCommit;
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(major) + Arrays.hashCode(minor);
  }

  @Override
  public String toString() {
    return rank(Op.UPDATE).text();
  }
}
