package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.Suspect;
import io.afterimage.change.entry.Suspect.Reason;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.store.bookkeeping.DoubtRecord;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.KeyMarks;
import io.afterimage.store.table.SuspectMarks;
import io.afterimage.store.table.TableContext;
import io.afterimage.store.table.TableMetadata;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Raises and ends the suspect marks of the keys that a batch wrote, from the entries that it had in
 * hand anyway. If a key's last after-image says {@code qty=3} and the next update's before-image
 * says {@code qty=5}, a change between them is missing. The mark ends when that change comes late,
 * or a snapshot reads the row.
 */
final class SelfCheck {
  private static final Set<Kind> LARGE = Set.of(Kind.TEXT, Kind.BYTES, Kind.XML);

  /** Where so many losses show, others are likely that no later change has shown. */
  private static final int MANY_GAPS = 25;

  private final DoubtRecord doubts;
  private final TableRules rules;
  private final TableMetadata metadata;
  private final SuspectMarks marks;
  private final KeyLog log;
  private final ImageChain chain;

  SelfCheck(TableContext table, KeyLog log) {
    this.log = log;
    rules = table.rules();
    metadata = table.metadata();
    marks = table.suspects();
    doubts = table.schemas().doubts();
    chain = new ImageChain(table.session(), table.layout(), rules);
  }

  /** Ends the marks that these deltas settle, and raises those that they show. */
  void follow(List<KeyDelta> deltas) throws SQLException {
    KeyMarks keys = marks.ofKeys(deltas.stream().map(KeyDelta::key));
    List<Suspect> unexplained = new ArrayList<>();
    for (KeyDelta delta : deltas) {
      List<Suspect> signs = signs(delta);
      if (!signs.isEmpty() || keys.markedKeys().contains(delta.key())) {
        List<Suspect> standing = keys.edit(delta.key());
        standing.removeIf(mark -> isSettledBy(delta, mark));
        standing.addAll(signs);
        for (Suspect mark : List.copyOf(standing)) {
          ChangelogEntry lookup = lookupSince(mark, delta.entries());
          if (lookup != null) {
            standing.remove(mark);
          }
          // A repair compares every row, and a sweep ends all that it did not read.
          if (lookup != null && lookup.op() == Op.READ && !lookup.isRepair()) {
            unexplained.add(mark);
          }
        }
      }
    }
    if (!unexplained.isEmpty()) {
      metadata.requireWholeTable();
    }
    boolean manyGaps =
        unexplained.stream().anyMatch(mark -> mark.reason() == Reason.GAP)
            && marks.hasAtLeast(MANY_GAPS, Reason.GAP);
    unexplained.forEach(mark -> doubtOtherRows(mark, manyGaps));
    marks.save(keys);
  }

  /**
   * A snapshot's read mends one key, but what marked it may have happened to all: a truncate, a
   * table or a column that was made anew, or whatever made so many gaps. The other rows then have
   * to be read too.
   */
  private void doubtOtherRows(Suspect ended, boolean manyGaps) {
    Reason reason = ended.reason();
    if (reason == Reason.INSERT_ON_LIVE_KEY
        || reason == Reason.COLUMN_RESET
        || (reason == Reason.GAP && manyGaps)) {
      doubts.doubtRowsBelow(
          ended.stream(), ended.position().inFirstGeneration(), System.currentTimeMillis());
    }
  }

  /** Marks keys that have a change which ranks too low for its time, each with its last entry. */
  void outranked(Map<Row, ChangelogEntry> lastEntries) throws SQLException {
    if (lastEntries.isEmpty()) {
      return;
    }
    KeyMarks keys = marks.ofKeys(lastEntries.keySet().stream());
    lastEntries.forEach(
        (key, last) -> keys.edit(key).add(Suspect.at(last, Reason.OUTRANKED, null)));
    marks.save(keys);
  }

  /** A late change that is older than the kept history is dropped, but it still closes its gap. */
  void closeGaps(List<Change> changes) throws SQLException {
    if (changes.isEmpty()) {
      return;
    }
    KeyMarks keys = marks.ofKeys(changes.stream().map(Change::key).distinct());
    for (Change change : changes) {
      if (keys.markedKeys().contains(change.key())) {
        Position position = change.positionIn(rules.epoch());
        keys.edit(change.key()).removeIf(mark -> mark.spans(position));
      }
    }
    marks.save(keys);
  }

