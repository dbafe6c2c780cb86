package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Gtid;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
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
 * Looks for signs that a source's positions started again from low, among the changes that would
 * otherwise be set aside as old. Clocks serve as evidence here, and still order nothing.
 */
public final class PositionResetDetector {
  /** No clock is expected to step back further. */
  private static final long CLOCK_STEP_MS = Duration.ofMinutes(10).toMillis();

  /** Some sources give their time in whole seconds. */
  private static final long CLOCK_GRAIN_MS = 1000;

  private PositionResetDetector() {}

  /** Whether a change that has the identity of an entry, and other values, is of a new log. */
  static boolean reusesPosition(Change change, ChangelogEntry entry) {
    boolean byOffset = change.stream().ordersByOffset();
    Long time = change.source().tsMs();
    Long itsTime = entry.source().tsMs();
    boolean later = (time == null || itsTime == null) ? byOffset : time > itsTime;
    return later && (byOffset || change.op() != Op.READ) && !isClock(change);
  }

  /**
   * Judges a change that was not seen before.
   *
   * @param next the place in {@code entries} of the first one that ranks above it
   */
  static Arrival ofLate(
      Change change, int stream, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    if (!rules.sameLog(stream, last.stream()) || isClock(change)) {
      return Arrival.LATE;
    }
    long lead = Long.MAX_VALUE;
    for (ChangelogEntry entry : entries.subList(next, entries.size())) {
      lead = Math.min(lead, lead(change.source(), entry.source()));
    }
    if (gtidFollows(change, last, lead)) {
      return Arrival.RESTARTED;
    }
    boolean together = change.source().sameTransaction(last.source()) && lead <= CLOCK_GRAIN_MS;
    if (lead <= 0 || together || leadsUpTo(change, entries, next, rules)) {
      return Arrival.LATE;
    }
    if (change.op() == Op.READ && !change.stream().ordersByOffset()) {
      Position snapshot = change.position().snapshotStart();
      boolean newSnapshot =
          lead > CLOCK_GRAIN_MS
              && !change.hints().contains(Hint.INCREMENTAL)
              && !last.position().rank().startsWith(snapshot)
              && (last.isDelete() || RowImages.contradicts(change.after(), last.after(), rules));
      return newSnapshot ? Arrival.RESTARTED : Arrival.LATE;
    }
    boolean restarted =
        change.stream().ordersByOffset()
            || (!change.hints().contains(Hint.BLANK_BEFORE)
                && RowImages.agrees(change.before(), last.after(), rules))
            || isLongAfter(change, lead);
    if (restarted) {
      return Arrival.RESTARTED;
    }
    return lead > CLOCK_GRAIN_MS ? Arrival.SUSPECT : Arrival.LATE;
  }

  /** Judges a change that no entry outranks, though a cut may. */
  public static Arrival ofNew(Change change, ChangelogEntry entry, TableRules rules) {
    TruncatePoint point = rules.cutEnding(entry);
    return point != null && outdates(change, point.source()) ? Arrival.RESTARTED : Arrival.NEW;
  }

  /** Whether a change that ranks below something with that stamp came too long after it. */
  public static boolean outdates(Change change, SourceMetadata higher) {
    return isLongAfter(change, lead(change.source(), higher));
  }

  private static boolean isLongAfter(Change change, long lead) {
    return lead > CLOCK_STEP_MS && change.position().isInCommitOrder() && !isClock(change);
  }

  /** A clock never starts again. */
  private static boolean isClock(Change change) {
    return change.position().promise() == SourcePosition.Promise.CLOCK;
  }

  /** Whether a change at an entry's place in the log is plainly not of that entry's transaction. */
  static boolean isLaterTransaction(Change change, ChangelogEntry entry) {
    return change.source().txid() != null
        && entry.source().txid() != null
        && !change.source().sameTransaction(entry.source())
        && lead(change.source(), entry.source()) > CLOCK_GRAIN_MS;
  }

  /** By how much one commit time is later than another; negative where either is missing. */
  private static long lead(SourceMetadata one, SourceMetadata other) {
    return one.tsMs() == null || other.tsMs() == null ? -1 : one.tsMs() - other.tsMs();
  }

  /** Whether the next entry starts from what the change left, as it would if the change is old. */
  private static boolean leadsUpTo(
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

  /** GTIDs go on counting through a failover, while binlog positions do not. */
  private static boolean gtidFollows(Change change, ChangelogEntry last, long lead) {
    Gtid own = Gtid.parse(change.source().txid());
    Gtid other = Gtid.parse(last.source().txid());
    if (own == null || other == null || change.source().lsn() != null || change.op() == Op.READ) {
      return false;
    }
    return own.counter().equals(other.counter()) ? own.number() > other.number() : lead > 0;
  }
}
