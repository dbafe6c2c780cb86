package io.afterimage.change;

import io.afterimage.change.Derivation.Flag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key's log while a batch works on it: changes are {@linkplain #accept accepted} in order of
 * arrival, and then {@link #settle} works out the images and the row. The result depends on which
 * changes there are, and not on their order or on how often they came.
 */
public final class Timeline {
  private final Row key;
  private final History stored;
  private final TableRules rules;
  private final List<Entry> entries;

  public Timeline(Row key, History stored, TableRules rules) {
    this.key = key;
    this.stored = stored;
    this.rules = rules;
    entries = new ArrayList<>(stored.open().size() + 2);
    if (stored.settled() != null) {
      entries.add(stored.settled());
    }
    for (Entry entry : stored.open()) {
      // Sweeps follow from the rest, and are found again.
      if (!entry.has(Flag.SWEPT) || entry.has(Flag.PRUNED)) {
        entries.add(entry);
      }
    }
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Puts a change in its place, unless it has been there before. */
  public Arrival accept(Change change, int origin) {
    Entry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
    if (change.op() == Op.TOMBSTONE) {
      boolean ends = last == null || (!last.isDelete() && Placement.follows(change, last, rules));
      return ends ? trail(change, last == null ? origin : last.origin(), last) : Arrival.REPEAT;
    }
    if (last != null && Placement.revives(change, last, rules)) {
      return trail(change, origin, last);
    }
    if (last != null && !Placement.reach(change, origin, last, rules).isAfter(last.position())) {
      Entry copy = Placement.copyOf(change, origin, entries, rules);
      if (copy != null) {
        return Restarts.ofCopy(change, copy, rules);
      }
    }
    Position position = Placement.positionOf(change, origin, entries, rules);
    int place = entries.size();
    while (place > 0 && !position.isAfter(entries.get(place - 1).position())) {
      place--;
    }
    Entry entry = Images.entryOf(change, origin, position, rules);
    if (place == entries.size()) {
      entries.add(entry);
      Cut cut = rules.cutEnding(entry);
      return cut != null && Restarts.outdates(change, cut.stamp())
          ? Arrival.RESTARTED
          : Arrival.NEW;
    }
    Arrival arrival = Restarts.ofLate(change, origin, entries, place, rules);
    boolean forgotten = !rules.keepsHistory() || entries.get(place).has(Flag.PRUNED);
    if (forgotten || entries.get(place).position().equals(position)) {
      return arrival == Arrival.LATE ? Arrival.REPEAT : arrival;
    }
    entries.add(place, entry);
    return arrival;
  }

  private Arrival trail(Change change, int origin, @Nullable Entry last) {
    Entry entry = Images.entryOf(change, origin, Placement.trailing(change, last, rules), rules);
    entries.add(entry.withFlag(Flag.TRAILING));
    return Arrival.NEW;
  }

  /** The entries that are half of a key change. */
  public List<Entry> keyChanges() {
    List<Entry> halves = List.of();
    for (Entry entry : entries) {
      if (entry.has(Flag.KEY_CHANGE) && !isSettled(entry)) {
        halves = halves.isEmpty() ? new ArrayList<>() : halves;
        halves.add(entry);
      }
    }
    return halves;
  }

  /** Completes each entry from the one before it, and reduces them to the key's row. */
  public Revision settle(KeyChanges keyChanges) {
    List<Entry> done = new ArrayList<>(entries.size() + 1);
    Entry previous = adopted();
    for (Entry entry : entries) {
      if (!isSettled(entry)) {
        boolean ended = endRow(previous, entry, done);
        Row row = previous == null || ended ? null : previous.row();
        entry = Images.complete(entry, row, ended, donor(entry, row, keyChanges), rules);
      }
      done.add(entry);
      previous = entry;
    }
    endRow(previous, null, done);
    return revision(done);
  }

  /** Whether the row ended between two entries. If a snapshot ended it, logs that. */
  private boolean endRow(@Nullable Entry previous, @Nullable Entry next, List<Entry> done) {
    if (previous == null || previous.isDelete()) {
      return previous != null;
    }
    Cut cut = rules.cutEnding(previous);
    if (cut == null || (next != null && cut.bridgedBy(next))) {
      return false;
    }
    if (cut.reason() == Cut.Reason.SNAPSHOT) {
      Entry sweep = Images.complete(cut.sweep(previous), previous.row(), false, null, rules);
      done.add(rules.deletes() ? sweep : sweep.withFlag(Flag.NOT_APPLIED));
    }
    return true;
  }

  private @Nullable Row donor(Entry entry, @Nullable Row previous, KeyChanges keyChanges) {
    if (!entry.has(Flag.KEY_CHANGE)) {
      return previous;
    }
    if (!entry.isDelete()) {
      return entry.derivation().borrows() ? keyChanges.take(entry, key) : null;
    }
    boolean sent = entry.beforeOrigin() == BeforeOrigin.EVENT && !entry.has(Flag.BLANK_BEFORE);
    Row oldRow = sent ? Images.complete(entry, previous, false, null, rules).before() : previous;
    if (oldRow != null) {
      keyChanges.leave(entry, oldRow);
    }
    return previous;
  }

  /** A row from before our time, as if a snapshot had read it at the very start. */
  private @Nullable Entry adopted() {
    if (stored.adopted() == null) {
      return null;
    }
    // Among shards, only the key's own changes can tell whose row it is.
    int origin = !entries.isEmpty() ? entries.get(0).origin() : rules.origins().size() > 1 ? -1 : 0;
    return new Entry(
        Position.of(0, 0),
        Op.READ,
        origin,
        Stamp.NONE,
        null,
        null,
        null,
        null,
        stored.adopted(),
        Derivation.NONE);
  }

  @SuppressWarnings("ReferenceEquality") // Comparing images would cost more and say the same.
  private boolean isSettled(Entry entry) {
    return entry == stored.settled() || entry.has(Flag.PRUNED);
  }

  private Revision revision(List<Entry> done) {
    List<Entry> added = done.subList(stored.settled() == null ? 0 : 1, done.size());
    List<Entry> rewritten = List.of();
    List<Entry> removed = List.of();
    if (!stored.open().isEmpty()) {
      Map<Position, Entry> old = new HashMap<>();
      stored.open().forEach(entry -> old.put(entry.position(), entry));
      List<Entry> open = added;
      added = new ArrayList<>();
      rewritten = new ArrayList<>();
      for (Entry entry : open) {
        Entry was = old.remove(entry.position());
        if (!entry.equals(was)) {
          (was == null ? added : rewritten).add(entry);
        }
      }
      removed = List.copyOf(old.values());
    }
    Entry current = rules.reduce(done);
    boolean rowChanged;
    if (current == null) {
      rowChanged = rules.deletes() && !added.isEmpty();
    } else {
      rowChanged =
          current.after() != null
              && (holds(added, current) || holds(rewritten, current) || !removed.isEmpty());
    }
    return new Revision(key, done, added, rewritten, removed, rowChanged, current);
  }

  private static boolean holds(List<Entry> entries, Entry wanted) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      if (entries.get(i).position().equals(wanted.position())) {
        return true;
      }
    }
    return false;
  }
}
