package io.afterimage.change.keyless;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.entry.DeliveredRecord;
import io.afterimage.change.entry.TableSnapshot;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far one partition has come in the changes of a table with no key. It shows where Debezium
 * began to send records again, since identical changes follow each other with no other position
 * between them. Of equal records with the LSNs 10, 10, 20, 10, the second is another change and the
 * fourth a duplicate.
 *
 * @param offset of the latest record
 * @param highest the highest position so far, in commit order
 */
public record PartitionWatermark(
    long offset, Position highest, Stretch streamed, Attempt snapshot) {
  /** A restart takes longer than this, and one statement's rows follow each other sooner. */
  private static final long PAUSE_MS = 5000;

  public static final PartitionWatermark NONE =
      new PartitionWatermark(
          -1,
          Position.START,
          new Stretch(Position.START, 0, 0),
          new Attempt(Position.START, 0, 0, false));

  /**
   * The latest streamed records, which have one position and came without a pause.
   *
   * @param since the offset of the first of them; 0 if they may have begun earlier
   */
  public record Stretch(Position position, long since, long capturedMs) {}

  /**
   * The latest reads, which one run sent in one pass over the table.
   *
   * @param since the offset at which that run began this snapshot again; 0 if it did not
   */
  public record Attempt(Position position, int run, long since, boolean ended) {}

  /** The watermark after this change. A record that Kafka delivers again leaves it as it is. */
  public PartitionWatermark after(Change change, int epoch) {
    long at = change.coordinates().offset();
    if (change.op() == Op.READ) {
      return at <= offset
          ? this
          : new PartitionWatermark(at, highest, streamed, attempt(change, epoch));
    }
    Position reached = commitPosition(change, epoch);
    boolean further = reached.isAfter(highest);
    // Offsets start again where a topic is made anew.
    if (at <= offset && !further) {
      return this;
    }
    Position position = Position.of(epoch).then(change.position().major());
    long captured = Objects.requireNonNullElse(change.source().capturedTsMs(), 0L);
    boolean paused = change.coordinates().run() == null && areApart(streamed.capturedMs, captured);
    boolean goesOn =
        highest.equals(Position.START) || (position.equals(streamed.position) && !paused);
    Stretch next = new Stretch(position, goesOn ? streamed.since : at, captured);
    return new PartitionWatermark(at, further ? reached : highest, next, snapshot);
  }

  private Attempt attempt(Change read, int epoch) {
    Position position = TableSnapshot.positionOf(read, epoch);
    int run = read.coordinates().runDigest();
    boolean ends = read.hints().contains(Hint.SNAPSHOT_END);
    if (!position.equals(snapshot.position) || run != snapshot.run) {
      return new Attempt(position, run, 0, ends);
    }
    boolean again = TableSnapshot.isBegunBy(read) || (ends && snapshot.ended);
    return new Attempt(position, run, again ? read.coordinates().offset() : snapshot.since, ends);
  }

  /** What to remember of the record of the streamed change that led to this watermark. */
  DeliveredRecord deliveryOf(Change change, int epoch) {
    SourcePosition source = change.position();
    // Debezium can forget PostgreSQL's last commit when it starts.
    boolean inOrder =
        source.isInCommitOrder()
            && !source.isClock()
            && !Long.valueOf(0).equals(source.lastCommit());
    return DeliveredRecord.of(change, inOrder && highest.isAfter(commitPosition(change, epoch)));
  }

  /**
   * Whether the record that led to this watermark was sent along with an earlier one that looks the
   * same, and so is another change. It was not if the run differs, or if this partition has had
   * another position or a pause since. With neither a run nor a shared partition to go by, the two
   * must have been captured without a pause, and both or neither must have come in a resend.
   *
   * @param capturedMs when the earlier one's change was first captured, which format 1 goes by
   */
  boolean sentTogether(DeliveredRecord earlier, @Nullable Long capturedMs, DeliveredRecord record) {
    boolean samePartition =
        earlier.partition() == record.partition() && streamed.since <= record.offset();
    if (earlier.run() != record.run() || (samePartition && earlier.offset() < streamed.since)) {
      return false;
    }
    boolean timed = earlier.capturedMs() != 0;
    if (record.run() != 0 || (samePartition && timed)) {
      return true;
    }
    long then = timed || capturedMs == null ? earlier.capturedMs() : capturedMs;
    return earlier.behind() == record.behind() && !areApart(then, record.capturedMs());
  }

  private static Position commitPosition(Change change, int epoch) {
    return Position.of(epoch).then(change.position().startOf(change.rank()));
  }

  static boolean areApart(long oneMs, long otherMs) {
    return oneMs != 0 && otherMs != 0 && Math.abs(oneMs - otherMs) >= PAUSE_MS;
  }
}
