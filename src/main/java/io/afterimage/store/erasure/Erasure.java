package io.afterimage.store.erasure;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.reduce.PositionResolver;
import io.afterimage.types.Row;
import io.afterimage.util.StableName;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of the erasure of one key or one column: only which changes it was about.
 *
 * @param revival the key's changes in it still start from the erased row
 */
public record Erasure(List<Span> spans, KeyStatus status, @Nullable Span revival) {
  public static final Erasure NONE = new Erasure(List.of(), KeyStatus.IN_USE, null);

  /** What has become of an erased key. */
  public enum KeyStatus implements StableName {
    /** The source may still have the erased row, so a snapshot's read of the key is of that row. */
    WITHHELD,
    /** The source has deleted the row too, so a later read is of another. */
    DELETED,
    /** It has had a change since. */
    IN_USE
  }

  /**
   * The changes of one source log above a position and up to another.
   *
   * @param tsMs the time of the last of them
   */
  public record Span(String log, Position after, Position upTo, long tsMs) {
    /** All of a change's log, up to that change. */
    public static Span upTo(Change change, int epoch) {
      return new Span(
          change.stream().log(),
          Position.START,
          change.positionIn(epoch).andAllBehind(),
          change.source().millis());
    }

    boolean holds(Change change, int epoch) {
      if (!log.equals(change.stream().log())) {
        return false;
      }
      // A raised epoch outranks everything, also for the old changes that are read again.
      return epoch > upTo.epoch()
          ? change.source().millis() <= tsMs
          : change.positionIn(epoch).isAfter(after)
              && !PositionResolver.floor(change, epoch, 0).isAfter(upTo);
    }

    private boolean reaches(ChangelogEntry entry) {
      Position position = entry.position().inFirstGeneration();
      return position.epoch() > upTo.epoch()
          ? entry.source().millis() <= tsMs
          : !position.isAfter(upTo);
    }

    private Span and(Span other) {
      return new Span(
          log, after, Collections.max(List.of(upTo, other.upTo)), Math.max(tsMs, other.tsMs));
    }

    private Row toRow() {
      return Row.of(log, after.text(), upTo.text(), tsMs);
    }

    private static Span of(Row row) {
      return new Span(
          row.text(0), new Position(row.text(1)), new Position(row.text(2)), row.number(3));
    }
  }

  public boolean covers(Change change, int epoch) {
    return spans.stream().anyMatch(span -> span.holds(change, epoch));
  }

  /** Whether an entry from that log is of a change after all those that were erased. */
  public boolean precedes(ChangelogEntry entry, String log) {
    return entry.position().isAfter(Position.START)
        && spans.stream().noneMatch(span -> span.log().equals(log) && span.reaches(entry));
  }

  /** This erasure, and that of these changes too. */
  public Erasure and(List<Span> more) {
    Map<List<Object>, Span> merged = new LinkedHashMap<>();
    Stream.concat(spans.stream(), more.stream())
        .forEach(span -> merged.merge(List.of(span.log(), span.after()), span, Span::and));
    return new Erasure(List.copyOf(merged.values()), status, revival);
  }

  public Erasure as(KeyStatus now) {
    return new Erasure(spans, now, null);
  }

  Row toRow() {
    return Row.of(
        spans.stream().map(Span::toRow).toList(),
        status.spelling(),
        revival == null ? null : revival.toRow());
  }

  static Erasure of(Row row) {
    return new Erasure(
        row.rows(0).stream().map(Span::of).toList(),
        StableName.parse(KeyStatus.class, row.text(1)),
        row.get(2) instanceof Row revival ? Span.of(revival) : null);
  }
}
