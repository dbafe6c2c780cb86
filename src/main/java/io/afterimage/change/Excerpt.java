package io.afterimage.change;

import io.afterimage.change.Derivation.Flag;
import io.afterimage.change.SourcePosition.Promise;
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
public final class Excerpt {
  /** The last entry, and those that come to be last when tombstones are set aside. */
  private static final int TAIL = 4;

  private final NavigableSet<Position> ranks = new TreeSet<>();
  private final Set<String> identities = new HashSet<>();
  private final Set<Position> clocks = new HashSet<>();
  private final Set<Stamp> reads = new HashSet<>();
  private final Set<String> transactions = new HashSet<>();
  private final NavigableSet<Long> tombstoneTimes = new TreeSet<>();
  private final boolean hasTombstone;
  private final boolean hasInsert;
  private final boolean hasKeyChange;
  private final boolean mayOvertakeReads;

  private final Set<Position> picked = new TreeSet<>();

  /** The latest entries, each behind any that it cannot be understood without. */
  private final Deque<List<Entry>> tail = new ArrayDeque<>();

  /** Of the entries passed over since the last pick, the latest by time and on each partition. */
  private final Map<Object, List<Entry>> extremes = new HashMap<>();

  private @Nullable Entry previous;
  private @Nullable Position read;
  private boolean inTie;
  private boolean inOverlap;

  /** Starts behind the settled entry, if there is one. */
  public Excerpt(List<Change> changes, @Nullable Entry settled) {
    previous = settled;
    changes.forEach(this::lookFor);
    hasTombstone = changes.stream().anyMatch(change -> change.op() == Op.TOMBSTONE);
    hasInsert = changes.stream().anyMatch(change -> change.op() == Op.CREATE);
    hasKeyChange = changes.stream().anyMatch(Images::isHalfOfKeyChange);
    mayOvertakeReads = changes.stream().anyMatch(change -> change.position().lastCommit() != null);
  }

  private void lookFor(Change change) {
    Stamp stamp = change.stamp();
    if (change.op() == Op.TOMBSTONE) {
      tombstoneTimes.add(stamp.millis());
      return;
    }
    ranks.add(change.rank());
    if (change.position().promise() == Promise.CLOCK) {
      clocks.add(change.position().major());
    } else {
      identities.add(change.identity().text());
    }
    if (change.op() == Op.READ
        && change.origin().ordersByOffset()
        && stamp.capturedTsMs() != null) {
      reads.add(stamp);
    }
    if (change.before() != null && stamp.txid() != null) {
      transactions.add(stamp.txid());
    }
  }

  /** Takes the key's next entry, which needs no images. */
  public void offer(Entry entry) {
    if (!Sequencer.takes(entry)) {
      return;
    }
    List<Entry> before = tail.isEmpty() ? List.of() : tail.getLast();
    List<Entry> own =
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
          "time", own, each -> Objects.requireNonNullElse(each.stamp().tsMs(), Long.MAX_VALUE));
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
  private boolean mayLandBefore(Entry entry) {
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

  private boolean mayTakeTombstone(Entry one, Entry next) {
    Long time =
        tombstoneTimes.ceiling(Objects.requireNonNullElse(one.stamp().tsMs(), Long.MIN_VALUE));
    return !Objects.equals(one.derivation().partition(), next.derivation().partition())
        || (time != null && next.stamp().tsMs() != null && time < next.stamp().tsMs());
  }

  /** Whether a change that ranks just below this entry may go behind it, or push it on. */
  private boolean mayBePassed(Entry entry) {
    return entry.has(Flag.TRAILING)
        || (mayOvertakeReads && read != null && entry.position().startsWith(read));
  }

  private boolean mayBeCopy(Entry entry) {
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
    return entry.op() == Op.READ && reads.contains(entry.stamp());
  }

  /** Whether the key may have two rows from here on, so that a change moves all that follows. */
  private boolean mayOverlap(Entry entry, boolean gap) {
    boolean taken = hasKeyChange || (previous != null && !previous.isDelete());
    return entry.op() == Op.CREATE
        ? taken || gap || entry.has(Flag.OVERLAPS) || entry.has(Flag.KEY_CHANGE)
        : taken && gap && hasInsert;
  }

  private boolean isInTransactionOfChange(Entry entry) {
    return transactions.contains(entry.stamp().txid());
  }

  private void noteExtreme(Object scale, List<Entry> entries, ToLongFunction<Entry> measure) {
    ToLongFunction<List<Entry>> ofLast = some -> measure.applyAsLong(some.get(some.size() - 1));
    extremes.merge(
        scale,
        entries,
        (old, next) -> ofLast.applyAsLong(old) > ofLast.applyAsLong(next) ? old : next);
  }

  private void pickExtremes() {
    extremes.values().forEach(this::pick);
    extremes.clear();
  }

  private void pick(List<Entry> entries) {
    entries.forEach(entry -> picked.add(entry.position()));
  }
}
