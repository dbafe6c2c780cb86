package io.afterimage.change.entry;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.reduce.PositionResolver;
import io.afterimage.util.StableName;
import org.jspecify.annotations.Nullable;

/**
 * A place in an origin's log that ends every row below it: a truncate, or the start of a full
 * snapshot. It is remembered, because rows below it may still arrive from other partitions.
 */
public record TruncatePoint(
    Reason reason,
    int stream,
    Position position,
    SourceMetadata source,
    @Nullable Long lastCommit) {

  /** Why the rows end. */
  public enum Reason implements StableName {
    TRUNCATE,
    SNAPSHOT,
    /** A truncate that is logged and, by the settings, ends nothing. */
    IGNORED
  }

  /** The cut of a truncate, or of the snapshot that this read ends. */
  public static TruncatePoint of(Reason reason, Change change, int stream, int epoch) {
    Position rank = reason == Reason.SNAPSHOT ? change.position().snapshotStart() : change.rank();
    return new TruncatePoint(
        reason,
        stream,
        Position.of(epoch, 0).then(rank),
        change.source(),
        change.position().lastCommit());
  }

  /** Whether that truncate is this one, sent again. */
  boolean repeatedBy(Change truncate, int itsStream, int epoch) {
    return reason != Reason.SNAPSHOT
        && stream == itsStream
        && position.endsWith(truncate.identity())
        && (position.epoch() == epoch || source.sameCommitTime(truncate.source()));
  }

  public boolean ends(ChangelogEntry entry) {
    return reason != Reason.IGNORED
        && entry.stream() == stream
        && position.isAfter(entry.position().inFirstGeneration())
        && !outlivedBy(entry);
  }

  /**
   * A PostgreSQL transaction can write below a snapshot's position and commit after it. Its inserts
   * follow no read that could lift them, so they are known by having been captured later.
   */
  public boolean outlivedBy(ChangelogEntry entry) {
    Long captured = entry.source().capturedTsMs();
    Long snapshotCaptured = source.capturedTsMs();
    return reason == Reason.SNAPSHOT
        && entry.op() != Op.READ
        && entry.position().epoch() == position.epoch()
        && PositionResolver.continues(entry.lastCommit(), lastCommit)
        && captured != null
        && snapshotCaptured != null
        && captured >= snapshotCaptured;
  }

  /**
   * Whether this cut, which {@linkplain #ends ends} a row, does so before the key's next entry. If
   * not, the row lives on in that entry. Between two origins only the time can tell.
   */
  public boolean precedes(ChangelogEntry next) {
    if (next.stream() != stream) {
      return reason == Reason.TRUNCATE && source.millis() <= next.source().millis();
    }
    Position nextPosition = next.position().inFirstGeneration();
    return !position.isAfter(nextPosition)
        && !(reason == Reason.SNAPSHOT
            && next.op() == Op.READ
            && nextPosition.startsWith(position));
  }

  /** The delete that records the end of a row which the snapshot did not hold. */
  public ChangelogEntry sweep(ChangelogEntry last) {
    long generation = last.position().generation();
    return new ChangelogEntry(
        last.position().epoch() == position.epoch() ? position.inGeneration(generation) : position,
        Op.DELETE,
        stream,
        source,
        lastCommit,
        null,
        BeforeImageOrigin.UNKNOWN,
        null,
        null,
        Derivation.of(Derivation.Flag.SWEPT));
  }

  /** The changelog's row for this cut. */
  public ChangelogEntry entry() {
    Derivation derivation =
        reason == Reason.IGNORED ? Derivation.of(Derivation.Flag.NOT_APPLIED) : Derivation.NONE;
    return new ChangelogEntry(
        position, Op.TRUNCATE, stream, source, lastCommit, null, null, null, null, derivation);
  }
}
