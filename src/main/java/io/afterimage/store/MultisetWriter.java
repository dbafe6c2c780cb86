package io.afterimage.store;

import io.afterimage.change.BadRecordException;
import io.afterimage.change.Change;
import io.afterimage.change.Copies;
import io.afterimage.change.Cut;
import io.afterimage.change.Delivery;
import io.afterimage.change.Derivation;
import io.afterimage.change.Entry;
import io.afterimage.change.Images;
import io.afterimage.change.Op;
import io.afterimage.change.PartitionMark;
import io.afterimage.change.Position;
import io.afterimage.change.Row;
import io.afterimage.change.Snapshot;
import io.afterimage.change.Suspect;
import io.afterimage.schema.Layout;
import io.afterimage.schema.LogColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Writes to a table with no key. Its state is a bag of rows: each change adds its after-image and
 * takes away one copy of its before-image, which gives the same bag in any order. The log removes
 * the repeats.
 */
final class MultisetWriter implements TableWriter {
  private static final int PAGE = 1000;

  private final TableWork work;
  private final Session session;
  private final Layout layout;
  private final EntryRows rows;
  private final Bag bag;

  MultisetWriter(TableWork work) {
    this.work = work;
    session = work.session();
    layout = work.layout();
    rows = new EntryRows(layout);
    bag = new Bag(work);
  }

  @Override
  public void write(List<Change> changes, List<Cut> cuts) throws SQLException {
    Snapshots snapshots = work.ledger().snapshots();
    boolean refill = withdraw(snapshots.withdrawn());
    for (Cut cut : cuts) {
      if (cut.reason() == Cut.Reason.TRUNCATE && work.ledger().endsAll(cut)) {
        bag.clear();
      } else if (cut.reason() == Cut.Reason.TRUNCATE) {
        refill = true;
      } else if (cut.reason() == Cut.Reason.SNAPSHOT) {
        refill |= layout.adopted() || hasEntriesBelow(cut);
      }
    }
    PartitionMarks marks = new PartitionMarks(work);
    List<Entry> added = log(changes, marks);
    marks.save();
    Set<Cut> ending = new HashSet<>(refill ? cuts : List.of());
    List<Entry> live = new ArrayList<>();
    for (Entry entry : added) {
      Cut cut = work.rules().cutEnding(entry);
      if (cut == null) {
        live.add(entry);
      } else {
        ending.add(cut);
      }
    }
    boolean rereads = refill && refill();
    if (!refill) {
      bag.apply(live, work.ledger().progress().highest());
    }
    for (Cut cut : work.ledger().unlogged()) {
      // A first snapshot replaces nothing, and the changelog need not say that it did.
      if (cut.reason() != Cut.Reason.SNAPSHOT || ending.contains(cut)) {
        session.insert(layout.log(), List.of(rows.row(idOf(cut), cut.entry())));
        work.ledger().markLogged(cut);
      }
    }
    if (refill || snapshots.closed() || !cuts.isEmpty() || precedesASnapshot(live)) {
      settleReads(rereads, cuts, marks);
    }
    bag.markDebts();
  }

  private static Row idOf(Cut cut) {
    return Row.of(cut.origin() + " " + cut.position());
  }

  /** Takes back cuts that were made by mistake, and says whether there were any. */
  private boolean withdraw(List<Cut> cuts) throws SQLException {
    session.delete(layout.log(), cuts.stream().map(MultisetWriter::idOf).toList());
    for (Cut cut : cuts) {
      boolean pruned = Horizon.read(session, layout.name()).isPresent();
      if ((layout.adopted() || pruned) && !work.ledger().cutsFrom(cut.origin(), cut.position())) {
        work.suspects().raise(Suspect.Reason.ROWS_REPLACED, null);
      }
    }
    return !cuts.isEmpty();
  }

  /** Whether any of the entries is below a snapshot that is over, or is one of its reads. */
  private boolean precedesASnapshot(List<Entry> entries) throws SQLException {
    for (Snapshot snapshot : latestSnapshots()) {
      if (entries.stream()
          .anyMatch(
              entry ->
                  entry.origin() == snapshot.cut().origin()
                      && !snapshot.isPassedBy(entry.position()))) {
        return true;
      }
    }
    return false;
  }

