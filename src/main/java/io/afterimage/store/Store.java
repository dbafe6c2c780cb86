package io.afterimage.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.SchemaCollector;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.SourceDdlLog;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.erasure.ErasureFilter;
import io.afterimage.store.keyed.IncompleteKeyCheck;
import io.afterimage.store.keyed.KeyedWriter;
import io.afterimage.store.keyed.MetadataFiller;
import io.afterimage.store.keyless.KeylessWriter;
import io.afterimage.store.migration.MigrationFollower;
import io.afterimage.store.staging.Staging;
import io.afterimage.store.staging.TransactionPublisher;
import io.afterimage.store.table.CannotShareException;
import io.afterimage.store.table.DmsOffsetOrder;
import io.afterimage.store.table.ForeignKeyOrder;
import io.afterimage.store.table.SnapshotTracker;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.store.table.StoredSchemas;
import io.afterimage.store.table.TableContext;
import io.afterimage.store.table.TableMetadata;
import io.afterimage.store.table.TableStats;
import io.afterimage.store.table.TableTransactions;
import io.afterimage.store.task.Checkpoints;
import io.afterimage.store.task.Checkpoints.OffsetAdvance;
import io.afterimage.store.task.Checkpoints.OffsetMove;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches of events to one database. A batch's changelog entries, its rows, its views and
 * its Kafka offsets commit together. Any number of stores may write the same tables, and each is
 * used by one thread.
 */
public final class Store {
  private final Session session;
  private final WriteOptions options;
  private final StateWriteListener listener;
  private final String connector;
  private final TableTransactions transactions;
  private final Checkpoints checkpoints;
  private final Tombstones tombstones;
  private final AdoptedRows adoptedRows;
  private final Appending appending;
  private final Projection projection;
  private final Staging staging;
  private final TransactionPublisher publisher;

  /** It starts true, since another task may have died before it finished a snapshot. */
  private boolean snapshotsMayBeDue = true;

  private Store(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateWriteListener listener,
      String connector) {
    this.session = session;
    this.options = options;
    this.listener = listener;
    this.connector = connector;
    transactions = new TableTransactions(session, catalog, listener, options.lane());
    checkpoints = new Checkpoints(session, connector);
    tombstones = new Tombstones(session);
    adoptedRows = new AdoptedRows(session, catalog, options, listener, transactions);
    appending = new Appending(session, catalog);
    projection = new Projection(options);
    staging = new Staging(session, options, connector);
    publisher = new TransactionPublisher(session, transactions, staging, this::writeChanges);
  }

  /**
   * Opens a store on a session that stays the caller's to close.
   *
   * @param connector keeps this connector's offsets and staged transactions apart from those of
   *     others
   */
  public static Store open(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateWriteListener listener,
      String connector)
      throws SQLException {
    catalog.upgrade(Bookkeeping.tables(session.dialect()));
    listener.prepare(session, catalog, table -> false);
    Store store = new Store(session, catalog, options, listener, connector);
    if (!options.atomic()) {
      // Kafka will not send again what an earlier configuration staged.
      store.publisher.publishAll();
    }
    return store;
  }

  /**
   * Writes the events and commits. After a failure they can be written again, in any batch.
   *
   * @param moves how far the events take their Kafka partitions
   * @throws BadRecordException if one of them cannot be stored
   * @throws PositionRestartException if one of them is new but does not rank so
   */
  public BatchResult write(List<? extends Event> events, List<OffsetMove> moves)
      throws SQLException {
    return write(events, moves, false);
  }

  /**
   * The same, but empty and with no rows written where the events would keep other tasks from a
   * table that a part of them may share.
   */
  public Optional<BatchResult> writeBesideOthers(
      List<? extends Event> events, List<OffsetMove> moves) throws SQLException {
    try {
      return Optional.of(write(events, moves, !options.atomic()));
    } catch (CannotShareException e) {
      return Optional.empty();
    }
  }

