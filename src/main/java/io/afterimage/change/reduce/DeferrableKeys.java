package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.TableRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Under a deferrable constraint a key can hold two rows until the commit. With the rows (1, a) and
 * (2, b), {@code SET id = id + 1} creates (2, a) before it deletes (2, b). In that order key 2
 * would end with no row. The delete's before-image shows that it means the older row, so its entry
 * goes before the create's.
 */
final class DeferrableKeys {
  private DeferrableKeys() {}

  /**
   * Whether the entry's row shares its key with an older one.
   *
   * @param livePrevious the entry before it, if that left a row which has not ended
   */
  static boolean overlaps(ChangelogEntry entry, @Nullable ChangelogEntry livePrevious) {
    if (livePrevious == null || entry.source().txid() == null) {
      return false;
    }
    return entry.op() == Op.CREATE
        || (entry.op() == Op.UPDATE
            && livePrevious.has(Flag.OVERLAPS)
            && entry.source().sameTransaction(livePrevious.source()));
  }

  /** Whether the change may be of another row than the one that the key's last entry left. */
  static boolean mayBeOfOlderRow(Change change, ChangelogEntry last) {
    return change.before() != null
        && change.source().sameTransaction(last.source())
        && (last.has(Flag.OVERLAPS) || arePassingThrough(change, last));
  }

  /**
   * The index for a change that came after all entries. If it is of the older of two rows, that is
   * before the newer row's insert. Otherwise it is the end.
   *
   * @param adopted stands for the row before the first entry
   */
  static int indexOf(
      Change change,
      List<ChangelogEntry> entries,
      @Nullable ChangelogEntry adopted,
      TableRules rules) {
    int index = entries.size();
    for (int i = index - 1; i >= 0 && change.before() != null; i--) {
      ChangelogEntry entry = entries.get(i);
      if (entry.isDelete() || !change.source().sameTransaction(entry.source())) {
        break;
      }
      if (entry.op() == Op.CREATE
          && isOfOlderRow(
              change,
              i == 0 ? adopted : entries.get(i - 1),
              entry,
              entries.get(entries.size() - 1),
              rules)) {
        index = i;
      }
    }
    return index;
  }

  private static boolean isOfOlderRow(
      Change change,
      @Nullable ChangelogEntry older,
      ChangelogEntry insert,
      ChangelogEntry last,
      TableRules rules) {
    if (older != null && (older.isDelete() || rules.truncatePointBetween(older, insert) != null)) {
      return false;
    }
    if (older != null && older.after() != null) {
      return RowImages.agrees(change.before(), older.row(), rules)
          && (RowImages.contradicts(change.before(), last.row(), rules)
              || (change.op() == Op.DELETE && mayHaveMovedIn(insert, change, rules)));
    }
    // The older row was never seen, or is forgotten.
    return (insert.has(Flag.OVERLAPS) || arePassingThrough(change, insert))
        && RowImages.contradicts(change.trueBefore(), last.row(), rules);
  }

  /**
   * Where both rows are equal, the delete may just as well mean the newer one, while the older went
   * in a truncate that is still to arrive. Debezium's headers tell a key change from a plain
   * insert, if the records have kept them.
   */
  private static boolean mayHaveMovedIn(ChangelogEntry insert, Change delete, TableRules rules) {
    return !insert.has(Flag.MAY_BE_RESENT)
        && (insert.has(Flag.KEY_CHANGE)
            || (delete.coordinates().run() == null && rules.truncatePoints().isEmpty()));
  }

  /** One row has moved to this key, and one is leaving it. */
  private static boolean arePassingThrough(Change change, ChangelogEntry entry) {
    return entry.op() == Op.CREATE
        && entry.has(Flag.KEY_CHANGE)
        && change.hints().contains(Hint.KEY_CHANGE);
  }
}
