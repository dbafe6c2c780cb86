package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.store.changelog.ReadBudget;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes through some keys in chunks whose histories fit the read budget, and keeps only one chunk's
 * in memory. The usual batch is one chunk.
 */
final class KeyChunks {
  private final List<KeyBatch> keys;
  private final HistoryLoader loader;
  private final HistoryLoader.Purpose purpose;
  private final ReadBudget budget;
  private List<KeyBatch> chunk = List.of();

  /** Whether {@link #chunk} is loaded but has not been handed out. */
  private boolean peeked;

  /** The keys below this index have been in a chunk. */
  private int end;

  /** The last entries of the keys below this index have been read. */
  private int read;

  KeyChunks(
      List<KeyBatch> keys, HistoryLoader loader, HistoryLoader.Purpose purpose, ReadBudget budget) {
    this.keys = keys;
    this.loader = loader;
    this.purpose = purpose;
    this.budget = budget;
  }

  /** Whether all keys make one chunk. If not, none stays loaded, and this is of no more use. */
  boolean fitInOne() throws SQLException {
    peeked = next();
    if (chunk.size() < keys.size()) {
      keys.forEach(KeyBatch::unload);
    }
    return chunk.size() == keys.size();
  }

  /** Loads the next chunk, and says whether there is one. */
  boolean next() throws SQLException {
    if (peeked) {
      peeked = false;
      return true;
    }
    chunk.forEach(KeyBatch::unload);
    int start = end;
    long bytes = 0;
    for (boolean full = false; !full && end < keys.size(); end++) {
      if (end == read) {
        read += Math.min(keys.size() - read, budget.rowsPerRead());
        loader.loadEnds(keys.subList(end, read), purpose);
      }
      KeyBatch key = keys.get(end);
      loader.loadFurther(key);
      bytes += weigh(key);
      full = key.isLong || bytes > budget.bytes();
    }
    chunk = keys.subList(start, end);
    return !chunk.isEmpty();
  }

  /** The chunk's keys whose histories are in memory. */
  List<KeyBatch> loaded() {
    return tooLong() == null ? chunk : chunk.subList(0, chunk.size() - 1);
  }

  /** The chunk's key whose history is too long for memory, if any. Such a key ends its chunk. */
  @Nullable KeyBatch tooLong() {
    KeyBatch last = chunk.get(chunk.size() - 1);
    return last.isLong ? last : null;
  }

  /** What was read for the key, and the old row that a key update will read. */
  private long weigh(KeyBatch key) {
    HistoryWindow history = key.history;
    long weight = budget.note(history.adopted());
    weight += history.settled() == null ? 0 : budget.note(history.settled());
    boolean movesRow = false;
    for (ChangelogEntry entry : history.open()) {
      weight += budget.note(entry) + (key.reach == null ? 0 : ChangelogEntry.OWN_WEIGHT);
      movesRow |= entry.has(Derivation.Flag.KEY_CHANGE);
    }
    for (Change change : key.changes) {
      movesRow |= RowImages.isHalfOfKeyChange(change);
    }
    return weight + (movesRow ? budget.heaviest() : 0);
  }
}
