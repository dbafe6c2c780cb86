package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks from a long history the few entries that decide where some changes go, so that {@link
 * Sequencer} places them as it would in the whole. A rule of placement that looks at further
 * entries needs its counterpart here.
 */
public final class HistoryExcerpt {
  /** The last entry, and those that come to be last when tombstones are set aside. */
  private static final int TAIL = 4;

  private final NavigableSet<Position> ranks = new TreeSet<>();
  private final Set<String> identities = new HashSet<>();
  private final Set<Position> clocks = new HashSet<>();
  private final Set<SourceMetadata> reads = new HashSet<>();
  private final Set<String> transactions = new HashSet<>();
  private final NavigableSet<Long> tombstoneTimes = new TreeSet<>();
  private final boolean hasTombstone;
  private final boolean hasInsert;
  private final boolean hasKeyChange;
  private final boolean mayOvertakeReads;

  private final Set<Position> picked = new TreeSet<>();

  /** The latest entries, each behind any that it cannot be understood without. */
  private final Deque<List<ChangelogEntry>> tail = new ArrayDeque<>();

  /** Of the entries passed over since the last pick, the latest by time and on each partition. */
  private final Map<Object, List<ChangelogEntry>> extremes = new HashMap<>();

  private @Nullable ChangelogEntry previous;
  private @Nullable Position read;
  private boolean inTie;
  private boolean inOverlap;

  /** Starts behind the settled entry, if there is one. */
  public HistoryExcerpt(List<Change> changes, @Nullable ChangelogEntry settled) {
    previous = settled;
    changes.forEach(this::lookFor);
    hasTombstone = changes.stream().anyMatch(change -> change.op() == Op.TOMBSTONE);
    hasInsert = changes.stream().anyMatch(change -> change.op() == Op.CREATE);
    hasKeyChange = changes.stream().anyMatch(RowImages::isHalfOfKeyChange);
    mayOvertakeReads = changes.stream().anyMatch(change -> change.position().lastCommit() != null);
  }

  private void lookFor(Change change) {
    SourceMetadata source = change.source();
    if (change.op() == Op.TOMBSTONE) {
      tombstoneTimes.add(source.millis());
      return;
    }
    ranks.add(change.rank());
    if (change.position().promise() == Promise.CLOCK) {
      clocks.add(change.position().major());
    } else {
      identities.add(change.identity().text());
    }
    if (change.op() == Op.READ
        && change.stream().ordersByOffset()
        && source.capturedTsMs() != null) {
      reads.add(source);
    }
    if (change.before() != null && source.txid() != null) {
      transactions.add(source.txid());
    }
  }

  /** Takes the key's next entry, which needs no images. */
  public void offer(ChangelogEntry entry) {
    if (!Sequencer.takes(entry)) {
      return;
    }
    List<ChangelogEntry> before = tail.isEmpty() ? List.of() : tail.getLast();
    List<ChangelogEntry> own =
        entry.op() == Op.CREATE && isInTransactionOfChange(entry)
            ? Stream.concat(before.stream(), Stream.of(entry)).toList()
            : List.of(entry);
    boolean gap = mayLandBefore(entry);
    boolean overlaps = isInTransactionOfChange(entry) && mayOverlap(entry, gap);
    boolean wanted =
        gap
            || overlaps
            || inTie
            || inOverlap
            || tail.isEmpty()
            || entry.has(Flag.PRUNED)
            || mayBeCopy(entry);
    if (wanted) {
      pickExtremes();
      pick(before);
      pick(own);
    } else {
      noteExtreme(
          "time", own, each -> Objects.requireNonNullElse(each.source().tsMs(), Long.MAX_VALUE));
      noteExtreme(
          Objects.requireNonNullElse(entry.derivation().partition(), -1),
          own,
          each -> Objects.requireNonNullElse(each.offset(), -1L));
    }
    read = entry.op() == Op.READ ? entry.position() : read;
    inTie = (gap || inTie) && mayBePassed(entry);
    inOverlap = (overlaps || inOverlap) && !entry.isDelete() && isInTransactionOfChange(entry);
    previous = entry;
    tail.addLast(own);
    if (tail.size() > TAIL) {
      tail.removeFirst();
    }
  }

  /** Of the entries that are needed, in order. */
  public List<Position> positions() {
    pickExtremes();
    tail.forEach(this::pick);
    return new ArrayList<>(picked);
  }

  /** Whether a change may belong between the previous entry and this one, or at either. */
  private boolean mayLandBefore(ChangelogEntry entry) {
    Position position = entry.position();
    if (previous == null) {
      return hasTombstone || ranks.floor(position.rank()) != null;
    }
    if (!previous.position().prefix(2).equals(position.prefix(2))) {
      return true;
    }
    Position rank = ranks.ceiling(previous.position().rank());
    return (rank != null && !rank.isAfter(position.rank()))
        || (hasTombstone && mayTakeTombstone(previous, entry));
  }

  private boolean mayTakeTombstone(ChangelogEntry one, ChangelogEntry next) {
    Long time =
        tombstoneTimes.ceiling(Objects.requireNonNullElse(one.source().tsMs(), Long.MIN_VALUE));
    return !Objects.equals(one.derivation().partition(), next.derivation().partition())
        || (time != null && next.source().tsMs() != null && time < next.source().tsMs());
  }

  /** Whether a change that ranks just below this entry may go behind it, or push it on. */
  private boolean mayBePassed(ChangelogEntry entry) {
    return entry.has(Flag.TRAILING)
        || (mayOvertakeReads && read != null && entry.position().startsWith(read));
  }

  private boolean mayBeCopy(ChangelogEntry entry) {
    Position own = entry.ownPosition();
    String text = own.text();
    for (int dot = text.indexOf('.'); dot >= 0; dot = text.indexOf('.', dot + 1)) {
      if (identities.contains(text.substring(dot + 1))) {
        return true;
      }
    }
    for (Position start = own.rank(); !clocks.isEmpty(); start = start.withoutLast()) {
      if (clocks.contains(start)) {
        return true;
      } else if (start.text().indexOf('.') < 0) {
        break;
      }
    }
    return entry.op() == Op.READ && reads.contains(entry.source());
  }

  /** Whether the key may have two rows from here on, so that a change moves all that follows. */
  private boolean mayOverlap(ChangelogEntry entry, boolean gap) {
    boolean taken = hasKeyChange || (previous != null && !previous.isDelete());
    return entry.op() == Op.CREATE
        ? taken || gap || entry.has(Flag.OVERLAPS) || entry.has(Flag.KEY_CHANGE)
        : taken && gap && hasInsert;
  }

  private boolean isInTransactionOfChange(ChangelogEntry entry) {
    return transactions.contains(entry.source().txid());
  }

  private void noteExtreme(
      Object scale, List<ChangelogEntry> entries, ToLongFunction<ChangelogEntry> measure) {
    ToLongFunction<List<ChangelogEntry>> ofLast =
        some -> measure.applyAsLong(some.get(some.size() - 1));
    extremes.merge(
        scale,
        entries,
        (old, next) -> ofLast.applyAsLong(old) > ofLast.applyAsLong(next) ? old : next);
  }

  private void pickExtremes() {
    extremes.values().forEach(this::pick);
    extremes.clear();
  }

  private void pick(List<ChangelogEntry> entries) {
    entries.forEach(entry -> picked.add(entry.position()));
  }
}
