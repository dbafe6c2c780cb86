package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.store.changelog.ReadBudget;
import java.sql.SQLException;
import java.util.List;

/**
 * Goes through some keys in slices whose histories fit the budget. The usual batch is one slice.
 */
final class KeyChunker {
  private final List<KeyBatch> batches;
  private final ReadBudget budget;
  private final SqlConsumer<List<KeyBatch>> readEnds;
  private final SqlConsumer<KeyBatch> readFurther;
  private int end;
  private int read;

  KeyChunker(
      List<KeyBatch> batches,
      ReadBudget budget,
      SqlConsumer<List<KeyBatch>> readEnds,
      SqlConsumer<KeyBatch> readFurther) {
    this.batches = batches;
    this.budget = budget;
    this.readEnds = readEnds;
    this.readFurther = readFurther;
  }

  /** Loads all keys if they make one slice, and otherwise none. */
  boolean loadAtOnce() throws SQLException {
    boolean fits = next().size() == batches.size();
    if (!fits) {
      batches.forEach(KeyBatch::unload);
    }
    return fits;
  }

  /** Only the last key of a slice can have a {@linkplain KeyBatch#isLong long} history. */
  void forEach(SqlConsumer<List<KeyBatch>> to) throws SQLException {
    for (List<KeyBatch> slice = next(); !slice.isEmpty(); slice = next()) {
      to.accept(slice);
      slice.forEach(KeyBatch::unload);
    }
  }

  private List<KeyBatch> next() throws SQLException {
    int start = end;
    long held = 0;
    for (boolean full = false; !full && end < batches.size(); end++) {
      if (end == read) {
        read += Math.min(batches.size() - read, budget.rowsPerRead());
        readEnds.accept(batches.subList(end, read));
      }
      KeyBatch batch = batches.get(end);
      readFurther.accept(batch);
      held += weigh(batch);
      full = batch.isLong || held > budget.bytes();
    }
    return batches.subList(start, end);
  }

  /** What was read for the key, and the old row that a key change will have read. */
  private long weigh(KeyBatch batch) {
    HistoryWindow history = batch.history;
    long weight = budget.note(history.adopted());
    weight += history.settled() == null ? 0 : budget.note(history.settled());
    boolean movesRow = false;
    for (ChangelogEntry entry : history.open()) {
      weight += budget.note(entry) + (batch.reach == null ? 0 : ChangelogEntry.OWN_WEIGHT);
      movesRow |= entry.has(Derivation.Flag.KEY_CHANGE);
    }
    for (Change change : batch.changes) {
      movesRow |= RowImages.isHalfOfKeyChange(change);
    }
    return weight + (movesRow ? budget.heaviest() : 0);
  }
}
