package io.afterimage.store;

import io.afterimage.change.Arrival;
import io.afterimage.change.Change;
import io.afterimage.change.Cut;
import io.afterimage.change.Op;
import io.afterimage.change.OperatorException;
import io.afterimage.change.Restarts;
import io.afterimage.change.Row;
import io.afterimage.change.Shape;
import io.afterimage.change.Suspect;
import io.afterimage.change.TableRules;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.sql.Transactions;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies changes to their logs, their state and their progress, under their tables' locks. */
final class BatchWriter {
  private final Session session;
  private final Catalog catalog;
  private final WriteOptions options;
  private final StateObserver observer;
  private final SqlTable progressTable;
  private final Map<String, Ledger> ledgers = new HashMap<>();
  private final String connector;

  /** Whether a snapshot may be due. At first, another task may have died before it could look. */
  private boolean news = true;

  BatchWriter(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateObserver observer,
      String connector) {
    this.connector = connector;
    this.session = session;
    this.catalog = catalog;
    this.options = options;
    this.observer = observer;
    progressTable = new Bookkeeping(session.dialect()).progress();
  }

  /** What is done under the locks. It may be run more than once. */
  @FunctionalInterface
  interface Work {
    void run(Map<String, Layout> layouts, Map<String, Tally> tallies) throws SQLException;
  }

  /**
   * Makes the tables fit their shapes, and then does the work in one transaction, as the only
   * writer of those tables and of all that is derived from them.
   */
  Map<String, Tally> transact(Map<String, List<Shape>> tables, Work work) throws SQLException {
    for (Map.Entry<String, List<Shape>> table : tables.entrySet()) {
      catalog.prepare(table.getKey(), table.getValue());
    }
    for (int attempt = 1; ; attempt++) {
      observer.prepare(session, catalog, tables::containsKey);
      try {
        return transactOnce(tables.keySet(), work);
      } catch (TableWork.NullsNeeded needed) {
        catalog.allowNull(needed.table, needed.places);
      } catch (SQLTransactionRollbackException outrun) {
        // Another task changed a view, or won a deadlock: neither calls for a pause.
        if (attempt > 2) {
          throw outrun;
        }
      }
    }
  }

  private Map<String, Tally> transactOnce(Set<String> tables, Work work) throws SQLException {
    Set<String> locked = new TreeSet<>();
    tables.forEach(table -> locked.addAll(observer.lockedWith(table)));
    Map<String, Tally> tallies = new HashMap<>();
    try {
      session.begin();
      work.run(locked.isEmpty() ? Map.of() : catalog.lock(locked), tallies);
      session.commit();
      return tallies;
    } catch (SQLException | RuntimeException e) {
      // What the ledgers remember may never have been stored.
      ledgers.clear();
      Transactions.rollBackAfter(session, e);
      throw e;
    }
  }

  /**
   * Writes changes to their tables.
   *
   * @param changes in order of arrival, fitted to their layouts
   * @param layouts from {@link #transact}
   */
  void write(List<Change> changes, Map<String, Layout> layouts, Map<String, Tally> tallies)
      throws SQLException {
    Map<String, List<Change>> byTable = new LinkedHashMap<>();
    for (Change change : changes) {
      byTable.computeIfAbsent(change.table(), table -> new ArrayList<>()).add(change);
    }
    write(byTable, layouts, tallies);
  }

  /**
   * Deals with the snapshots that are due. Call it after a commit, so that of two tasks that each
   * wrote half of the evidence, one sees both.
   */
  void settleSnapshots(Map<String, Tally> tallies) throws SQLException {
    if (!news) {
      return;
    }
    Map<String, List<Shape>> tables = new TreeMap<>();
    Map<String, List<Change>> nothing = new TreeMap<>();
    for (Row snapshot : Snapshots.due(session, connector)) {
      tables.put(Cells.text(snapshot, 0), List.of());
      nothing.put(Cells.text(snapshot, 0), List.of());
    }
    session.rollback();
    if (!tables.isEmpty()) {
      Tally.addAll(tallies, transact(tables, (layouts, own) -> write(nothing, layouts, own)));
    }
    news = false;
  }

  private void write(
      Map<String, List<Change>> byTable, Map<String, Layout> layouts, Map<String, Tally> tallies)
      throws SQLException {
    Map<String, Progress> stored = Progress.read(session, byTable.keySet());
    List<Row> moved = new ArrayList<>();
    for (String table : parentsFirst(byTable.keySet(), layouts)) {
      Ledger ledger = ledger(table, stored.getOrDefault(table, Progress.NONE));
      Tally tally = tallies.computeIfAbsent(table, name -> new Tally());
      write(Objects.requireNonNull(byTable.get(table)), layouts.get(table), ledger, tally);
      ledger.saveRevision();
      Progress progress = ledger.advanced(options, System.currentTimeMillis());
      if (progress != null) {
        moved.add(progress.toRow(table));
        tally.reached(progress.latest());
      }
    }
    session.upsert(progressTable, moved);
  }

