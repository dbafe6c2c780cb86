package io.afterimage.store;

import io.afterimage.change.BadRecordException;
import io.afterimage.change.Change;
import io.afterimage.change.Copies;
import io.afterimage.change.Cut;
import io.afterimage.change.Delivery;
import io.afterimage.change.Entry;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.Row;
import io.afterimage.schema.Layout;
import io.afterimage.schema.LogColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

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
    boolean refill = false;
    for (Cut cut : cuts) {
      if (cut.reason() == Cut.Reason.TRUNCATE && work.ledger().endsAll(cut)) {
        bag.clear();
      } else if (cut.reason() == Cut.Reason.TRUNCATE) {
        refill = true;
      } else if (cut.reason() == Cut.Reason.SNAPSHOT) {
        refill |= layout.adopted() || hasEntriesBelow(cut);
      }
    }
    List<Entry> added = log(changes);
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
    if (refill) {
      refill();
    } else {
      bag.apply(live, work.ledger().progress().highest());
    }
    for (Cut cut : work.ledger().unlogged()) {
      // A first snapshot replaces nothing, and the changelog need not say that it did.
      if (cut.reason() != Cut.Reason.SNAPSHOT || ending.contains(cut)) {
        Row id = Row.of(cut.origin() + " " + cut.position());
        session.insert(layout.log(), List.of(rows.row(id, cut.entry())));
        work.ledger().markLogged(cut);
      }
    }
  }

  /** Makes the state again from the entries that no cut has ended. */
  void refill() throws SQLException {
    bag.clear();
    SqlTable log = rows.byPosition();
    List<Row> page = session.page(log, null, PAGE);
    while (!page.isEmpty()) {
      List<Entry> entries = page.stream().map(rows::entry).toList();
      bag.apply(
          entries.stream()
              .filter(entry -> entry.op() != Op.TRUNCATE && work.rules().cutEnding(entry) == null)
              .toList(),
          work.ledger().highest());
      Row last = page.get(page.size() - 1);
      page = session.page(log, last.select(new int[] {0, 1}), PAGE);
    }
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
  private List<Entry> log(List<Change> changes) throws SQLException {
    Map<Row, List<Change>> byId = new LinkedHashMap<>();
    for (Change change : changes) {
      requireBefore(change);
      byId.computeIfAbsent(Row.of(idOf(change)), id -> new ArrayList<>(1)).add(change);
    }
    List<Row> ids = List.copyOf(byId.keySet());
    List<Copies> copies = Stream.generate(Copies::new).limit(ids.size()).toList();
    SqlTable bare = layout.log().withColumns(rows.ownColumns());
    session.lookup(bare, ids, (row, i) -> copies.get(i).add(EntryRows.bare(row)));

    List<Entry> added = new ArrayList<>();
    List<Row> inserted = new ArrayList<>();
    List<Row> claimed = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      Row id = ids.get(i);
      Map<Position, Entry> fresh = new LinkedHashMap<>();
      Map<Position, Entry> changed = new LinkedHashMap<>();
      for (Change change : Objects.requireNonNull(byId.get(id))) {
        int origin = work.ledger().idOf(change.origin());
        Copies.Match match = copies.get(i).match(change, origin, work.rules());
        work.count(change, match.arrival());
        Entry entry = match.entry();
        if (entry != null) {
          boolean isNew = match.isNew() || fresh.containsKey(entry.position());
          (isNew ? fresh : changed).put(entry.position(), entry);
        }
      }
      for (Entry entry : fresh.values()) {
        added.add(entry);
        inserted.add(rows.row(id, entry));
        work.tally().count(entry);
        work.ledger().advance(entry.position(), entry.stamp());
      }
      changed
          .values()
          .forEach(
              entry ->
                  claimed.add(
                      Row.of(id.get(0), entry.position().text(), entry.derivation().text())));
    }
    SqlTable byPosition = rows.byPosition();
    List<SqlColumn> columns = new ArrayList<>(byPosition.key());
    columns.add(rows.column(LogColumn.DERIVATION));
    session.update(byPosition.withColumns(columns), claimed);
    session.insert(layout.log(), inserted);
    return added;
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
