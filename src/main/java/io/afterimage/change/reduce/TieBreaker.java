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
 * wherever the position is a clock. The later record in the partition goes last, unless the images
 * show otherwise. In a compressed MySQL transaction, the updates a→b and b→c have one position. If
 * b→c comes first, a→b still goes before it, since it ends in b and cannot start from c.
 *
 * <p>A transaction that goes a→b, b→a, a→b cannot be told from its first two steps and the start of
 * a resend. The third is applied, since a resend always runs to the end and so leaves the right
 * row.
 */
public final class TieBreaker {
  private TieBreaker() {}

  /** Whether the change may have come after the key's last entry, whatever its rank says. */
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

  /**
   * The index at which a new change goes that does not rank above all entries.
   *
   * @param next the index of the first entry that does not rank below it
   */
  static int indexOf(
      Change change,
      int stream,
      Position position,
      List<ChangelogEntry> entries,
      int next,
      TableRules rules) {
    if (comesLast(change, stream, entries, next, rules)) {
      return entries.size();
    }
    // The change passes an entry at its own position, and those that were moved behind that one.
    ChangelogEntry last = entries.get(entries.size() - 1);
    int index = next;
    while (index < entries.size()
        && entries.get(index).position().startsWith(position)
        && (index > next) == entries.get(index).has(Flag.TRAILING)
        && PositionResolver.follows(change, entries.get(index), rules)
        && !fillsGap(change, entries.get(index), last, rules)) {
      index++;
    }
    return index;
  }

  private static boolean comesLast(
      Change change, int stream, List<ChangelogEntry> entries, int next, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    if (!isUndecided(change, stream, last, rules)) {
      return isComparable(stream, last, rules) && committedLater(change, entries, next, rules);
    }
    if (fillsGap(change, entries.get(next), last, rules)) {
      return false;
    }
    boolean continuesLastRow =
        rules.remembers(entries)
            && RowImages.agrees(change.before(), last.row(), rules)
            && !leadsUpTo(change, entries.get(next), rules);
    return continuesLastRow || followsAll(change, entries, rules);
  }

  /**
   * An LSN that comes without the last commit ranks two kinds of change too low: an insert that
   * waited for the delete which freed its key, and a change that was still open when a snapshot
   * read its row. So an insert at LSN 20 follows a delete at LSN 30 if its commit time is later.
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
    Position rankOfMoved = last.derivation().rank();
    if (rankOfMoved != null && change.rank().isAfter(rankOfMoved)) {
      return true;
    }
    if (change.op() != Op.CREATE || !last.isDelete()) {
      return last.op() == Op.READ && change.source().isLaterThan(last.source());
    }
    if (change.source().tsMs() != null && last.source().tsMs() != null) {
      return change.source().isLaterThan(last.source());
    }
    // With no times to go by: at the insert's own rank the key had a row, so it cannot belong
    // there.
    return rules.keepsHistory() && next > 0 && !entries.get(next - 1).isDelete();
  }

  /** Whether a change may have to be applied even if an entry looks just like it. */
  public static boolean mayHappenAgain(
      Change change, int stream, ChangelogEntry last, TableRules rules) {
    return isUndecided(change, stream, last, rules)
        && PositionResolver.follows(change, last, rules);
  }

  /**
   * Whether a change that looks just like an entry must be applied once more, as the third step of
   * a→b, b→a, a→b must. After a→b, b→c it need not be, since it cannot start from c.
   *
   * @param alike the index of that entry
   */
  static boolean happensAgain(
      Change change, int stream, int alike, List<ChangelogEntry> entries, TableRules rules) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    return alike < entries.size() - 1
        && (last.has(Flag.MAY_BE_RESENT) || mayBeAnotherStep(change, entries.get(alike), last))
        && isUndecided(change, stream, last, rules)
        && followsAll(change, entries, rules)
        && !breaksChain(last, change, rules);
  }

  /** A record that was only sent twice keeps the time of its capture, which a later step cannot. */
  private static boolean mayBeAnotherStep(
      Change change, ChangelogEntry alike, ChangelogEntry last) {
    Long captured = change.source().capturedTsMs();
    boolean capturedWithFirst =
        Objects.equals(captured, alike.source().capturedTsMs())
            && !Objects.equals(captured, last.source().capturedTsMs());
    return change.position().promise() != Promise.UNIQUE
        && last.ownPosition().rank().startsWith(change.position().major())
        && !capturedWithFirst;
  }

  /**
   * Whether a table with no history must have had this change already. It was captured before the
   * last one, and neither its before-image nor a clock's counter says that it is newer.
   */
  static boolean isForgottenDuplicate(Change change, ChangelogEntry last, TableRules rules) {
    return !rules.keepsHistory()
        && last.source().wasCapturedAfter(change.source())
        && !RowImages.agrees(change.trueBefore(), last.row(), rules)
        && !change.position().countsOnFrom(last.ownPosition().rank());
  }

  /** Whether the images show that the change belongs just before that entry, and not at the end. */
  private static boolean fillsGap(
      Change change, ChangelogEntry next, ChangelogEntry last, TableRules rules) {
    return leadsUpTo(change, next, rules) && breaksChain(last, change, rules);
  }

  /** Whether the entry is known to start from the row that the change leaves. */
  private static boolean leadsUpTo(Change change, ChangelogEntry entry, TableRules rules) {
    return entry.op() == Op.CREATE
        ? change.op() == Op.DELETE
        : RowImages.agrees(change.after(), entry.sentBefore(), rules);
  }

  /** Whether the change cannot have started from the row that the entry left. */
  private static boolean breaksChain(ChangelogEntry entry, Change change, TableRules rules) {
    if (entry.isDelete()) {
      return change.op() == Op.DELETE || change.before() != null;
    }
    return change.op() == Op.CREATE
        || RowImages.contradicts(change.trueBefore(), entry.row(), rules);
  }

  private static boolean followsAll(Change change, List<ChangelogEntry> entries, TableRules rules) {
    return entries.stream().allMatch(entry -> PositionResolver.follows(change, entry, rules));
  }

  private static boolean isComparable(int stream, ChangelogEntry last, TableRules rules) {
    return last.position().epoch() == rules.epoch()
        && rules.sameLog(stream, last.stream())
        && !last.has(Flag.SWEPT);
  }
}
