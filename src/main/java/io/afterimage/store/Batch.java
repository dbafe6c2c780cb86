package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.TransactionEnd;
import io.afterimage.store.table.TableStats;
import io.afterimage.store.task.Checkpoints;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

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

  /** Each table's row schemas, in order of arrival. A truncate says nothing of columns. */
  Map<String, List<RowSchema>> schemasByTable() {
    Map<String, List<RowSchema>> schemas = new TreeMap<>();
    Map<String, Set<RowSchema>> seen = new HashMap<>();
    for (Change change : changes) {
      Set<RowSchema> known =
          seen.computeIfAbsent(
              change.table(),
              table -> {
                schemas.put(table, new ArrayList<>());
                return Collections.newSetFromMap(new IdentityHashMap<>());
              });
      if (change.op() != Op.TRUNCATE && known.add(change.schema())) {
        Objects.requireNonNull(schemas.get(change.table())).add(change.schema());
      }
    }
    return schemas;
  }

  BatchResult result(Map<String, TableStats> tables, Checkpoints.OffsetAdvance offsets) {
    return new BatchResult(
        new HashMap<>(tables), size - changes.size() - transactionEnds.size(), null, offsets);
  }
}
