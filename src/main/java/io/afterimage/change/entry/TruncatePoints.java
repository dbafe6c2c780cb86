package io.afterimage.change.entry;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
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
public final class TruncatePoints extends AbstractCollection<TruncatePoint> {
  private final NavigableMap<Position, List<TruncatePoint>> byPosition = new TreeMap<>();

  /** By origin, those that end rows. */
  private final Map<Integer, NavigableMap<Position, TruncatePoint>> ending = new HashMap<>();

  /** The copies of a truncate share the end of their position, so this is keyed backwards. */
  private final NavigableMap<String, TruncatePoint> byEnd = new TreeMap<>();

  /** Adds a cut, unless one stands in its place. */
  @Override
  public boolean add(TruncatePoint point) {
    if (byEnd.putIfAbsent(backwards(point.stream(), point.position()), point) != null) {
      return false;
    }
    byPosition.computeIfAbsent(point.position(), position -> new ArrayList<>(1)).add(point);
    if (point.reason() != TruncatePoint.Reason.IGNORED) {
      endingOf(point.stream()).put(point.position(), point);
    }
    return true;
  }

  /** Removes the cut that stands there, and gives it. */
  public @Nullable TruncatePoint removeAt(int stream, Position position) {
    TruncatePoint point = byEnd.remove(backwards(stream, position));
    if (point != null) {
      byPosition.computeIfPresent(
          position, (same, points) -> points.remove(point) && points.isEmpty() ? null : points);
      endingOf(stream).remove(position);
    }
    return point;
  }

  /** Those that end an origin's rows and stand above a position, in order. */
  public Iterable<TruncatePoint> above(int stream, Position position) {
    return endingOf(stream).tailMap(position, false).values();
  }

  /** Whether a cut at that position or above it ends an origin's rows. */
  public boolean endFrom(int stream, Position position) {
    return endingOf(stream).ceilingKey(position) != null;
  }

  /** The lowest cut of any kind above a position. */
  public @Nullable TruncatePoint next(Position position) {
    Map.Entry<Position, List<TruncatePoint>> next = byPosition.higherEntry(position);
    return next == null ? null : next.getValue().get(0);
  }

  /** Whether that truncate is one of these, sent again. */
  public boolean areRepeatedBy(Change truncate, int stream, int epoch) {
    String end = backwards(stream, truncate.identity());
    return byEnd.subMap(end, end + Character.MAX_VALUE).values().stream()
        .anyMatch(point -> point.repeatedBy(truncate, stream, epoch));
  }

  @Override
  public Iterator<TruncatePoint> iterator() {
    return byPosition.values().stream().flatMap(List::stream).iterator();
  }

  @Override
  public int size() {
    return byEnd.size();
  }

  private NavigableMap<Position, TruncatePoint> endingOf(int stream) {
    return ending.computeIfAbsent(stream, unseen -> new TreeMap<>());
  }

  private static String backwards(int stream, Position position) {
    return stream + " " + new StringBuilder(position.text()).reverse();
  }
}
