package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.reduce.HistoryEdits;
import io.afterimage.change.reduce.HistoryExcerpt;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.change.reduce.KeyHistory;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.ReadBudget;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes one key whose changes reach further back than memory allows. They are put in order within
 * a {@link HistoryExcerpt} of its changelog, some at a time, and what follows from them is carried
 * forward a stretch at a time. A last pass checks the chain of images and writes the row.
 */
final class ChunkedHistoryWriter {
  /** With stretches this long, weighing the key's own entries would save nothing. */
  private static final int LONG_ENOUGH = 1000;

  /** About how many entries an excerpt has for each change. */
  private static final int PER_CHANGE = 4;

  private final TableContext table;
  private final Changelog log;
  private final KeyUpdateResolver resolver;
  private final KeyedWriter writer;
  private final ReadBudget budget;
  private final Row key;

  /** How many entries fit into memory. */
  private int room;

  private boolean changed;

  ChunkedHistoryWriter(
      TableContext table, Changelog log, KeyUpdateResolver resolver, KeyedWriter writer, Row key)
      throws SQLException {
    this.table = table;
    this.log = log;
    this.resolver = resolver;
    this.writer = writer;
    this.key = key;
    budget = table.budget();
    room = budget.entriesPerRead();
    if (room < LONG_ENOUGH) {
      room = budget.fitting(log.heaviestEntry(key));
    }
  }

  void write(KeyBatch batch) throws SQLException {
    Position lowest = Objects.requireNonNull(batch.reach);
    for (int done = 0; done < batch.changes.size(); ) {
      int end = Math.min(batch.changes.size(), done + Math.max(1, room / PER_CHANGE));
      KeyBatch round = excerptFor(batch.changes.subList(done, end));
      lowest = Collections.min(List.of(lowest, Objects.requireNonNull(round.reach)));
      for (KeyHistory history : writer.accept(List.of(round))) {
        HistoryEdits edits = history.edits();
        if (!edits.isEmpty()) {
          walk(edits.first(), edits);
        }
      }
      done = end;
    }
    if (changed || batch.changes.isEmpty()) {
      walk(lowest, HistoryEdits.NONE);
    }
  }

  private KeyBatch excerptFor(List<Change> changes) throws SQLException {
    ChangelogEntry last = Objects.requireNonNull(log.ends(List.of(key), false).get(0).last());
    KeyBatch round = new KeyBatch(key);
    round.changes.addAll(changes);
    round.reach = Objects.requireNonNullElse(table.reach(changes, last), last.position());
    HistoryWindow start = log.from(key, round.reach, 1);
    HistoryExcerpt excerpt = new HistoryExcerpt(changes, start.settled());
    log.forEachBare(key, round.reach, excerpt::offer);
    round.history =
        new HistoryWindow(start.settled(), log.at(key, excerpt.positions()), start.adopted());
    return round;
  }

  /**
   * Works the entries out again from a position on. With edits, it stops where they have no more
   * effect. With none, it goes to the end and writes the row.
   */
  private void walk(Position from, HistoryEdits edits) throws SQLException {
    HistoryWindow stretch = log.from(key, from, room);
    ChangelogEntry applied = null;
    while (true) {
      boolean isLast = stretch.open().size() < room;
      KeyHistory history = KeyHistory.ofStretch(key, stretch, isLast, edits, table.rules());
      KeyDelta delta = resolver.resolve(List.of(history)).get(0);
      changed |= delta.logChanged();
      List<ChangelogEntry> entries = delta.entries();
      applied = lastApplied(entries, applied);
      // What is carried forward may be heavier than all that the key had.
      entries.forEach(each -> room = Math.min(room, budget.fitting(budget.note(each))));
      if (changed) {
        writer.store(List.of(isLast && edits.isEmpty() ? withRow(delta, applied) : delta));
      }
      if (isLast) {
        return;
      }
      ChangelogEntry end = Objects.requireNonNull(stretch.last());
      ChangelogEntry settled = entries.isEmpty() ? null : entries.get(entries.size() - 1);
      if (!edits.isEmpty() && edits.endBy(end.position()) && end.equals(settled)) {
        return;
      }
      stretch =
          new HistoryWindow(
              settled,
              log.after(key, end.position(), room),
              settled == null ? stretch.adopted() : null);
    }
  }

  private static @Nullable ChangelogEntry lastApplied(
      List<ChangelogEntry> entries, @Nullable ChangelogEntry earlier) {
    return entries.stream()
        .filter(entry -> !entry.has(Derivation.Flag.NOT_APPLIED))
        .reduce((one, next) -> next)
        .orElse(earlier);
  }

  private KeyDelta withRow(KeyDelta delta, @Nullable ChangelogEntry applied) {
    ChangelogEntry current = applied == null ? null : table.rules().reduce(List.of(applied));
    return delta.withRow(current != null || table.rules().deletes(), current);
  }
}
