package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.Suspect;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.PositionResetDetector;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.ReadBudget;
import io.afterimage.store.keyed.KeyedWriter;
import io.afterimage.store.keyless.KeylessWriter;
import io.afterimage.store.table.DmsOffsetOrder;
import io.afterimage.store.table.PositionRestartException;
import io.afterimage.store.table.SnapshotTracker;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.store.table.SuspectMarks;
import io.afterimage.store.table.TableContext;
import io.afterimage.store.table.TableMetadata;
import io.afterimage.store.table.TableStats;
import io.afterimage.store.table.TableWriter;
import io.afterimage.types.Row;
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
public final class BatchWriter {
  private final Session session;
  private final Catalog catalog;
  private final WriteOptions options;
  private final StateWriteListener listener;
  private final SqlTable progressTable;
  private final Map<String, TableMetadata> metadataByTable = new HashMap<>();
  private final String connector;

  /** Whether a snapshot may be due. At first, another task may have died before it could look. */
  private boolean news = true;

  BatchWriter(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateWriteListener listener,
      String connector) {
    this.connector = connector;
    this.session = session;
    this.catalog = catalog;
    this.options = options;
    this.listener = listener;
    progressTable = new Bookkeeping(session.dialect()).progress();
  }

  /** What is done under the locks. It may be run more than once. */
  @FunctionalInterface
  public interface Work {
    void run(Map<String, Layout> layouts, Map<String, TableStats> tableStats) throws SQLException;
  }

  /**
   * Makes the tables fit their shapes, and then does the work in one transaction, as the only
   * writer of those tables and of all that is derived from them.
   */
  public Map<String, TableStats> transact(Map<String, List<RowSchema>> tables, Work work)
      throws SQLException {
    for (Map.Entry<String, List<RowSchema>> table : tables.entrySet()) {
      catalog.prepare(table.getKey(), table.getValue());
    }
    for (int attempt = 1; ; attempt++) {
      listener.prepare(session, catalog, tables::containsKey);
      try {
        return transactOnce(tables.keySet(), work);
      } catch (TableContext.NullsNeeded needed) {
        catalog.allowNull(needed.table, needed.indexes);
      } catch (SQLTransactionRollbackException outrun) {
        // Another task changed a view, or won a deadlock: neither calls for a pause.
        if (attempt > 2) {
          throw outrun;
        }
      }
    }
  }

  private Map<String, TableStats> transactOnce(Set<String> tables, Work work) throws SQLException {
    Set<String> locked = new TreeSet<>();
    tables.forEach(table -> locked.addAll(listener.lockedWith(table)));
    Map<String, TableStats> tableStats = new HashMap<>();
    try {
      session.begin();
      work.run(locked.isEmpty() ? Map.of() : catalog.lock(locked), tableStats);
      session.commit();
      return tableStats;
    } catch (SQLException | RuntimeException e) {
      // What the ledgers remember may never have been stored.
      metadataByTable.clear();
      session.rollback();
      throw e;
    }
  }

  /**
   * Writes changes to their tables.
   *
   * @param changes in order of arrival, fitted to their layouts
   * @param layouts from {@link #transact}
   */
  public void write(
      List<Change> changes, Map<String, Layout> layouts, Map<String, TableStats> tableStats)
      throws SQLException {
    Map<String, List<Change>> byTable = new LinkedHashMap<>();
    for (Change change : changes) {
      byTable.computeIfAbsent(change.table(), table -> new ArrayList<>()).add(change);
    }
    write(byTable, layouts, tableStats);
  }

  /**
   * Deals with the snapshots that are due. Call it after a commit, so that of two tasks that each
   * wrote half of the evidence, one sees both.
   */
  void settleSnapshots(Map<String, TableStats> tableStats) throws SQLException {
    if (!news) {
      return;
    }
    Map<String, List<RowSchema>> tables = new TreeMap<>();
    Map<String, List<Change>> nothing = new TreeMap<>();
    for (Row snapshot : SnapshotTracker.due(session, connector)) {
      tables.put(Cells.text(snapshot, 0), List.of());
      nothing.put(Cells.text(snapshot, 0), List.of());
    }
    session.rollback();
    if (!tables.isEmpty()) {
      TableStats.addAll(
          tableStats, transact(tables, (layouts, own) -> write(nothing, layouts, own)));
    }
    news = false;
  }

  private void write(
      Map<String, List<Change>> byTable,
      Map<String, Layout> layouts,
      Map<String, TableStats> tableStats)
      throws SQLException {
    Map<String, TableProgress> stored = TableProgress.read(session, byTable.keySet());
    List<Row> moved = new ArrayList<>();
    for (String table : parentsFirst(byTable.keySet(), layouts)) {
      TableMetadata metadata = ledger(table, stored.getOrDefault(table, TableProgress.NONE));
      TableStats stats = tableStats.computeIfAbsent(table, name -> new TableStats());
      write(Objects.requireNonNull(byTable.get(table)), layouts.get(table), metadata, stats);
      metadata.saveRevision();
      TableProgress progress = metadata.advanced(options, System.currentTimeMillis());
      if (progress != null) {
        moved.add(progress.toRow(table));
        stats.reached(progress.latest());
      }
    }
    session.upsert(progressTable, moved);
  }

