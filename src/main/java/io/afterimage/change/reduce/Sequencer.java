package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TableRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one key's entries in their true order as its changes arrive. Where positions order the
 * changes, the result depends only on which there are. {@link TieBreaker} decides where they do
 * not. The entries may be an {@link HistoryExcerpt}, which must hold all that is looked at here.
 */
final class Sequencer {
  private final HistoryWindow stored;
  private final TableRules rules;
  private final List<ChangelogEntry> entries;
  private boolean touched;

  Sequencer(HistoryWindow stored, TableRules rules) {
    this.stored = stored;
    this.rules = rules;
    entries = new ArrayList<>(stored.open().size() + 2);
    if (stored.settled() != null) {
      entries.add(stored.settled());
    }
    for (ChangelogEntry entry : stored.open()) {
      if (takes(entry)) {
        entries.add(entry);
      }
    }
  }

  /** Sweeps follow from the rest, and are found again. */
  static boolean takes(ChangelogEntry stored) {
    return !stored.has(Flag.SWEPT) || stored.has(Flag.PRUNED);
  }

  List<ChangelogEntry> entries() {
    return entries;
  }

  ChangelogEntry last() {
    return entries.get(entries.size() - 1);
  }

  boolean isTouched() {
    return touched;
  }

  /** Puts a change in its place, unless it has been there before. */
  Arrival accept(Change change, int stream) {
    if (change.op() == Op.TOMBSTONE) {
      return acceptTombstone(change, stream);
    }
    if (entries.isEmpty()) {
      return acceptNew(change, stream);
    }
    if (PositionResolver.wasOvertaken(change, entries)) {
      ChangelogEntry tombstone = entries.remove(entries.size() - 1);
      Arrival arrival = accept(change, stream);
      boolean stays = arrival == Arrival.DUPLICATE;
      entries.add(
          stays
              ? tombstone
              : PositionResolver.behind(last(), tombstone, change.coordinates(), rules));
      return arrival;
    }
    if (PositionResolver.revives(change, last(), rules)) {
      return append(
          withValuesOfCopy(change, stream),
          stream,
          PositionResolver.positionOf(change, stream, entries, rules));
    }
    if (PositionResolver.reach(change, stream, last(), rules).isAfter(last().position())) {
      return acceptNew(change, stream);
    }
    Arrival arrival = acceptUnlessSeen(change, stream);
    if (arrival == Arrival.DUPLICATE
        && last().offset() != null
        && TieBreaker.mayHappenAgain(change, stream, last(), rules)
        && !isCopyOfLast(change, stream)) {
      // Once its copy is forgotten, only the offset can tell that this record was dealt with.
      entries.set(entries.size() - 1, last().asOf(change.coordinates()));
      touched = true;
    }
    return arrival;
  }

  private boolean isCopyOfLast(Change change, int stream) {
    return PositionResolver.hasIdentityOf(change, change.identity(), stream, last(), rules)
        && RowImages.holds(last(), change, rules);
  }

  /** A row that comes back behind its tombstone has no row before it to take large values from. */
  private Change withValuesOfCopy(Change change, int stream) {
    Position identity = change.identity();
    for (ChangelogEntry entry :
        RowImages.hasUnchanged(change.after()) ? entries : List.<ChangelogEntry>of()) {
      if (entry.after() != null
          && PositionResolver.hasIdentityOf(change, identity, stream, entry, rules)) {
        return change.withRows(
            change.key(),
            change.before(),
            RowImages.withUnchangedFrom(entry.after(), Objects.requireNonNull(change.after())));
      }
    }
    return change;
  }

  /** A change is a repeat only where an entry has both its position and its values. */
  private Arrival acceptUnlessSeen(Change change, int stream) {
    Position identity = change.identity();
    boolean reused = false;
    boolean lookedUp = false;
    for (int i = entries.size() - 1; i >= 0; i--) {
      ChangelogEntry entry = entries.get(i);
      if (!PositionResolver.hasIdentityOf(change, identity, stream, entry, rules)) {
        continue;
      }
      if (RowImages.holds(entry, change, rules)) {
        return entry.position().epoch() == rules.epoch()
                && TieBreaker.happensAgain(change, stream, i, entries, rules)
            ? markedAsResent(append(change, stream, entry.ownPosition()))
            : Arrival.DUPLICATE;
      }
      reused |= PositionResetDetector.reusesPosition(change, entry);
      // MongoDB looks a document up anew for each sending.
      lookedUp |= change.position().promise() == Promise.CLOCK;
    }
    boolean undecided = TieBreaker.isUndecided(change, stream, last(), rules);
    if (reused && !undecided) {
      return Arrival.RESTARTED;
    }
    if (undecided && TieBreaker.isForgottenCopy(change, last(), rules)) {
      return Arrival.DUPLICATE;
    }
    boolean forgotten = !rules.remembers(entries);
    Arrival arrival = acceptNew(change, stream);
    boolean inDoubt = last().has(Flag.TRAILING) ? forgotten || lookedUp : forgotten && undecided;
    return inDoubt ? markedAsResent(arrival) : arrival;
  }

