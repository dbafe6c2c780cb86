package io.afterimage.store.keyed;

import io.afterimage.change.Op;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.TableRules;
import io.afterimage.types.Row;

/**
 * Tells when two source tables claim one key. Shards whose keys differ never do, whatever their
 * columns, and a row that moves between them is deleted before it is inserted.
 */
final class ShardConflicts {
  private ShardConflicts() {}

  /** Whether the second of a key's changes hits a row that is another source table's. */
  static boolean meet(ChangelogEntry previous, ChangelogEntry next, TableRules rules) {
    if (previous.stream() == next.stream()
        || previous.isDelete()
        || next.has(Derivation.Flag.PRUNED)
        || rules.truncatePointBetween(previous, next) != null) {
      return false;
    }
    SourceStream one = rules.streams().get(previous.stream());
    SourceStream other = rules.streams().get(next.stream());
    if (one.isNamedByTopic() != other.isNamedByTopic()) {
      // The same table, before and after a transform was added or removed.
      return false;
    }
    boolean namesakes = one.table().equals(other.table());
    if (next.op() != Op.CREATE && next.op() != Op.READ) {
      // A table that was renamed goes on with its rows, and with its columns too.
      return !namesakes && !next.derivation().absent().isEmpty();
    }
    // A partition is no server: one table can have several, and a snapshot that only offsets order.
    boolean twoServers =
        !one.log().equals(other.log()) && !one.ordersByOffset() && !other.ordersByOffset();
    return (twoServers || !namesakes) && !isSameRow(previous, next, rules);
  }

  /** Every shard may have a copy of a row, and a new snapshot of a moved table repeats most. */
  private static boolean isSameRow(ChangelogEntry previous, ChangelogEntry next, TableRules rules) {
    Row left = previous.after();
    Row brought = next.after();
    return left != null
        && brought != null
        && rules.comparison().differences(left, brought).isEmpty();
  }
}