  private Ledger ledger(String table, Progress stored) throws SQLException {
    if (stored.epoch() > options.epoch()) {
      throw new OperatorException(
          "Table %s was written with position.epoch=%d, so changes of epoch %d would all rank as old. Set position.epoch=%d."
              .formatted(table, stored.epoch(), options.epoch(), stored.epoch()));
    }
    Ledger ledger = ledgers.get(table);
    if (ledger == null || !ledger.resume(stored)) {
      ledger = Ledger.read(session, table, stored);
      ledgers.put(table, ledger);
    }
    return ledger;
  }

  /** A table has no layout while only truncates have come for it. */
  private void write(List<Change> changes, @Nullable Layout layout, Ledger ledger, Tally tally)
      throws SQLException {
    List<Change> rows = new ArrayList<>(changes.size());
    List<Cut> cuts = new ArrayList<>();
    for (Change sent : changes) {
      Change change = OffsetOrder.keep(sent, ledger);
      if (change.op() != Op.TOMBSTONE) {
        ledger.idOf(change.origin());
      }
      if (change.op() == Op.TRUNCATE) {
        truncate(change, ledger, cuts, tally);
      }
      if (change.op() != Op.TRUNCATE || (layout != null && layout.keyColumns().length == 0)) {
        rows.add(change);
      }
    }
    if (layout != null) {
      keepOutermostTruncates(cuts);
      news |= ledger.snapshots().follow(rows, layout, options, connector, cuts);
      TableRules rules = ledger.rules(layout, options);
      Suspects suspects = new Suspects(session, layout);
      Budget budget = ledger.budget(layout, options);
      TableWriter.of(
              new TableWork(
                  session, layout, ledger, rules, budget, options, observer, tally, suspects))
          .write(rows, cuts);
      if (layout.keyColumns().length == 0) {
        // With no key, an entry's images are just its change's.
        rows.forEach(change -> Stream.of(change.before(), change.after()).forEach(budget::note));
      }
      if (budget.save()) {
        ledger.revise();
      }
      if (changes.stream().anyMatch(change -> OffsetOrder.failsFor(change, ledger))) {
        suspects.raise(Suspect.Reason.PARTITIONS_APART, null);
      }
      for (Cut cut : cuts) {
        // A snapshot from before the gap was found may have had reads in it.
        if (cut.reason() != Cut.Reason.IGNORED && ledger.origins().size() == 1) {
          suspects.endIfBefore(Suspect.Reason.RECORDS_GONE, cut.stamp().capturedTsMs());
        }
      }
      ledger.snapshots().save(connector);
      tally.count(suspects);
    }
  }

  private void truncate(Change change, Ledger ledger, List<Cut> cuts, Tally tally)
      throws SQLException {
    int origin = ledger.idOf(change.origin());
    if (ledger.cuts().areRepeatedBy(change, origin, options.epoch())) {
      tally.count(change, Arrival.REPEAT);
      return;
    }
    Cut.Reason reason = options.truncates() ? Cut.Reason.TRUNCATE : Cut.Reason.IGNORED;
    Cut cut = Cut.of(reason, change, origin, options.epoch());
    if (ledger.add(cut)) {
      cuts.add(cut);
    }
    Progress before = ledger.progress();
    boolean restarted =
        ledger.hasOneLog()
            && before.highest().isAfter(cut.position())
            && Restarts.outdates(change, before.latest());
    if (restarted && options.stopOnRestart()) {
      throw new PositionRestartException(change, options.epoch());
    }
    tally.count(change, restarted ? Arrival.RESTARTED : Arrival.NEW);
    ledger.advance(cut.position(), cut.stamp());
  }

  /**
   * Of one origin's truncates, the highest ends all the rows that the others end, and the lowest
   * shows how far back they reach. So a batch needs no pass over its table for those between.
   */
  private static void keepOutermostTruncates(List<Cut> cuts) {
    Set<Cut> inner = new HashSet<>();
    for (List<Cut> ofOrigin :
        cuts.stream()
            .filter(cut -> cut.reason() == Cut.Reason.TRUNCATE)
            .sorted(Comparator.comparing(Cut::position))
            .collect(Collectors.groupingBy(Cut::origin))
            .values()) {
      inner.addAll(ofOrigin.subList(1, Math.max(1, ofOrigin.size() - 1)));
    }
    cuts.removeIf(inner::contains);
  }

  /** New rows then usually find the rows that their foreign keys point to. */
  static Collection<String> parentsFirst(Set<String> tables, Map<String, Layout> layouts) {
    Map<TableName, Layout> byState = new HashMap<>();
    layouts.values().forEach(layout -> byState.put(layout.state().name(), layout));
    Set<String> ordered = new LinkedHashSet<>();
    Set<String> visited = new HashSet<>();
    for (String table : tables) {
      addAfterParents(table, layouts.get(table), byState, visited, ordered);
    }
    ordered.retainAll(tables);
    return ordered;
  }

  private static void addAfterParents(
      String table,
      @Nullable Layout layout,
      Map<TableName, Layout> byState,
      Set<String> visited,
      Set<String> ordered) {
    if (!visited.add(table)) {
      return;
    }
    for (TableName name : layout == null ? Set.<TableName>of() : layout.parents()) {
      Layout parent = byState.get(name);
      if (parent != null) {
        addAfterParents(parent.name(), parent, byState, visited, ordered);
      }
    }
    ordered.add(table);
  }
}
