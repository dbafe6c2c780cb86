package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.TableRules;
import java.util.List;
import java.util.Objects;

/**
 * Orders a key's changes where their positions cannot: within one transaction of some sources, and
 * wherever the position is a clock. The chain of images and the order in the partition decide.
 *
 * <p>A transaction that goes A→B, B→A, A→B cannot be told from the first two steps and the start of
 * a resend. Both are applied, since a resend always runs on to the end and so leaves the right row.
 */
public final class TieBreaker {
  private TieBreaker() {}

  /** Whether the change may have come after the key's last entry, whatever its numbers say. */
  static boolean isUndecided(Change change, int stream, ChangelogEntry last, TableRules rules) {
    if (!isComparable(stream, last, rules)) {
      return false;
    }
    return switch (change.position().promise()) {
      case ORDERED -> false;
      case UNIQUE, SHARED ->
          change.op() != Op.READ
              && last.position().rank().startsWith(change.position().major())
              && !PositionResetDetector.isLaterTransaction(change, last);
      case CLOCK -> !last.isFromOtherPartition(change.coordinates());
    };
  }

  /** Whether a change may have to be applied even if the log holds its like. */
  public static boolean mayHappenAgain(
      Change change, int stream, ChangelogEntry last, TableRules rules) {
    return isUndecided(change, stream, last, rules)
        && PositionResolver.follows(change, last, rules);
  }

  /** Whether a change that looks just like an entry must be applied once more. */
  static boolean happensAgain(
      Change change, int stream, int copy, List<ChangelogEntry> entries, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    return copy < entries.size() - 1
        && (last.has(Flag.MAY_BE_RESENT) || mayBeAnotherStep(change, entries.get(copy), last))
        && isUndecided(change, stream, last, rules)
        && followsAll(change, entries, rules)
        && !breaksChain(last, change, rules);
  }

  /** A record that was only sent twice keeps the time of its capture, which a later step cannot. */
  private static boolean mayBeAnotherStep(Change change, ChangelogEntry copy, ChangelogEntry last) {
    Long captured = change.source().capturedTsMs();
    return change.position().promise() != Promise.UNIQUE
        && last.ownPosition().rank().startsWith(change.position().major())
        && !(Objects.equals(captured, copy.source().capturedTsMs())
            && !Objects.equals(captured, last.source().capturedTsMs()));
  }

  /**
   * Whether a table with no history must have had this change: it was captured before the last one,
   * and neither its before-image nor a clock's counter says that it is newer.
   */
  static boolean isForgottenCopy(Change change, ChangelogEntry last, TableRules rules) {
    return !rules.keepsHistory()
        && last.source().wasCapturedAfter(change.source())
        && !RowImages.agrees(change.trueBefore(), last.row(), rules)
        && !change.position().countsOnFrom(last.ownPosition().rank());
  }

  /**
   * Whether a new change comes after all entries, although it ranks below some.
   *
   * @param next the index of the first entry that does not rank below it
   */
  static boolean comesLast(
      Change change, int stream, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    if (!isUndecided(change, stream, last, rules)) {
      return isComparable(stream, last, rules) && committedLater(change, entries, next, rules);
    }
    if (fillsGap(change, entries.get(next), last, rules)) {
      return false;
    }
    if (rules.remembers(entries)
        && RowImages.agrees(change.before(), last.row(), rules)
        && !leadsUpTo(change, entries.get(next), rules)) {
      return true;
    }
    return followsAll(change, entries, rules);
  }

  /** Whether the images show that the change belongs just before that entry, and not at the end. */
  static boolean fillsGap(
      Change change, ChangelogEntry next, ChangelogEntry last, TableRules rules) {
    return leadsUpTo(change, next, rules) && breaksChain(last, change, rules);
  }

  /**
   * An lsn that comes without the last commit ranks two changes too low: an insert that waited for
   * the delete which freed its key, and a change that was still open when a snapshot read its row.
   */
  private static boolean committedLater(
      Change change, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    if (change.position().isInCommitOrder()
        || change.op() == Op.READ
        || !PositionResolver.follows(change, last, rules)
        || entries.get(next).has(Flag.PRUNED)) {
      return false;
    }
    // What came behind such a change in its transaction, or in a resend, must follow it.
    Position trailing = last.derivation().rank();
    if (trailing != null && change.rank().isAfter(trailing)) {
      return true;
    }
    if (change.op() != Op.CREATE || !last.isDelete()) {
      return last.op() == Op.READ && change.source().isLaterThan(last.source());
    }
    if (change.source().tsMs() != null && last.source().tsMs() != null) {
      return change.source().isLaterThan(last.source());
    }
    return rules.keepsHistory() && next > 0 && !entries.get(next - 1).isDelete();
  }

  private static boolean followsAll(Change change, List<ChangelogEntry> entries, TableRules rules) {
    return entries.stream().allMatch(entry -> PositionResolver.follows(change, entry, rules));
  }

  private static boolean isComparable(int stream, ChangelogEntry last, TableRules rules) {
    return last.position().epoch() == rules.epoch()
        && rules.sameLog(stream, last.stream())
        && !last.has(Flag.SWEPT);
  }

  /** Whether the change cannot have started from the row that the entry left. */
  private static boolean breaksChain(ChangelogEntry entry, Change change, TableRules rules) {
    if (entry.isDelete()) {
      return change.op() == Op.DELETE || change.before() != null;
    }
    return change.op() == Op.CREATE
        || RowImages.contradicts(change.trueBefore(), entry.row(), rules);
  }

  /** Whether the entry is known to start from the row that the change leaves. */
  private static boolean leadsUpTo(Change change, ChangelogEntry entry, TableRules rules) {
    return entry.op() == Op.CREATE
        ? change.op() == Op.DELETE
        : RowImages.agrees(change.after(), entry.sentBefore(), rules);
  }
}
