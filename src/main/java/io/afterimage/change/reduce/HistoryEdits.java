package io.afterimage.change.reduce;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What some changes did to a {@link HistoryExcerpt}, to be done to the whole history a stretch at a
 * time.
 */
public final class HistoryEdits {
  public static final HistoryEdits NONE = new HistoryEdits(List.of(), List.of());

  /** What now stands at each position that was touched: an entry, or none. */
  private final NavigableMap<Position, List<ChangelogEntry>> edited = new TreeMap<>();

  HistoryEdits(List<ChangelogEntry> before, List<ChangelogEntry> after) {
    Map<Position, ChangelogEntry> old = new HashMap<>();
    before.forEach(entry -> old.put(entry.position(), entry));
    for (ChangelogEntry entry : after) {
      if (!entry.equals(old.remove(entry.position()))) {
        edited.put(entry.position(), List.of(entry));
      }
    }
    old.keySet().forEach(position -> edited.put(position, List.of()));
  }

  public boolean isEmpty() {
    return edited.isEmpty();
  }

  public Position first() {
    return edited.firstKey();
  }

  public boolean endBy(Position position) {
    return edited.higherKey(position) == null;
  }

  /**
   * Edits the entries of one stretch.
   *
   * @param settled the position just below the stretch
   * @param end its last position; null where it ends the log
   */
  void apply(List<ChangelogEntry> entries, Position settled, @Nullable Position end) {
    Map<Position, List<ChangelogEntry>> own =
        end == null ? edited.tailMap(settled, false) : edited.subMap(settled, false, end, true);
    entries.removeIf(entry -> own.containsKey(entry.position()));
    own.values().forEach(entries::addAll);
    entries.sort(Comparator.comparing(ChangelogEntry::position));
  }
}