  private List<Snapshot> latestSnapshots() throws SQLException {
    List<Snapshot> latest = new ArrayList<>();
    for (int origin = 0; origin < work.rules().origins().size(); origin++) {
      work.ledger().snapshots().latest(origin, Snapshot::isOver).ifPresent(latest::add);
    }
    return latest;
  }

  /**
   * Sees to it that no snapshot doubles a row, and marks the table where that is in doubt.
   *
   * @param rereads whether a cut may have ended the copies for which reads were not applied
   */
  private void settleReads(boolean rereads, List<Cut> cuts, PartitionMarks marks)
      throws SQLException {
    boolean mayDouble = rereads;
    for (Snapshot snapshot : latestSnapshots()) {
      Cut cut = snapshot.cut();
      mayDouble |=
          snapshot.repeated()
              || (!work.ledger().cutsFrom(cut.origin(), cut.position())
                  && (layout.adopted() || hasEntriesBelow(cut)));
    }
    boolean isBag = work.options().mode() != WriteOptions.Mode.INSERT;
    work.suspects()
        .set(Suspect.Reason.UNREAD_ROWS, isBag && mayDouble && new Rereads(work, bag).settle());
    work.suspects().set(Suspect.Reason.SNAPSHOT_SENT_TWICE, isBag && marks.hasUnclearAttempt());
    for (Cut cut : cuts) {
      if (cut.reason() != Cut.Reason.IGNORED
          && latestSnapshots().stream()
              .noneMatch(each -> each.position().isAfter(cut.position()))) {
        work.suspects().end(Suspect.Reason.ROWS_REPLACED);
      }
    }
  }

  /**
   * Makes the state again from the entries that no cut has ended, and says whether any is a read
   * that is not applied.
   */
  private boolean refill() throws SQLException {
    boolean rereads = false;
    bag.clear();
    SqlTable log = rows.byPosition();
    Position applied = Position.START;
    int limit = Math.min(PAGE, work.budget().entriesPerRead());
    List<Row> page = session.page(log, null, limit);
    while (!page.isEmpty()) {
      List<Entry> entries =
          page.stream()
              .map(rows::entry)
              .filter(entry -> entry.op() != Op.TRUNCATE && work.rules().cutEnding(entry) == null)
              .toList();
      bag.apply(entries, applied);
      for (Entry entry : entries) {
        rereads |= entry.op() == Op.READ && entry.has(Derivation.Flag.NOT_APPLIED);
        applied = entry.position().isAfter(applied) ? entry.position() : applied;
      }
      Row last = page.get(page.size() - 1);
      page = session.page(log, last.select(new int[] {0, 1}), limit);
    }
    return rereads;
  }

  private boolean hasEntriesBelow(Cut cut) throws SQLException {
    SqlColumn position = rows.column(LogColumn.POSITION);
    String sql =
        "SELECT %s FROM %s WHERE %s < %s LIMIT 1"
            .formatted(
                session.selectList(null, List.of(position)),
                session.dialect().quote(layout.log().name()),
                session.dialect().quote(position.name()),
                session.marker(position));
    return !session
        .query(sql, List.of(position), List.of(position), Row.of(cut.position().text()))
        .isEmpty();
  }

