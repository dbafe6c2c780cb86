package io.afterimage.change.reduce;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.TableRules;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Finds a change's position among its key's entries, which are in order of position. */
public final class PositionResolver {
  private PositionResolver() {}

  /**
   * The lowest position at which this change, a copy of it, or an entry that it can alter may
   * stand. Entries below it need not be read.
   *
   * @param last the key's last entry
   */
  public static Position reach(Change change, int stream, ChangelogEntry last, TableRules rules) {
    if ((change.op() == Op.TOMBSTONE || last.isTombstone())
        && last.isFromOtherPartition(change.coordinates())) {
      return Position.START;
    }
    if (change.op() == Op.TOMBSTONE) {
      return last.position().then(Position.of(0));
    }
    if (!rules.sameLog(stream, last.stream())
        || mayRepeatEarlierEpoch(change, last, rules)
        || DeferrableKeys.mayBeOfOlderRow(change, last)) {
      return Position.START;
    }
    long generation = generationOf(last, rules);
    Position floor = floor(change, rules.epoch(), generation);
    return generation == 0 || floor.isAfter(last.position()) ? floor : Position.START;
  }

  /** The lowest position of a change, for a key that has moved between logs that often. */
  public static Position floor(Change change, int epoch, long generation) {
    SourcePosition source = change.position();
    Position rank = source.floor(change.op());
    // A read undoes the sweep of its own snapshot, which stands just below it, and a clock's copies
    // share only their start.
    boolean fromStart = change.op() == Op.READ || source.promise() == Promise.CLOCK;
    return Position.of(epoch, generation).then(fromStart ? source.startOf(rank) : rank);
  }

  private static boolean mayRepeatEarlierEpoch(
      Change change, ChangelogEntry last, TableRules rules) {
    Long time = change.source().tsMs();
    Long lastTime = last.source().tsMs();
    if (rules.epoch() == 0 || time == null || lastTime == null) {
      return false;
    }
    return last.position().epoch() < rules.epoch() ? time <= lastTime : time < lastTime;
  }

  /** Whether the entry is of this very change, whatever the key's other entries are. */
  public static boolean isPlainCopy(
      Change change, int stream, ChangelogEntry entry, TableRules rules) {
    // Where positions can tie, one with another time, or none, may be another change.
    return (change.position().promise() == Promise.ORDERED
            || entry.source().sameCommitTime(change.source()))
        && hasIdentityOf(change, change.identity(), stream, entry, rules)
        && RowImages.holds(entry, change, rules);
  }

  /** Where a change's entry usually stands: before any move between logs, or since the last. */
  public static List<Position> usualPlaces(Change change, ChangelogEntry last, TableRules rules) {
    return LongStream.of(0, generationOf(last, rules))
        .distinct()
        .mapToObj(generation -> Position.of(rules.epoch(), generation).then(change.rank()))
        .toList();
  }

  /** Whether the entry was made by an event with this change's position. */
  static boolean hasIdentityOf(
      Change change, Position identity, int stream, ChangelogEntry entry, TableRules rules) {
    return entry.op() == change.op()
        && (entry.derivation().rank() != null || !entry.has(Derivation.Flag.TRAILING))
        && (hasNumbersOf(change, identity, entry) || isSameRead(change, entry, rules))
        && !entry.has(Derivation.Flag.SWEPT)
        && rules.sameLog(stream, entry.stream())
        && (entry.position().epoch() == rules.epoch()
            || (entry.source().sameCommitTime(change.source())
                && RowImages.holds(entry, change, rules)));
  }

  /** What follows a clock's reading may be a Kafka offset, which a copy does not share. */
  private static boolean hasNumbersOf(Change change, Position identity, ChangelogEntry entry) {
    return change.position().promise() == Promise.CLOCK
        ? entry.ownPosition().rank().startsWith(change.position().major())
        : entry.ownPosition().endsWith(identity);
  }

  /** A read with no position, as MongoDB's are, is known again by the moment of its capture. */
  private static boolean isSameRead(Change change, ChangelogEntry entry, TableRules rules) {
    return change.op() == Op.READ
        && change.stream().ordersByOffset()
        && change.source().capturedTsMs() != null
        && change.source().equals(entry.source())
        && RowImages.holds(entry, change, rules);
  }

  static Position positionOf(
      Change change, int stream, List<ChangelogEntry> entries, TableRules rules) {
    Position rank = change.rank();
    Position own = Position.of(rules.epoch(), generation(rank, stream, entries, rules)).then(rank);
    ChangelogEntry read =
        change.op() == Op.READ ? null : readOvertaken(change, stream, own, entries, rules);
    return read == null ? own : read.position().then(rank);
  }

