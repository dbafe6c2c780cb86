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

/** A table's truncate points in order of position, indexed so that no search goes through all. */
public final class TruncatePoints extends AbstractCollection<TruncatePoint> {
  private final NavigableMap<Position, List<TruncatePoint>> byPosition = new TreeMap<>();

  /** Those that end rows, by their stream. */
  private final Map<Integer, NavigableMap<Position, TruncatePoint>> ending = new HashMap<>();

  /** The duplicates of a truncate share the end of their position, so the keys are reversed. */
  private final NavigableMap<String, TruncatePoint> byEnd = new TreeMap<>();

  /** Adds a point, unless its stream has one at that position. */
  @Override
  public boolean add(TruncatePoint point) {
    if (byEnd.putIfAbsent(backwards(point.stream(), point.position()), point) != null) {
      return false;
    }
    byPosition.computeIfAbsent(point.position(), position -> new ArrayList<>(1)).add(point);
    if (point.cause() != TruncatePoint.Cause.IGNORED) {
      endingOf(point.stream()).put(point.position(), point);
    }
    return true;
  }

  /** Removes and returns the stream's point at that position. */
  public @Nullable TruncatePoint removeAt(int stream, Position position) {
    TruncatePoint point = byEnd.remove(backwards(stream, position));
    if (point != null) {
      byPosition.computeIfPresent(
          position, (same, points) -> points.remove(point) && points.isEmpty() ? null : points);
      endingOf(stream).remove(position);
    }
    return point;
  }

  /** The lowest point that ends the entry's row, if any does. */
  @Nullable TruncatePoint firstEnding(ChangelogEntry entry) {
    return firstEnding(entry, /* withSnapshots= */ true);
  }

  /** The same among truncates alone. The end of a row by a snapshot has an entry of its own. */
  public @Nullable TruncatePoint firstTruncateEnding(ChangelogEntry entry) {
    return firstEnding(entry, /* withSnapshots= */ false);
  }

  private @Nullable TruncatePoint firstEnding(ChangelogEntry entry, boolean withSnapshots) {
    if (isEmpty()) {
      return null;
    }
    Position position = entry.position().inFirstGeneration();
    for (TruncatePoint point : endingOf(entry.stream()).tailMap(position, false).values()) {
      if ((withSnapshots || point.cause() == TruncatePoint.Cause.TRUNCATE) && point.ends(entry)) {
        return point;
      }
    }
    return null;
  }

  /** Whether a point at that position or above it ends the stream's rows. */
  public boolean endFrom(int stream, Position position) {
    return endingOf(stream).ceilingKey(position) != null;
  }

  /** The lowest point of any kind above a position. */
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
