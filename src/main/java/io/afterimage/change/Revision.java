package io.afterimage.change;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a batch did to one key.
 *
 * @param entries the part of the key's log that was worked on, as it now stands
 * @param rowChanged whether the state must be written
 * @param current the entry whose after-image is the key's row; null if it has none
 */
public record Revision(
    Row key,
    List<Entry> entries,
    List<Entry> added,
    List<Entry> rewritten,
    List<Entry> removed,
    boolean rowChanged,
    @Nullable Entry current) {

  /** This revision, with another word on the state. */
  public Revision withRow(boolean changed, @Nullable Entry entry) {
    return new Revision(key, entries, added, rewritten, removed, changed, entry);
  }

  public boolean logChanged() {
    return !added.isEmpty() || !rewritten.isEmpty() || !removed.isEmpty();
  }
}