  /**
   * The entry, moved to just behind another: a tombstone among rows with positions, or a change
   * whose own position ranks too low.
   *
   * @param by the record that shows that it belongs there
   */
  static ChangelogEntry behind(
      @Nullable ChangelogEntry previous,
      ChangelogEntry entry,
      KafkaCoordinates by,
      TableRules rules) {
    Position base = Position.of(rules.epoch(), 0);
    long step = by.offset();
    if (previous != null && previous.position().epoch() == rules.epoch()) {
      base = trailed(previous);
      if (previous.has(Derivation.Flag.TRAILING)) {
        step = Math.max(step, previous.position().last() + 1);
      }
    }
    boolean tombstone = entry.isTombstone();
    Derivation derivation = entry.derivation().with(Derivation.Flag.TRAILING);
    if (!tombstone) {
      derivation = derivation.withPlacement(by.partition(), entry.ownPosition().rank());
    }
    return entry.movedTo(
        base.then(Position.of(step)),
        tombstone && previous != null ? previous.stream() : entry.stream(),
        tombstone ? Objects.requireNonNull(entry.offset()) : by.offset(),
        derivation);
  }

  /** Whether a record came after the one that made the entry, for all that is known. */
  static boolean follows(Change change, ChangelogEntry entry, TableRules rules) {
    return entry.offset() == null
        || entry.position().epoch() < rules.epoch()
        || entry.isFromOtherPartition(change.coordinates())
        || change.coordinates().offset() > entry.offset();
  }

  /**
   * The index at which a tombstone goes: behind the last entry from its own partition. With none,
   * the key has moved there since partitions were added, and it goes behind the entries whose time
   * is not later than its own.
   */
  static int indexOfTombstone(Change tombstone, List<ChangelogEntry> entries) {
    int index = entries.size();
    while (index > 0 && entries.get(index - 1).isFromOtherPartition(tombstone.coordinates())) {
      index--;
    }
    if (index == 0) {
      index = entries.size();
      while (index > 0 && entries.get(index - 1).source().isLaterThan(tombstone.source())) {
        index--;
      }
    }
    return index;
  }

  /** Whether the last entry is a tombstone that overtook this change, from a newer partition. */
  static boolean wasOvertaken(Change change, List<ChangelogEntry> entries) {
    ChangelogEntry last = entries.get(entries.size() - 1);
    return last.isTombstone()
        && last.isFromOtherPartition(change.coordinates())
        && !change.source().isLaterThan(last.source())
        && (entries.size() == 1
            || !entries.get(entries.size() - 2).isFromOtherPartition(change.coordinates()));
  }

  /**
   * A tombstone has no position, so one that is sent again can end a newer row. That row is then
   * sent again too, and must come back.
   */
  static boolean revives(Change change, ChangelogEntry last, TableRules rules) {
    return last.isTombstone()
        && !last.isFromOtherPartition(change.coordinates())
        && last.position().epoch() == rules.epoch()
        && change.after() != null
        && follows(change, last, rules)
        && trailed(last).endsWith(change.identity());
  }

  private static Position trailed(ChangelogEntry entry) {
    return entry.has(Derivation.Flag.TRAILING) ? entry.position().withoutLast() : entry.position();
  }

  /**
   * Positions of different logs say nothing about each other, so a move to another ranks higher.
   */
  private static long generation(
      Position rank, int stream, List<ChangelogEntry> entries, TableRules rules) {
    long generation = -1;
    for (int i = entries.size() - 1; i >= 0; i--) {
      ChangelogEntry entry = entries.get(i);
      if (entry.position().epoch() < rules.epoch()) {
        break;
      }
      long its = entry.position().generation();
      boolean sameLog = rules.sameLog(stream, entry.stream());
      if (generation < 0 && sameLog && its == 0) {
        return 0;
      }
      if (generation < 0) {
        generation = sameLog ? its : its + 1;
      }
      if (sameLog) {
        if (Position.of(rules.epoch(), its).then(rank).isAfter(entry.position())) {
          break;
        }
        generation = its;
      }
    }
    return Math.max(generation, 0);
  }

  private static long generationOf(ChangelogEntry last, TableRules rules) {
    return last.position().epoch() == rules.epoch() ? last.position().generation() : 0;
  }

  /**
   * A PostgreSQL transaction that was open during a snapshot is streamed after the reads, with
   * lower numbers than theirs. Finds the read that such a change comes after.
   */
  private static @Nullable ChangelogEntry readOvertaken(
      Change change, int stream, Position own, List<ChangelogEntry> entries, TableRules rules) {
    ChangelogEntry read = null;
    for (int i = entries.size() - 1; i >= 0 && entries.get(i).position().isAfter(own); i--) {
      ChangelogEntry entry = entries.get(i);
      if (entry.op() != Op.READ) {
        if (!entry.has(Derivation.Flag.SWEPT)) {
          // The read saw this newer change, so it saw the older one too.
          read = null;
        }
      } else if (read == null
          && rules.sameLog(stream, entry.stream())
          && follows(change, entry, rules)
          && continues(change.position().lastCommit(), entry.lastCommit())) {
        read = entry;
      }
    }
    return read;
  }

  /** Whether the stream that had this last commit goes on from a snapshot that had that one. */
  public static boolean continues(@Nullable Long lastCommit, @Nullable Long snapshotLastCommit) {
    if (lastCommit == null || snapshotLastCommit == null) {
      return false;
    }
    return snapshotLastCommit == 0
        ? lastCommit == 0
        : Long.compareUnsigned(lastCommit, snapshotLastCommit) >= 0;
  }
}