  /** Ends the marks on rows that a truncate or a snapshot of this batch has ended. */
  void endMarks(List<TruncatePoint> points, List<Change> changes) throws SQLException {
    if (!points.isEmpty()) {
      endWhere(
          (mark, last) -> points.stream().anyMatch(point -> isEndedBy(point, mark)), page -> true);
    }
    Map<SourceStream, Change> lastIncremental = new HashMap<>();
    for (Change change : changes) {
      if (change.hints().contains(Hint.SNAPSHOT_END)) {
        endOfDeletedKeys(change, page -> true);
      } else if (change.hints().contains(Hint.INCREMENTAL)) {
        lastIncremental.put(change.stream(), change);
      }
    }
    for (Change read : lastIncremental.values()) {
      // It has no last read, so each batch looks, but only for as long as it finds such marks.
      endOfDeletedKeys(read, KeyMarks::anyCleared);
    }
  }

  /** A snapshot reads no deleted key, so the reads of others must speak for those. */
  private void endOfDeletedKeys(Change read, Predicate<KeyMarks> goesOn) throws SQLException {
    int stream = metadata.idOf(read.stream());
    TruncatePoint start =
        TruncatePoint.of(TruncatePoint.Cause.SNAPSHOT, read, stream, rules.epoch());
    endWhere(
        (mark, last) -> {
          boolean ends = last.isDelete() && start.ends(last);
          if (ends) {
            doubtOtherRows(mark, false);
          }
          return ends;
        },
        goesOn);
  }

  private static boolean isEndedBy(TruncatePoint point, Suspect mark) {
    return point.cause() == TruncatePoint.Cause.IGNORED
        ? isExplainedBy(point, mark)
        : mark.startsBelow(point);
  }

  /** A truncate that the settings kept from the state leaves live keys on purpose. */
  private static boolean isExplainedBy(TruncatePoint point, Suspect mark) {
    return mark.reason() == Reason.INSERT_ON_LIVE_KEY && mark.spans(point.position());
  }

  private void endWhere(BiPredicate<Suspect, ChangelogEntry> settled, Predicate<KeyMarks> goesOn)
      throws SQLException {
    marks.forEachPage(
        page -> {
          List<Row> keys = List.copyOf(page.markedKeys());
          if (!keys.isEmpty()) {
            metadata.requireWholeTable();
          }
          List<HistoryWindow> ends = log.ends(keys, false);
          for (int i = 0; i < keys.size(); i++) {
            ChangelogEntry last = ends.get(i).last();
            page.edit(keys.get(i)).removeIf(mark -> last == null || settled.test(mark, last));
          }
          marks.save(page);
        },
        goesOn);
  }

  private List<Suspect> signs(KeyDelta delta) throws SQLException {
    List<Suspect> signs = new ArrayList<>(0);
    List<ChangelogEntry> entries = delta.entries();
    // With no history, the entries that were kept are not each other's neighbours.
    int first = rules.keepsHistory() ? 1 : Math.max(1, entries.size() - delta.added().size());
    ChangelogEntry lastEvent = null;
    for (int i = 1; i < entries.size(); i++) {
      ChangelogEntry previous = entries.get(i - 1);
      lastEvent = previous.isRepair() ? lastEvent : previous;
      Suspect sign =
          i < first || entries.get(i).isRepair()
              ? null
              : signAfterAll(ImageChain.predecessors(previous, lastEvent), entries.get(i));
      if (sign != null) {
        signs.add(sign);
      }
    }
    ChangelogEntry current = delta.current();
    if (current != null && !current.derivation().unknown().isEmpty()) {
      String column = name(current.derivation().unknown().get(0));
      signs.add(Suspect.at(current, Reason.UNKNOWN_VALUE, column));
    }
    if (current != null && current.has(Flag.NO_IMAGE)) {
      signs.add(Suspect.at(current, Reason.NO_DOCUMENT, null));
    }
    return signs;
  }

  private @Nullable Suspect signAfterAll(List<ChangelogEntry> predecessors, ChangelogEntry next)
      throws SQLException {
    Suspect sign = null;
    for (ChangelogEntry previous : predecessors) {
      sign = sign(previous, next);
      if (sign == null) {
        break;
      }
    }
    return sign;
  }

