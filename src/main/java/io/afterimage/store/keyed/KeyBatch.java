package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.reduce.KeyHistory;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A key, its changes in order of arrival, and the history that they meet. */
final class KeyBatch {
  final Row key;
  final List<Change> changes = new ArrayList<>(2);
  HistoryWindow history = HistoryWindow.EMPTY;

  /** Where the entries start that may have to be worked out again; null if none may. */
  @Nullable Position reach;

  /** Whether those entries are too many to hold, and so are not in {@link #history}. */
  boolean isLong;

  KeyBatch(Row key) {
    this.key = key;
  }

  static List<KeyBatch> byKey(List<Change> changes) {
    Map<Row, KeyBatch> keys = new LinkedHashMap<>(2 * changes.size());
    for (Change change : changes) {
      keys.computeIfAbsent(change.key(), KeyBatch::new).changes.add(change);
    }
    return List.copyOf(keys.values());
  }

  /** The loaded entries, ready to accept changes. */
  KeyHistory open(TableContext table) {
    return new KeyHistory(key, history, table.rules());
  }

  /** Whether the last change to arrive is no delete. */
  boolean leavesRow() {
    return changes.isEmpty() || changes.get(changes.size() - 1).after() != null;
  }

  void unload() {
    history = HistoryWindow.EMPTY;
    reach = null;
    isLong = false;
  }

  static List<Row> keys(List<KeyBatch> batches) {
    List<Row> keys = new ArrayList<>(batches.size());
    for (KeyBatch batch : batches) {
      keys.add(batch.key);
    }
    return keys;
  }
}
