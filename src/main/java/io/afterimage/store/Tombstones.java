package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Origin;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides what a record with no value means. Behind a delete it is only a note for Kafka's
 * compaction, but among bare rows it is the delete. The table's other records tell which.
 */
final class Tombstones {
  private final Session session;
  private final Map<String, Origin> latestOrigins = new HashMap<>();

  Tombstones(Session session) {
    this.session = session;
  }

  /**
   * A batch with its tombstones sorted out.
   *
   * @param changes what is to be logged
   * @param orphans tombstones for tables that we have had no other record of
   */
  record Sorted(List<Change> changes, List<Change> orphans, long passedOver) {}

  /** Call it outside a transaction. */
  Sorted sort(List<Change> batch) throws SQLException {
    Map<String, Origin> firstOrigins = new HashMap<>();
    for (Change change : batch) {
      if (change.op() != Op.TOMBSTONE) {
        firstOrigins.putIfAbsent(change.table(), change.origin());
      }
    }
    List<Change> changes = new ArrayList<>(batch.size());
    List<Change> orphans = new ArrayList<>();
    Set<String> asked = new HashSet<>();
    for (Change change : batch) {
      String table = change.table();
      if (change.op() != Op.TOMBSTONE) {
        latestOrigins.put(table, change.origin());
        changes.add(change);
        continue;
      }
      if (!latestOrigins.containsKey(table) && asked.add(table)) {
        Ledger.read(session, table).origins().forEach(origin -> latestOrigins.put(table, origin));
        session.rollback();
      }
      Origin origin = latestOrigins.getOrDefault(table, firstOrigins.get(table));
      if (origin == null) {
        orphans.add(change);
      } else if (origin.deletesByTombstone()) {
        changes.add(origin.ordersByOffset() ? change.withOp(Op.DELETE) : change);
      }
    }
    return new Sorted(changes, orphans, batch.size() - changes.size());
  }
}
