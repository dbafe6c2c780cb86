package io.afterimage.change.entry;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.util.StableName;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one table's part in a snapshot.
 *
 * @param truncatePoint its position, below which the table's rows end if the snapshot replaces them
 * @param run a digest of the run of the source connector whose read came first
 * @param repeated whether the table was read more than once at this position
 */
public record TableSnapshot(
    TruncatePoint truncatePoint, int run, Scope scope, Phase phase, boolean repeated) {

  /** Whether it reads the whole table, as far as its own records tell. The spellings are stored. */
  public enum Scope implements StableName {
    /** It does, unless its run turns out to have begun earlier. */
    INITIAL,
    /** It was taken in mid-stream, and may be filtered. */
    BLOCKING,
    INCREMENTAL,
    UNKNOWN
  }

  /** How far it has come. The spellings are stored. */
  public enum Phase implements StableName {
    /** The only read so far is the whole snapshot's first, and the table may have no other. */
    OPENED,
    READING,
    /** The stream has gone on, and the last read is late or was never sent. */
    PASSED,
    ENDED,
    /** It ended, and replaced the rows only because it seemed to be an initial one. */
    PRESUMED
  }

  /** Whether the change is a read that tells of its snapshot. */
  public static boolean isMarked(Change change) {
    return change.op() == Op.READ
        && !change.stream().ordersByOffset()
        && (isBegunBy(change)
            || change.hints().contains(Hint.SNAPSHOT_ROW)
            || change.hints().contains(Hint.SNAPSHOT_END)
            || change.hints().contains(Hint.INCREMENTAL));
  }

  public static boolean isBegunBy(Change read) {
    return read.hints().contains(Hint.SNAPSHOT_FIRST) || read.hints().contains(Hint.SNAPSHOT_START);
  }

  public static Position positionOf(Change read, int epoch) {
    return Position.of(epoch, 0).then(read.position().snapshotStart());
  }

  /**
   * A position that the change's run had reached, or null where it shows none. A PostgreSQL
   * transaction can rank below the snapshot that it follows.
   */
  public static @Nullable Position reachedBy(Change change, int epoch) {
    if (change.op() == Op.READ) {
      return isMarked(change) ? positionOf(change, epoch) : null;
    }
    return change.op() == Op.TOMBSTONE
            || change.stream().ordersByOffset()
            || change.position().isWritePosition()
        ? null
        : change.positionIn(epoch);
  }

  /**
   * The snapshot of which only this read is known.
   *
   * @param runsKnown whether the runs of the table's earlier changes are on record
   */
  public static TableSnapshot of(Change read, int stream, int epoch, boolean runsKnown) {
    TruncatePoint point = TruncatePoint.of(TruncatePoint.Cause.SNAPSHOT, read, stream, epoch);
    return new TableSnapshot(
        point, read.coordinates().runDigest(), scopeOf(read, runsKnown), phaseOf(read), false);
  }

  private static Scope scopeOf(Change read, boolean runsKnown) {
    Long lastCommit = read.position().lastCommit();
    if (read.hints().contains(Hint.INCREMENTAL)) {
      return Scope.INCREMENTAL;
    } else if (lastCommit != null && lastCommit != 0) {
      return Scope.BLOCKING;
    }
    // A PostgreSQL snapshot that follows no commit is initial. Elsewhere only its run can tell.
    return read.position().isWritePosition() || (runsKnown && read.coordinates().run() != null)
        ? Scope.INITIAL
        : Scope.UNKNOWN;
  }

  private static Phase phaseOf(Change read) {
    if (read.hints().contains(Hint.SNAPSHOT_END)) {
      return Phase.ENDED;
    }
    return read.hints().contains(Hint.SNAPSHOT_FIRST) ? Phase.OPENED : Phase.READING;
  }

  /** This snapshot once another of its reads has come. */
  public TableSnapshot after(Change read) {
    Phase its = phaseOf(read);
    Long captured = read.source().capturedTsMs();
    Long known = truncatePoint.source().capturedTsMs();
    boolean beginsAgain =
        phase == Phase.ENDED
            && isBegunBy(read)
            && captured != null
            && known != null
            && captured > known;
    if (beginsAgain || (its == Phase.ENDED && !hasEnded())) {
      TruncatePoint latest =
          new TruncatePoint(
              truncatePoint.cause(),
              truncatePoint.stream(),
              position(),
              read.source(),
              truncatePoint.lastCommit());
      return new TableSnapshot(latest, run, scope, its, repeated);
    }
    return phase == Phase.OPENED ? at(its) : this;
  }

  public TableSnapshot at(Phase next) {
    return new TableSnapshot(truncatePoint, run, scope, next, repeated);
  }

  public TableSnapshot asRepeated() {
    return new TableSnapshot(truncatePoint, run, scope, phase, true);
  }

  public Position position() {
    return truncatePoint.position();
  }

  public boolean hasEnded() {
    return phase == Phase.ENDED || phase == Phase.PRESUMED;
  }

  /** Whether no more reads are expected but late ones. Incremental ones have no last. */
  public boolean isOver() {
    return hasEnded() || phase == Phase.PASSED || scope == Scope.INCREMENTAL;
  }

  /** Whether that position is behind all its reads. */
  public boolean isPassedBy(Position other) {
    return other.isAfter(position().then(Position.of(1)));
  }

  /** Whether that point is of this same snapshot, as it was read in an earlier epoch. */
  public boolean repeats(TruncatePoint earlier) {
    return earlier.cause() == TruncatePoint.Cause.SNAPSHOT
        && earlier.stream() == truncatePoint.stream()
        && earlier.position().epoch() < position().epoch()
        && earlier.position().rank().equals(position().rank())
        && earlier.source().sameCommitTime(truncatePoint.source());
  }
}