  private TableMetadata ledger(String table, TableProgress stored) throws SQLException {
    if (stored.epoch() > options.epoch()) {
      throw new OperatorException(
          "Table %s was written with position.epoch=%d, so changes of epoch %d would all rank as old. Set position.epoch=%d."
              .formatted(table, stored.epoch(), options.epoch(), stored.epoch()));
    }
    TableMetadata metadata = metadataByTable.get(table);
    if (metadata == null || !metadata.resume(stored)) {
      metadata = TableMetadata.read(session, table, stored);
      metadataByTable.put(table, metadata);
    }
    return metadata;
  }

  /** A table has no layout while only truncates have come for it. */
  private void write(
      List<Change> changes, @Nullable Layout layout, TableMetadata metadata, TableStats stats)
      throws SQLException {
    List<Change> rows = new ArrayList<>(changes.size());
    List<TruncatePoint> points = new ArrayList<>();
    for (Change sent : changes) {
      Change change = DmsOffsetOrder.keep(sent, metadata);
      if (change.op() != Op.TOMBSTONE) {
        metadata.idOf(change.stream());
      }
      if (change.op() == Op.TRUNCATE) {
        truncate(change, metadata, points, stats);
      }
      if (change.op() != Op.TRUNCATE || (layout != null && layout.keyColumns().length == 0)) {
        rows.add(change);
      }
    }
    if (layout != null) {
      keepOutermostTruncates(points);
      news |= metadata.snapshots().follow(rows, layout, options, connector, points);
      TableRules rules = metadata.rules(layout, options);
      SuspectMarks suspects = new SuspectMarks(session, layout);
      ReadBudget budget = metadata.budget(layout, options);
      TableContext table =
          new TableContext(
              session, layout, metadata, rules, budget, options, listener, stats, suspects);
      TableWriter writer =
          layout.keyColumns().length == 0 ? new KeylessWriter(table) : new KeyedWriter(table);
      writer.write(rows, points);
      if (layout.keyColumns().length == 0) {
        // With no key, an entry's images are just its change's.
        rows.forEach(change -> Stream.of(change.before(), change.after()).forEach(budget::note));
      }
      if (budget.save()) {
        metadata.revise();
      }
      if (changes.stream().anyMatch(change -> DmsOffsetOrder.failsFor(change, metadata))) {
        suspects.raise(Suspect.Reason.PARTITIONS_APART, null);
      }
      for (TruncatePoint point : points) {
        // A snapshot from before the gap was found may have had reads in it.
        if (point.reason() != TruncatePoint.Reason.IGNORED && metadata.origins().size() == 1) {
          suspects.endIfBefore(Suspect.Reason.RECORDS_GONE, point.source().capturedTsMs());
        }
      }
      metadata.snapshots().save(connector);
      stats.count(suspects);
    }
  }

  private void truncate(
      Change change, TableMetadata metadata, List<TruncatePoint> points, TableStats stats)
      throws SQLException {
    int origin = metadata.idOf(change.stream());
    if (metadata.cuts().areRepeatedBy(change, origin, options.epoch())) {
      stats.count(change, Arrival.DUPLICATE);
      return;
    }
    TruncatePoint.Reason reason =
        options.truncates() ? TruncatePoint.Reason.TRUNCATE : TruncatePoint.Reason.IGNORED;
    TruncatePoint point = TruncatePoint.of(reason, change, origin, options.epoch());
    if (metadata.add(point)) {
      points.add(point);
    }
    TableProgress before = metadata.progress();
    boolean restarted =
        metadata.hasOneLog()
            && before.highest().isAfter(point.position())
            && PositionResetDetector.outdates(change, before.latest());
    if (restarted && options.stopOnRestart()) {
      throw new PositionRestartException(change, options.epoch());
    }
    stats.count(change, restarted ? Arrival.RESTARTED : Arrival.NEW);
    metadata.advance(point.position(), point.source());
  }

  /**
   * Of one origin's truncates, the highest ends all the rows that the others end, and the lowest
   * shows how far back they reach. So a batch needs no pass over its table for those between.
   */
  private static void keepOutermostTruncates(List<TruncatePoint> points) {
    Set<TruncatePoint> inner = new HashSet<>();
    for (List<TruncatePoint> ofOrigin :
        points.stream()
            .filter(point -> point.reason() == TruncatePoint.Reason.TRUNCATE)
            .sorted(Comparator.comparing(TruncatePoint::position))
            .collect(Collectors.groupingBy(TruncatePoint::stream))
            .values()) {
      inner.addAll(ofOrigin.subList(1, Math.max(1, ofOrigin.size() - 1)));
    }
    points.removeIf(inner::contains);
  }

  /** New rows then usually find the rows that their foreign keys point to. */
  public static Collection<String> parentsFirst(Set<String> tables, Map<String, Layout> layouts) {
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
