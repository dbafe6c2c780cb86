package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Gtid;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import java.time.Duration;
import java.util.List;

/**
 * Notices that a source's positions have started again from low, as after a restore or a failover.
 * Its new changes then rank below the old ones, and would be taken as late and never reach the
 * state. Commit times serve as evidence here, but they order nothing.
 *
 * <p>Say that positions are in commit order, and that a key's last change has LSN 500 and was
 * committed at 12:00:00. A change with LSN 100 from 11:59:55 is merely late. One from 12:00:05 is
 * suspect. One from 13:00:00 shows a reset, and so does the one from 12:00:05 if its before-image
 * is the key's current row.
 */
public final class PositionResetDetector {
  /** No clock is expected to step back further. */
  private static final long CLOCK_STEP_MS = Duration.ofMinutes(10).toMillis();

  /** Some sources give their time in whole seconds. */
  private static final long CLOCK_GRAIN_MS = 1000;

  private PositionResetDetector() {}

  /**
   * Judges a change that was not seen before, and that some entries outrank.
   *
   * @param next the index of the first of those entries
   */
  static Arrival ofLate(
      Change change, int stream, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    // A position that is a clock never starts again.
    if (!rules.sameLog(stream, last.stream()) || change.position().isClock()) {
      return Arrival.LATE;
    }
    long leadMs = Long.MAX_VALUE;
    for (ChangelogEntry entry : entries.subList(next, entries.size())) {
      leadMs = Math.min(leadMs, leadMs(change.source(), entry.source()));
    }
    if (gtidFollows(change, last, leadMs)) {
      return Arrival.RESTARTED;
    }
    boolean clearlyLater = leadMs > CLOCK_GRAIN_MS;
    boolean sameTransaction = change.source().sameTransaction(last.source()) && !clearlyLater;
    if (leadMs <= 0 || sameTransaction || fitsBefore(change, entries, next, rules)) {
      return Arrival.LATE;
    }
    if (change.op() == Op.READ && !change.stream().ordersByOffset()) {
      return clearlyLater && isOfNewSnapshot(change, last, rules)
          ? Arrival.RESTARTED
          : Arrival.LATE;
    }
    // Offsets that run against the clock belong to a topic that was created anew.
    if (change.stream().ordersByOffset()
        || RowImages.agrees(change.trueBefore(), last.after(), rules)
        || isLongAfter(change, leadMs)) {
      return Arrival.RESTARTED;
    }
    return clearlyLater ? Arrival.SUSPECT : Arrival.LATE;
  }

  /** Judges a change that no entry outranks, though a truncate point may. */
  public static Arrival ofNew(Change change, ChangelogEntry entry, TableRules rules) {
    TruncatePoint point = rules.truncatePointEnding(entry);
    return point != null && outdates(change, point.source()) ? Arrival.RESTARTED : Arrival.NEW;
  }

  /** Whether a change was committed too long after an event that outranks it. */
  public static boolean outdates(Change change, SourceMetadata higher) {
    return isLongAfter(change, leadMs(change.source(), higher));
  }

  /** Whether a change with an entry's position, but other values, is from a log that began anew. */
  static boolean reusesPosition(Change change, ChangelogEntry entry) {
    boolean byOffset = change.stream().ordersByOffset();
    Long time = change.source().tsMs();
    Long entryTime = entry.source().tsMs();
    boolean later = (time == null || entryTime == null) ? byOffset : time > entryTime;
    return later && (byOffset || change.op() != Op.READ) && !change.position().isClock();
  }

  /** Whether a change that ties with an entry is plainly not of that entry's transaction. */
  static boolean isLaterTransaction(Change change, ChangelogEntry entry) {
    return change.source().txid() != null
        && entry.source().txid() != null
        && !change.source().sameTransaction(entry.source())
        && leadMs(change.source(), entry.source()) > CLOCK_GRAIN_MS;
  }

  /** Where positions are not in commit order, a long transaction would look the same. */
  private static boolean isLongAfter(Change change, long leadMs) {
    SourcePosition position = change.position();
    return leadMs > CLOCK_STEP_MS && position.isInCommitOrder() && !position.isClock();
  }

  /** Whether a read is of a full snapshot that the key has not had, and contradicts its row. */
  private static boolean isOfNewSnapshot(Change read, ChangelogEntry last, TableRules rules) {
    return !read.hints().contains(Hint.INCREMENTAL)
        && !last.position().rank().startsWith(read.position().snapshotStart())
        && (last.isDelete() || RowImages.contradicts(read.after(), last.after(), rules));
  }

  /** Whether the next entry starts from what the change left, as it would if the change is old. */
  private static boolean fitsBefore(
      Change change, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry entry = entries.get(next);
    if (entry.op() == Op.CREATE || entry.op() == Op.READ) {
      return change.op() == Op.DELETE && next > 0 && !entries.get(next - 1).isDelete();
    }
    return rules.keepsHistory()
        && !change.stream().ordersByOffset()
        && ((change.op() == Op.CREATE && next == 0)
            || (entry.beforeOrigin() == BeforeImageOrigin.EVENT
                && RowImages.agrees(change.after(), entry.before(), rules)));
  }

  /**
   * GTIDs go on counting through a failover, while binlog positions do not. So transaction 42 in
   * binlog file 1 shows a reset if the last entry has transaction 41 in file 9.
   */
  private static boolean gtidFollows(Change change, ChangelogEntry last, long leadMs) {
    Gtid own = Gtid.parse(change.source().txid());
    Gtid other = Gtid.parse(last.source().txid());
    if (own == null || other == null || change.source().lsn() != null || change.op() == Op.READ) {
      return false;
    }
    return own.counter().equals(other.counter()) ? own.number() > other.number() : leadMs > 0;
  }

  /** By how much one commit time is later than another; negative where either is missing. */
  private static long leadMs(SourceMetadata one, SourceMetadata other) {
    return one.tsMs() == null || other.tsMs() == null ? -1 : one.tsMs() - other.tsMs();
  }
}