  private BatchResult write(List<? extends Event> events, List<OffsetMove> moves, boolean mustShare)
      throws SQLException {
    Batch batch =
        tombstones.resolve(
            Batch.of(options.mayAppend() ? appending.apply(events) : events, options.atomic()));
    adoptedRows.delete(batch.strayTombstones());

    // Before the offsets move, so that the statements come again if this fails.
    Map<String, TableStats> altered =
        revisit(new SourceDdlLog(session).record(batch.ddl(), options));
    BatchResult result = commit(batch, moves, mustShare);
    TableStats.addAll(result.tables(), altered);
    if (options.atomic()) {
      result = result.waitingFor(publisher.publishComplete(result.tables()));
    }
    TableStats.addAll(result.tables(), finishDueSnapshots());
    return result;
  }

  /** Runs any DDL that the batch needs, and then writes all else in one transaction. */
  private BatchResult commit(Batch batch, List<OffsetMove> moves, boolean mustShare)
      throws SQLException {
    if (batch.isEmpty() && moves.isEmpty()) {
      return batch.result(Map.of(), OffsetAdvance.NONE);
    }
    Map<String, List<RowSchema>> tables = SchemaCollector.ofBatch(batch.changes());
    boolean stages = options.atomic() && !batch.isEmpty();
    if (stages) {
      tables.put(staging.lockName(), List.of());
    }
    transactions.prepare(tables);
    Function<Map<String, TableLayout>, List<Change>> projected = projection.of(batch.changes());
    return transactions.runBesideOthers(
        tables.keySet(),
        stages ? layouts -> List.of() : projected,
        mustShare,
        layouts -> {
          OffsetAdvance offsets = checkpoints.advance(moves);
          List<Change> changes = projected.apply(layouts);
          IncompleteKeyCheck.check(session, layouts, changes);
          if (stages) {
            for (TableLayout layout : layouts.values()) {
              changes = ErasureFilter.apply(session, layout, options.epoch(), changes);
            }
            changes = staging.stage(changes, batch.transactionEnds(), layouts);
          }
          Map<String, TableStats> stats = writeChanges(changes, layouts);
          projection.count(layouts, stats);
          return batch.result(stats, offsets);
        });
  }

  private Map<String, TableStats> writeChanges(
      List<Change> changes, Map<String, TableLayout> layouts) throws SQLException {
    Map<String, List<Change>> byTable =
        changes.stream().collect(groupingBy(Change::table, LinkedHashMap::new, toList()));
    return writeTables(byTable, layouts);
  }

  /** Writes each locked table's changes, and stores how far the table has come. */
  private Map<String, TableStats> writeTables(
      Map<String, List<Change>> byTable, Map<String, TableLayout> layouts) throws SQLException {
    Map<String, TableProgress> before = transactions.progress(byTable.keySet());
    Map<String, TableProgress> after = new LinkedHashMap<>();
    Map<String, TableStats> statsByTable = new HashMap<>();
    for (String table : ForeignKeyOrder.parentsFirst(byTable.keySet(), layouts)) {
      TableProgress stored = before.getOrDefault(table, TableProgress.NONE);
      stored.requireEpoch(table, options.epoch());
      TableMetadata metadata = transactions.metadata(table, stored);
      TableStats stats =
          writeTable(
              requireNonNull(byTable.get(table)), layouts.get(table), metadata, options.of(table));
      metadata.saveRevision();
      TableProgress progress = metadata.advanced(options.of(table), System.currentTimeMillis());
      if (progress != null) {
        after.put(table, progress);
        stats.reached(progress.latest());
      }
      statsByTable.put(table, stats);
    }
    transactions.saveProgress(byTable.keySet(), after);
    return statsByTable;
  }