  /** Logs the changes that are new, and gives their entries. */
  private List<Entry> log(List<Change> changes, PartitionMarks marks) throws SQLException {
    Iterator<Copies> copies =
        copiesOf(changes.stream().filter(change -> change.op() != Op.TRUNCATE).toList()).iterator();
    Map<Row, Copies.Copy> fresh = new LinkedHashMap<>();
    Map<Row, Row> claimed = new LinkedHashMap<>();
    for (Change change : changes) {
      int origin = work.ledger().idOf(change.origin());
      PartitionMark mark = marks.after(change, origin);
      if (change.op() == Op.TRUNCATE) {
        continue;
      }
      Copies.Match match = match(change, origin, copies.next(), mark);
      work.count(change, match.arrival());
      Copies.Copy copy = match.copy();
      if (copy != null) {
        Row place = copy.id().followedBy(copy.entry().position().text());
        if (match.isNew() || fresh.containsKey(place)) {
          fresh.put(place, copy);
        } else {
          claimed.put(place, place.followedBy(copy.entry().derivation().text()));
        }
      }
    }
    session.update(rows.derivations(), List.copyOf(claimed.values()));
    session.insert(
        layout.log(),
        fresh.values().stream().map(copy -> rows.row(copy.id(), copy.entry())).toList());
    List<Entry> added = fresh.values().stream().map(Copies.Copy::entry).toList();
    for (Entry entry : added) {
      work.tally().count(entry);
      work.ledger().advance(entry.position(), entry.stamp());
    }
    return added;
  }

  private Copies.Match match(Change change, int origin, Copies copies, PartitionMark mark)
      throws SQLException {
    if (change.op() != Op.READ) {
      return copies.match(change, origin, mark, work.rules());
    }
    Snapshots snapshots = work.ledger().snapshots();
    Snapshot snapshot = snapshots.of(change, origin, work.options().epoch());
    Copies.Match match = copies.matchRead(change, origin, mark, snapshot, work.rules());
    if (snapshot != null
        && match.copy() != null
        && !match.copy().entry().derivation().carriers().isEmpty()) {
      snapshots.markRepeated(snapshot);
    }
    return match;
  }

  /** For each change, the entries that look like it. */
  private List<Copies> copiesOf(List<Change> changes) throws SQLException {
    Retype retype = Retype.of(work, bag);
    Map<String, Copies> byId = new HashMap<>();
    Map<String, Change> older = new HashMap<>();
    List<Copies> copies = new ArrayList<>(changes.size());
    for (Change change : changes) {
      requireBefore(change);
      String id = idOf(change);
      copies.add(byId.computeIfAbsent(id, key -> new Copies(Row.of(key))));
      if (retype.mayFollow(change, work)) {
        // An id stands for one image, whatever the other is.
        older.put(
            id,
            change.after() == null ? change : change.withRows(change.key(), null, change.after()));
      }
    }
    List<Row> ids = byId.keySet().stream().sorted().map(Row::of).toList();
    session.lookup(
        layout.log(),
        ids,
        (row, i) ->
            Objects.requireNonNull(byId.get(Cells.text(ids.get(i), 0)))
                .add(new Copies.Copy(ids.get(i), rows.entry(row))));
    Map<String, List<Copies.Copy>> near =
        Retype.entriesUnder(
            older.keySet().stream()
                .map(Retype::prefixOf)
                .collect(Collectors.toCollection(TreeSet::new)),
            work);
    older.forEach(
        (id, change) ->
            near.getOrDefault(Retype.prefixOf(id), List.of()).stream()
                .filter(copy -> !id.equals(copy.id().get(0)))
                .filter(copy -> Images.holds(copy.entry(), change, work.rules()))
                .forEach(Objects.requireNonNull(byId.get(id))::add));
    return copies;
  }

  private void requireBefore(Change change) {
    boolean removes =
        work.options().mode() != WriteOptions.Mode.INSERT
            && (change.op() == Op.DELETE
                || (change.op() == Op.UPDATE && !change.origin().ordersByOffset()));
    if (removes && change.before() == null) {
      throw new BadRecordException(
          "Table %s has no key and the change has no before-image, so its row cannot be found. Name"
                  .formatted(layout.name())
              + " the key in primary.key.fields, or have the source send whole before-images"
              + " (REPLICA IDENTITY FULL).");
    }
  }

  /**
   * What the copies of a change share. The reads of a snapshot all have one position, so only their
   * records tell them apart.
   */
  private String idOf(Change change) throws SQLException {
    Delivery delivery = change.delivery();
    String which =
        change.op() == Op.READ
            ? delivery.partition() + "-" + delivery.offset()
            : Bag.hash(change.after() == null ? change.before() : change.after(), layout.columns());
    return work.ledger().idOf(change.origin()) + " " + change.identity() + " " + which;
  }
}
