package io.afterimage.change;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An event's position in its source's log, with what the source promises about it. The numbers are
 * unsigned, most significant first. The major ones usually locate the transaction, and the minor
 * ones the change within it: in a binlog they are the file and {@code pos}, and then {@code row}.
 */
public final class SourcePosition {
  /** What a source's numbers promise about the changes of one key. The ordinals are stored. */
  public enum Promise {
    /** They tell the changes apart, and put them in order. */
    ORDERED,
    /** They tell the changes apart, but only the major numbers put them in order. */
    UNIQUE,
    /** The major numbers put the changes in order, and several changes may share all numbers. */
    SHARED,
    /** The major numbers are read from a clock, which may stand still or step back. */
    CLOCK
  }

  private static final int PROMISE_SHIFT = 16;

  private final Promise promise;
  private final boolean isWritePosition;
  private final long[] major;
  private final long[] minor;
  private final @Nullable Long lastCommit;

  private SourcePosition(
      Promise promise,
      boolean isWritePosition,
      long[] major,
      long[] minor,
      @Nullable Long lastCommit) {
    this.promise = promise;
    this.isWritePosition = isWritePosition;
    this.major = major;
    this.minor = minor;
    this.lastCommit = lastCommit;
  }

  /** A position in commit order, which stays the same however often the event is sent. */
  public static SourcePosition of(Promise promise, long[] major, long... minor) {
    return new SourcePosition(promise, false, major, minor, null);
  }

  /** For a record that has no position but its offset. */
  public static SourcePosition ofOffset(long offset) {
    return of(Promise.ORDERED, new long[] {offset});
  }

  /**
   * A position that tells where a change was written, as PostgreSQL's does.
   *
   * @param lastCommit the position of the commit before the change's own; 0 if the stream has had
   *     none yet, and null if the event does not say
   */
  public static SourcePosition ofLsn(long lsn, @Nullable Long lastCommit) {
    long[] own = {lsn};
    return new SourcePosition(Promise.ORDERED, true, own, own, lastCommit);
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

  /**
   * The stored form: a header, the major numbers and the minor ones. The header is 0 for an LSN,
   * and otherwise holds the promise and the count of major numbers.
   */
  public long[] numbers() {
    long header = isWritePosition() ? 0 : promise.ordinal() << PROMISE_SHIFT | major.length;
    LongStream parts = LongStream.concat(LongStream.of(major), LongStream.of(minor));
    return LongStream.concat(LongStream.of(header), parts).toArray();
  }

  /**
   * Whether a change with this last commit was streamed after a snapshot with that one. An initial
   * snapshot has the last commit 0, and so have the changes up to the first commit after it.
   */
  public static boolean continuesSnapshot(@Nullable Long lastCommit, @Nullable Long ofSnapshot) {
    if (lastCommit == null || ofSnapshot == null) {
      return false;
    }
    return ofSnapshot == 0 ? lastCommit == 0 : Long.compareUnsigned(lastCommit, ofSnapshot) >= 0;
  }

  public Promise promise() {
    return promise;
  }

  /** Whether the numbers alone tell a key's changes apart and put them in order. */
  public boolean isOrdered() {
    return promise == Promise.ORDERED;
  }

  public boolean isClock() {
    return promise == Promise.CLOCK;
  }

  /**
   * Whether the position marks the write and not the commit. A transaction can then rank below a
   * snapshot that it follows, and the rows of one {@code COPY} share a position.
   */
  public boolean isWritePosition() {
    return isWritePosition;
  }

  /** Whether a key's changes rank in the order in which they were committed. */
  public boolean isInCommitOrder() {
    return !isWritePosition || lastCommit != null;
  }

  /** See {@link #ofLsn}. Null for all other positions. */
  public @Nullable Long lastCommit() {
    return lastCommit;
  }

  /**
   * Where the event sorts among the others of its log: by the major numbers, then snapshot reads
   * before streamed changes, then by the minor numbers and the operation.
   *
   * <p>A write position is raised to the last commit. Say that an insert at LSN 150 waits for the
   * delete at 200, which frees its key and commits at 210. The insert then names 210 as the last
   * commit, ranks there, and so follows the delete.
   */
  public Position rank(Op op) {
    boolean raised = lastCommit != null && Long.compareUnsigned(lastCommit, major[0]) > 0;
    return raised ? rank(new long[] {Objects.requireNonNull(lastCommit)}, op) : floor(op);
  }

  /** The lowest rank of any duplicate, whose last commit can differ from that of the original. */
  public Position floor(Op op) {
    return rank(major, op);
  }

  /** The end of the rank, which all duplicates of this event share. */
  public Position identity(Op op) {
    return isWritePosition() ? Position.of(minor[0], op.rank) : floor(op);
  }

  public Position major() {
    return Position.of(major);
  }

  /** A rank just below every read of the snapshot that this read belongs to. */
  public Position snapshotStart() {
    return startOf(rank(Op.READ));
  }

  /** The part of a rank that holds the major numbers. */
  public Position startOf(Position rank) {
    return rank.prefix(major.length);
  }

  /**
   * Whether this may be a later reading of a clock that has stepped back from that rank. MongoDB's
   * counter goes on rising within the second meanwhile. A clock with no counter always may be.
   */
  public boolean countsOnFrom(Position rank) {
    return isClock()
        && (major.length == 1 || (rank.part(0) - major[0] < 1000 && major[1] > rank.part(1)));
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
        && isWritePosition == that.isWritePosition
        && Arrays.equals(major, that.major)
        && Arrays.equals(minor, that.minor)
        && Objects.equals(lastCommit, that.lastCommit);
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
