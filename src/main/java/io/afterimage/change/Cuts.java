package io.afterimage.change;

import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table's cuts in order of position, indexed so that no question goes through them all. */
public final class Cuts extends AbstractCollection<Cut> {
  private final NavigableMap<Position, List<Cut>> byPosition = new TreeMap<>();

  /** By origin, those that end rows. */
  private final Map<Integer, NavigableMap<Position, Cut>> ending = new HashMap<>();

  /** The copies of a truncate share the end of their position, so this is keyed backwards. */
  private final NavigableMap<String, Cut> byEnd = new TreeMap<>();

  /** Adds a cut, unless one stands in its place. */
  @Override
  public boolean add(Cut cut) {
    if (byEnd.putIfAbsent(backwards(cut.origin(), cut.position()), cut) != null) {
      return false;
    }
    byPosition.computeIfAbsent(cut.position(), position -> new ArrayList<>(1)).add(cut);
    if (cut.reason() != Cut.Reason.IGNORED) {
      endingOf(cut.origin()).put(cut.position(), cut);
    }
    return true;
  }

  /** Removes the cut that stands there, and gives it. */
  public @Nullable Cut removeAt(int origin, Position position) {
    Cut cut = byEnd.remove(backwards(origin, position));
    if (cut != null) {
      byPosition.computeIfPresent(
          position, (same, cuts) -> cuts.remove(cut) && cuts.isEmpty() ? null : cuts);
      endingOf(origin).remove(position);
    }
    return cut;
  }

  /** Those that end an origin's rows and stand above a position, in order. */
  public Iterable<Cut> above(int origin, Position position) {
    return endingOf(origin).tailMap(position, false).values();
  }

  /** Whether a cut at that position or above it ends an origin's rows. */
  public boolean endFrom(int origin, Position position) {
    return endingOf(origin).ceilingKey(position) != null;
  }

  /** The lowest cut of any kind above a position. */
  public @Nullable Cut next(Position position) {
    Map.Entry<Position, List<Cut>> next = byPosition.higherEntry(position);
    return next == null ? null : next.getValue().get(0);
  }

  /** Whether that truncate is one of these, sent again. */
  public boolean areRepeatedBy(Change truncate, int origin, int epoch) {
    String end = backwards(origin, truncate.identity());
    return byEnd.subMap(end, end + Character.MAX_VALUE).values().stream()
        .anyMatch(cut -> cut.repeatedBy(truncate, origin, epoch));
  }

  @Override
  public Iterator<Cut> iterator() {
    return byPosition.values().stream().flatMap(List::stream).iterator();
  }

  @Override
  public int size() {
    return byEnd.size();
  }

  private NavigableMap<Position, Cut> endingOf(int origin) {
    return ending.computeIfAbsent(origin, unseen -> new TreeMap<>());
  }

  private static String backwards(int origin, Position position) {
    return origin + " " + new StringBuilder(position.text()).reverse();
  }
}
