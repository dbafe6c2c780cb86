package io.afterimage.change;

import io.afterimage.change.Derivation.Flag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key's log while a batch works on it: changes are {@linkplain #accept accepted} in order of
 * arrival, and then {@link #settle} works out the images and the row.
 */
public final class Timeline {
  private final Row key;
  private final History stored;
  private final TableRules rules;
  private final Sequencer sequencer;

  /** Whether the entries end the log. */
  private final boolean isLast;

  /** Whether {@link #settle} decides the key's row. */
  private final boolean reduces;

  public Timeline(Row key, History stored, TableRules rules) {
    this(key, stored, rules, true, true);
  }

  private Timeline(Row key, History stored, TableRules rules, boolean isLast, boolean reduces) {
    this.key = key;
    this.stored = stored;
    this.rules = rules;
    this.isLast = isLast;
    this.reduces = reduces;
    sequencer = new Sequencer(stored, rules);
  }

  /** One stretch of a long log with its share of the edits. Settling it leaves the row alone. */
  public static Timeline ofStretch(
      Row key, History stretch, boolean isLast, Edits edits, TableRules rules) {
    Timeline timeline = new Timeline(key, stretch, rules, isLast, false);
    edits.apply(
        timeline.sequencer.entries(),
        stretch.settled() == null ? Position.START : stretch.settled().position(),
        isLast ? null : Objects.requireNonNull(stretch.last()).position());
    return timeline;
  }

  /** What the changes did to the entries, for a timeline that holds only an excerpt. */
  public Edits edits() {
    List<Entry> entries = sequencer.entries();
    return new Edits(
        stored.open(), entries.subList(stored.settled() == null ? 0 : 1, entries.size()));
  }

  public Row key() {
    return key;
  }

  public boolean isEmpty() {
    return sequencer.entries().isEmpty();
  }

  public Entry last() {
    return sequencer.last();
  }

  /** Whether a change has altered the entries. */
  public boolean isTouched() {
    return sequencer.isTouched();
  }

  /** Puts a change in its place, unless it has been there before. */
  public Arrival accept(Change change, int origin) {
    return sequencer.accept(change, origin);
  }

  /** The entries that are half of a key change. */
  public List<Entry> keyChanges() {
    List<Entry> halves = List.of();
    for (Entry entry : sequencer.entries()) {
      if (entry.has(Flag.KEY_CHANGE) && !isSettled(entry)) {
        halves = halves.isEmpty() ? new ArrayList<>() : halves;
        halves.add(entry);
      }
    }
    return halves;
  }

  /** Completes each entry from the one before it, and reduces them to the key's row. */
  public Revision settle(KeyChanges keyChanges) {
    List<Entry> done = new ArrayList<>(sequencer.entries().size() + 1);
    Entry previous = sequencer.adopted();
    for (Entry entry : sequencer.entries()) {
      if (!isSettled(entry)) {
        boolean ended = endRow(previous, entry, done);
        Row row = previous == null || ended ? null : previous.row();
        entry =
            Images.complete(entry, row, ended, donor(entry, row, keyChanges), rules)
                .withFlag(
                    Flag.OVERLAPS, DeferredKeys.overlaps(entry, row == null ? null : previous));
      }
      done.add(entry);
      previous = entry;
    }
    if (isLast) {
      endRow(previous, null, done);
    }
    return revision(done);
  }

  /** Whether the row ended between two entries. If a snapshot ended it, logs that. */
  private boolean endRow(@Nullable Entry previous, @Nullable Entry next, List<Entry> done) {
    if (previous == null || previous.isDelete()) {
      return previous != null;
    }
    Cut cut = rules.cutBetween(previous, next);
    if (cut == null) {
      return false;
    }
    if (cut.reason() == Cut.Reason.SNAPSHOT) {
      Entry sweep = Images.complete(cut.sweep(previous), previous.row(), false, null, rules);
      done.add(sweep.withFlag(Flag.NOT_APPLIED, !rules.deletes()));
    }
    return true;
  }

  private @Nullable Row donor(Entry entry, @Nullable Row previous, KeyChanges keyChanges) {
    if (!entry.has(Flag.KEY_CHANGE)) {
      return previous;
    }
    if (!entry.isDelete()) {
      Row oldRow = keyChanges.take(entry, key);
      // Retention may have dropped the old row, and then the entry keeps what it took.
      return oldRow != null || Images.hasMissing(entry.after()) ? oldRow : entry.row();
    }
    Row oldRow =
        entry.sentBefore() != null
            ? Images.complete(entry, previous, false, null, rules).before()
            : previous;
    if (oldRow != null) {
      keyChanges.leave(entry, oldRow);
    }
    return previous;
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
    if (!reduces) {
      return new Revision(key, done, added, rewritten, removed, false, null);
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