  private Arrival markedAsResent(Arrival arrival) {
    if (arrival == Arrival.NEW) {
      entries.set(entries.size() - 1, last().withFlag(Flag.MAY_BE_RESENT, true));
    }
    return arrival;
  }

  private Arrival acceptNew(Change change, int stream) {
    Position position = PositionResolver.positionOf(change, stream, entries, rules);
    int next = entries.size();
    while (next > 0 && !position.isAfter(entries.get(next - 1).position())) {
      next--;
    }
    if (next == entries.size() || TieBreaker.comesLast(change, stream, entries, next, rules)) {
      return append(change, stream, position);
    }
    // Of changes with one position, the later record goes last.
    int index = next;
    while (index < entries.size()
        && entries.get(index).position().startsWith(position)
        && (index > next) == entries.get(index).has(Flag.TRAILING)
        && PositionResolver.follows(change, entries.get(index), rules)
        && !TieBreaker.fillsGap(change, entries.get(index), last(), rules)) {
      index++;
    }
    if (index == entries.size()) {
      return append(change, stream, position);
    }
    Arrival arrival =
        TieBreaker.isUndecided(change, stream, last(), rules)
            ? Arrival.LATE
            : PositionResetDetector.ofLate(change, stream, entries, index, rules);
    if (isForgottenBefore(index) && !isNeededByTombstones(change)) {
      return arrival == Arrival.LATE ? Arrival.DUPLICATE : arrival;
    }
    insert(index, RowImages.entryOf(change, stream, position, rules), change);
    return arrival;
  }

  private Arrival acceptTombstone(Change change, int stream) {
    int index = PositionResolver.indexOfTombstone(change, entries);
    ChangelogEntry ended = index == 0 ? null : entries.get(index - 1);
    boolean idle =
        ended == null
            ? !entries.isEmpty()
            : ended.isDelete() || !PositionResolver.follows(change, ended, rules);
    if (idle || (index < entries.size() && isForgottenBefore(index))) {
      return Arrival.DUPLICATE;
    }
    ChangelogEntry sent =
        RowImages.entryOf(change, stream, Position.START, rules).withFlag(Flag.TRAILING, true);
    insert(index, PositionResolver.behind(ended, sent, change.coordinates(), rules), change);
    return index == entries.size() - 1 ? Arrival.NEW : Arrival.LATE;
  }

  /** Adds the key's newest change. */
  private Arrival append(Change change, int stream, Position position) {
    ChangelogEntry entry = RowImages.entryOf(change, stream, position, rules);
    if (!entries.isEmpty() && !position.isAfter(last().position())) {
      entry = PositionResolver.behind(last(), entry, change.coordinates(), rules);
    }
    int index = DeferrableKeys.indexOf(change, entries, adopted(), rules);
    insert(index == 0 && stored.settled() != null ? entries.size() : index, entry, change);
    return PositionResetDetector.ofNew(change, entry, rules);
  }

  /** Inserts an entry, and moves up whichever entries then stand no higher than the one before. */
  private void insert(int index, ChangelogEntry entry, Change cause) {
    touched = true;
    entries.add(index, entry);
    for (int i = Math.max(index, 1); i < entries.size(); i++) {
      ChangelogEntry previous = entries.get(i - 1);
      if (!entries.get(i).position().isAfter(previous.position())) {
        entries.set(
            i, PositionResolver.behind(previous, entries.get(i), cause.coordinates(), rules));
      } else if (i > index) {
        break;
      }
    }
  }

  private boolean isForgottenBefore(int index) {
    // Before the key's move from another log, any earlier stay in this one may have been pruned.
    boolean moved =
        index > 0 && !rules.sameLog(entries.get(index - 1).stream(), entries.get(index).stream());
    return !rules.remembers(entries.subList(moved ? 0 : index, index + 1));
  }

  /** A tombstone that follows on the change's partition must find it, or it ends a newer row. */
  private boolean isNeededByTombstones(Change change) {
    return change.stream().deletesByTombstone()
        && entries.stream().allMatch(entry -> entry.isFromOtherPartition(change.coordinates()));
  }

  /** A row from before our time, as if a snapshot had read it at the very start. */
  @Nullable ChangelogEntry adopted() {
    if (stored.adopted() == null) {
      return null;
    }
    // Among shards, only the key's own changes can tell whose row it is.
    int stream = !entries.isEmpty() ? entries.get(0).stream() : rules.streams().size() > 1 ? -1 : 0;
    return new ChangelogEntry(
        Position.of(0, 0),
        Op.READ,
        stream,
        SourceMetadata.NONE,
        null,
        null,
        null,
        null,
        stored.adopted(),
        Derivation.NONE);
  }
}
