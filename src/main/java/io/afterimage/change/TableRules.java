package io.afterimage.change;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What holds for all keys of a table.
 *
 * @param origins each at the place of its number
 * @param keepsHistory false where only what ordering needs is kept for each key
 * @param deletes whether a delete removes its row from the state
 */
public record TableRules(
    List<Column> columns,
    List<Integer> keyColumns,
    Comparison comparison,
    List<Origin> origins,
    Cuts cuts,
    int epoch,
    boolean keepsHistory,
    boolean deletes) {

  /** The lowest cut that ends the entry's row, if any does. */
  public @Nullable Cut cutEnding(Entry entry) {
    if (!cuts.isEmpty()) {
      for (Cut cut : cuts.above(entry.origin(), entry.position().inFirstGeneration())) {
        if (cut.ends(entry)) {
          return cut;
        }
      }
    }
    return null;
  }

  /** The cut that ends an entry's row before the key's next entry, or with none, for good. */
  public @Nullable Cut cutBetween(Entry entry, @Nullable Entry next) {
    Cut cut = cutEnding(entry);
    return cut == null || (next != null && !cut.precedes(next)) ? null : cut;
  }

  /** Whether these entries are all that their key had from the first of them on. */
  boolean remembers(List<Entry> entries) {
    return keepsHistory && entries.stream().noneMatch(entry -> entry.has(Derivation.Flag.PRUNED));
  }

  /** Whether the positions of two origins can be compared. */
  boolean sameLog(int one, int other) {
    return one == other || origins.get(one).log().equals(origins.get(other).log());
  }

  /**
   * The entry whose after-image is the key's row in the state, or null if the key has no row.
   *
   * @param entries the key's log, or its end, in order of position
   */
  public @Nullable Entry reduce(List<Entry> entries) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      Entry entry = entries.get(i);
      if (!entry.isDelete()) {
        return cutEnding(entry) == null ? entry : null;
      }
      if (!entry.has(Derivation.Flag.NOT_APPLIED)) {
        return null;
      }
    }
    return null;
  }
}