  /**
   * Writes one table's changes, which are in order of arrival.
   *
   * @param layout null while only truncates have come for the table
   */
  private TableStats writeTable(
      List<Change> arrived,
      @Nullable TableLayout layout,
      TableMetadata metadata,
      WriteOptions options)
      throws SQLException {
    TableStats stats = new TableStats();
    Truncates truncates = new Truncates(metadata, options, stats);
    List<Change> changes = register(arrived, metadata, truncates);
    if (layout == null) {
      return stats;
    }
    if (!keysStandAlone(layout, metadata, options)) {
      metadata.requireWholeTable();
    }
    changes = ErasureFilter.apply(session, layout, options.epoch(), changes);
    if (layout.hasKey()) {
      // With no key, truncates stay, since they can show that records are being sent again.
      changes.removeIf(change -> change.op() == Op.TRUNCATE);
    }
    if (arrived.isEmpty()) {
      metadata.expireSchemas();
    }
    StoredSchemas schemas = metadata.schemas(layout);
    schemas.observe(changes, options);
    truncates.recordRecreations(schemas.history(), layout.adopted());
    List<TruncatePoint> points = truncates.outermost();
    snapshotsMayBeDue |= metadata.snapshots().follow(changes, layout, options, connector, points);
    changes.stream()
        .filter(Change::isErased)
        .forEach(change -> stats.count(change, Arrival.DUPLICATE));
    changes.removeIf(Change::isErased);
    TableContext table =
        TableContext.open(session, layout, metadata, schemas, options, listener, stats);
    MetadataFiller.fillNewColumns(table);
    MigrationFollower migrations = new MigrationFollower(table);
    if (layout.hasKey()) {
      new KeyedWriter(table, migrations::see).write(changes, points);
    } else {
      new KeylessWriter(table).write(changes, points);
      migrations.see(changes);
    }
    migrations.finish();
    DmsOffsetOrder.markIfPartitionsMix(arrived, table);
    Truncates.endMarks(points, table);
    table.save(connector);
    return stats;
  }

  /**
   * Whether a change touches nothing but its key's rows. It touches more where a collation makes
   * two keys meet, and where each batch records how far each of several streams has come.
   */
  private static boolean keysStandAlone(
      TableLayout layout, TableMetadata metadata, WriteOptions options) {
    TableProgress stored = metadata.progress();
    return layout.hasKey()
        && layout.looseKeyParts().isEmpty()
        && metadata.streams().size() == 1
        && stored.epoch() == options.epoch()
        && stored.mode() == options.mode();
  }

  /** Records the changes' streams and truncates, and gives each its table's kind of position. */
  private static List<Change> register(
      List<Change> arrived, TableMetadata metadata, Truncates truncates) throws SQLException {
    List<Change> changes = new ArrayList<>(arrived.size());
    for (Change sent : arrived) {
      Change change = DmsOffsetOrder.keep(sent, metadata);
      metadata.register(change);
      if (change.op() == Op.TRUNCATE) {
        truncates.record(change);
      }
      changes.add(change);
    }
    return changes;
  }

  /**
   * Finishes the snapshots whose end shows only in other tables. This comes after the commit, so
   * that of two tasks that each wrote half of the evidence, one sees both.
   */
  private Map<String, TableStats> finishDueSnapshots() throws SQLException {
    if (!snapshotsMayBeDue) {
      return Map.of();
    }
    Map<String, TableStats> stats =
        revisit(session.readCommitted(() -> SnapshotTracker.tablesDue(session, connector)));
    snapshotsMayBeDue = false;
    return stats;
  }

  /** Writes no changes to these tables, and so lets them act on what has been stored elsewhere. */
  private Map<String, TableStats> revisit(Collection<String> tables) throws SQLException {
    Map<String, List<Change>> due = new TreeMap<>();
    tables.forEach(table -> due.put(table, List.of()));
    transactions.prepare(due.keySet());
    return due.isEmpty()
        ? Map.of()
        : transactions.runLocked(due.keySet(), layouts -> writeTables(due, layouts));
  }
}
