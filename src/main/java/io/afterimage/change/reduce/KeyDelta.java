package io.afterimage.change.reduce;

import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.types.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a batch did to one key.
 *
 * @param entries the part of the key's log that was worked on, as it now stands
 * @param rowChanged whether the state must be written
 * @param current the entry whose after-image is the key's row; null if it has none
 */
public record KeyDelta(
    Row key,
    List<ChangelogEntry> entries,
    List<ChangelogEntry> added,
    List<ChangelogEntry> rewritten,
    List<ChangelogEntry> removed,
    boolean rowChanged,
    @Nullable ChangelogEntry current) {

  /** This revision, with another word on the state. */
  public KeyDelta withRow(boolean changed, @Nullable ChangelogEntry entry) {
    return new KeyDelta(key, entries, added, rewritten, removed, changed, entry);
  }

  public boolean logChanged() {
    return !added.isEmpty() || !rewritten.isEmpty() || !removed.isEmpty();
  }
}
