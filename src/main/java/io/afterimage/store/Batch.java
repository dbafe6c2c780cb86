package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.change.TransactionEnd;
import io.afterimage.store.table.TableStats;
import io.afterimage.store.task.Checkpoints.OffsetAdvance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The events of one write, sorted by what becomes of them.
 *
 * @param changes what is to be logged, in order of arrival
 * @param transactionEnds empty unless transactions are staged
 * @param strayTombstones tombstones that are not logged, and that did not follow their key's delete
 * @param size how many events there were, including those that change no row
 */
record Batch(
    List<Change> changes,
    List<TransactionEnd> transactionEnds,
    List<Change> strayTombstones,
    int size) {
  static Batch of(List<? extends Event> events, boolean atomic) {
    List<Change> changes = new ArrayList<>(events.size());
    List<TransactionEnd> ends = new ArrayList<>();
    for (Event event : events) {
      if (event instanceof Change change) {
        changes.add(change);
      } else if (event instanceof TransactionEnd end && atomic) {
        ends.add(end);
      }
    }
    return new Batch(changes, ends, List.of(), events.size());
  }

  boolean isEmpty() {
    return changes.isEmpty() && transactionEnds.isEmpty();
  }

  BatchResult result(Map<String, TableStats> tables, OffsetAdvance offsets) {
    return new BatchResult(
        new HashMap<>(tables), size - changes.size() - transactionEnds.size(), null, offsets);
  }
}
