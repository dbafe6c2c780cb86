package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key's log while a batch works on it: changes are {@linkplain #accept accepted} in order of
 * arrival, and then {@link #resolve} works out the images and the row.
 */
public final class KeyHistory {
  private final Row key;
  private final HistoryWindow stored;
  private final TableRules rules;
  private final Sequencer sequencer;

  /** Whether the entries end the log. */
  private final boolean isLast;

  /** Whether {@link #resolve} decides the key's row. */
  private final boolean reduces;

  public KeyHistory(Row key, HistoryWindow stored, TableRules rules) {
    this(key, stored, rules, true, true);
  }

  private KeyHistory(
      Row key, HistoryWindow stored, TableRules rules, boolean isLast, boolean reduces) {
    this.key = key;
    this.stored = stored;
    this.rules = rules;
    this.isLast = isLast;
    this.reduces = reduces;
    sequencer = new Sequencer(stored, rules);
  }

  /** One stretch of a long log with its share of the edits. Settling it leaves the row alone. */
  public static KeyHistory ofStretch(
      Row key, HistoryWindow stretch, boolean isLast, HistoryEdits edits, TableRules rules) {
    KeyHistory history = new KeyHistory(key, stretch, rules, isLast, false);
    edits.apply(
        history.sequencer.entries(),
        stretch.settled() == null ? Position.START : stretch.settled().position(),
        isLast ? null : Objects.requireNonNull(stretch.last()).position());
    return history;
  }

  /** What the changes did to the entries, for a timeline that holds only an excerpt. */
  public HistoryEdits edits() {
    List<ChangelogEntry> entries = sequencer.entries();
    return new HistoryEdits(
        stored.open(), entries.subList(stored.settled() == null ? 0 : 1, entries.size()));
  }

  public Row key() {
    return key;
  }

  public boolean isEmpty() {
    return sequencer.entries().isEmpty();
  }

  public ChangelogEntry last() {
    return sequencer.last();
  }

  /** Whether a change has altered the entries. */
  public boolean isTouched() {
    return sequencer.isTouched();
  }

  /** Puts a change in its place, unless it has been there before. */
  public Arrival accept(Change change, int stream) {
    return sequencer.accept(change, stream);
  }

  /** The entries that are half of a key change. */
  public List<ChangelogEntry> keyChanges() {
    List<ChangelogEntry> halves = List.of();
    for (ChangelogEntry entry : sequencer.entries()) {
      if (entry.has(Flag.KEY_CHANGE) && !isSettled(entry)) {
        halves = halves.isEmpty() ? new ArrayList<>() : halves;
        halves.add(entry);
      }
    }
    return halves;
  }

  /** Completes each entry from the one before it, and reduces them to the key's row. */
  public KeyDelta resolve(KeyUpdates keyChanges) {
    List<ChangelogEntry> done = new ArrayList<>(sequencer.entries().size() + 1);
    ChangelogEntry previous = sequencer.adopted();
    for (ChangelogEntry entry : sequencer.entries()) {
      if (!isSettled(entry)) {
        boolean ended = endRow(previous, entry, done);
        Row row = previous == null || ended ? null : previous.row();
        entry =
            RowImages.complete(entry, row, ended, donor(entry, row, keyChanges), rules)
                .withFlag(
                    Flag.OVERLAPS, DeferrableKeys.overlaps(entry, row == null ? null : previous));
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
  private boolean endRow(
      @Nullable ChangelogEntry previous, @Nullable ChangelogEntry next, List<ChangelogEntry> done) {
    if (previous == null || previous.isDelete()) {
      return previous != null;
    }
    TruncatePoint point = rules.cutBetween(previous, next);
    if (point == null) {
      return false;
    }
    if (point.reason() == TruncatePoint.Reason.SNAPSHOT) {
      ChangelogEntry sweep =
          RowImages.complete(point.sweep(previous), previous.row(), false, null, rules);
      done.add(sweep.withFlag(Flag.NOT_APPLIED, !rules.deletes()));
    }
    return true;
  }

  private @Nullable Row donor(ChangelogEntry entry, @Nullable Row previous, KeyUpdates keyChanges) {
    if (!entry.has(Flag.KEY_CHANGE)) {
      return previous;
    }
    if (!entry.isDelete()) {
      Row oldRow = keyChanges.take(entry, key);
      // Retention may have dropped the old row, and then the entry keeps what it took.
      return oldRow != null || RowImages.hasMissing(entry.after()) ? oldRow : entry.row();
    }
    Row oldRow =
        entry.sentBefore() != null
            ? RowImages.complete(entry, previous, false, null, rules).before()
            : previous;
    if (oldRow != null) {
      keyChanges.leave(entry, oldRow);
    }
    return previous;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing images would cost more and say the same.
  private boolean isSettled(ChangelogEntry entry) {
    return entry == stored.settled() || entry.has(Flag.PRUNED);
  }

  private KeyDelta revision(List<ChangelogEntry> done) {
    List<ChangelogEntry> added = done.subList(stored.settled() == null ? 0 : 1, done.size());
    List<ChangelogEntry> rewritten = List.of();
    List<ChangelogEntry> removed = List.of();
    if (!stored.open().isEmpty()) {
      Map<Position, ChangelogEntry> old = new HashMap<>();
      stored.open().forEach(entry -> old.put(entry.position(), entry));
      List<ChangelogEntry> open = added;
      added = new ArrayList<>();
      rewritten = new ArrayList<>();
      for (ChangelogEntry entry : open) {
        ChangelogEntry was = old.remove(entry.position());
        if (!entry.equals(was)) {
          (was == null ? added : rewritten).add(entry);
        }
      }
      removed = List.copyOf(old.values());
    }
    if (!reduces) {
      return new KeyDelta(key, done, added, rewritten, removed, false, null);
    }
    ChangelogEntry current = rules.reduce(done);
    boolean rowChanged;
    if (current == null) {
      rowChanged = rules.deletes() && !added.isEmpty();
    } else {
      rowChanged =
          current.after() != null
              && (holds(added, current) || holds(rewritten, current) || !removed.isEmpty());
    }
    return new KeyDelta(key, done, added, rewritten, removed, rowChanged, current);
  }

  private static boolean holds(List<ChangelogEntry> entries, ChangelogEntry wanted) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      if (entries.get(i).position().equals(wanted.position())) {
        return true;
      }
    }
    return false;
  }
}