  private @Nullable Suspect sign(ChangelogEntry previous, ChangelogEntry next) throws SQLException {
    if (ShardConflicts.meet(previous, next, rules)) {
      return Suspect.between(previous, next, Reason.SOURCES_MERGED, null);
    }
    if (!rules.streams().get(next.stream()).chains() || rules.truncatePointEnding(next) != null) {
      return null;
    }
    if (chain.insertsOnLiveKey(previous, next)) {
      Suspect sign = Suspect.between(previous, next, Reason.INSERT_ON_LIVE_KEY, null);
      // A tombstone has no position to end the mark with, if it comes from the other partition.
      boolean moved =
          rules.streams().get(next.stream()).deletesByTombstone()
              && !Objects.equals(previous.derivation().partition(), next.derivation().partition());
      TruncatePoint point = rules.truncatePoints().next(previous.position());
      return moved || (point != null && isExplainedBy(point, sign)) ? null : sign;
    }
    List<Integer> gap = chain.isLinked(previous, next) ? chain.gap(previous, next) : null;
    if (gap == null || (!gap.isEmpty() && mayBeMadeUp(previous, next, gap))) {
      return null;
    }
    Reason reason = chain.mayBeReset(next, gap) ? Reason.COLUMN_RESET : Reason.GAP;
    return Suspect.between(previous, next, reason, gap.isEmpty() ? null : name(gap.get(0)));
  }

  /**
   * Whether the source may have made up the before-image's values in these columns. PostgreSQL
   * fills what is outside the replica identity with blanks and defaults, and SQL Server leaves
   * large values out.
   */
  private boolean mayBeMadeUp(ChangelogEntry previous, ChangelogEntry next, List<Integer> columns) {
    Row before = Objects.requireNonNull(next.before());
    LogKind.BeforeImages images = rules.streams().get(next.stream()).kind().beforeImages();
    if (images == LogKind.BeforeImages.MAY_LACK_LARGE_VALUES) {
      return columns.stream()
          .allMatch(
              i -> before.get(i) == null && LARGE.contains(rules.columns().get(i).type().kind()));
    }
    if (images != LogKind.BeforeImages.MAY_BE_MADE_UP) {
      return false;
    }
    Predicate<Integer> blank =
        i -> before.get(i) == null || rules.columns().get(i).isBlank(before.get(i));
    Row after = next.after();
    if (after == null) {
      boolean partialIdentity =
          previous.op() == Op.UPDATE
              && previous.beforeOrigin() != null
              && previous.beforeOrigin() != BeforeImageOrigin.EVENT;
      return partialIdentity || columns.stream().anyMatch(blank);
    }
    List<Integer> changed =
        rules.comparison().differences(Objects.requireNonNull(previous.after()), after);
    return columns.stream().allMatch(blank.and(i -> !changed.contains(i)));
  }

  /** What is still wrong is found again among the delta's signs. */
  private static boolean isSettledBy(KeyDelta delta, Suspect mark) {
    return switch (mark.reason()) {
      case UNKNOWN_VALUE, NO_DOCUMENT -> true;
      case OUTRANKED -> addedEvents(delta).anyMatch(e -> e.position().isAfter(mark.position()));
      default ->
          addedEvents(delta).anyMatch(e -> mark.spans(e.position()) || hasMovedFrom(e, mark))
              || delta.removed().stream().anyMatch(e -> e.position().equals(mark.position()));
    };
  }

  private static Stream<ChangelogEntry> addedEvents(KeyDelta delta) {
    return delta.added().stream().filter(entry -> !entry.isRepair());
  }

  /** Whether the entry that showed the sign has made way for another. */
  private static boolean hasMovedFrom(ChangelogEntry entry, Suspect mark) {
    return entry.ownPosition().equals(mark.position())
        && entry.op() == Op.UPDATE
        && !entry.has(Flag.MAY_BE_RESENT);
  }

  /** Where a snapshot or a repair has looked the key up since the mark was raised, if one has. */
  private static @Nullable ChangelogEntry lookupSince(Suspect mark, List<ChangelogEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.isLookup() && entry.position().isAfter(mark.position()))
        .findFirst()
        .orElse(null);
  }

  private String name(int column) {
    return rules.columns().get(column).name();
  }
}
