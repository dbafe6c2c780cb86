package io.afterimage.store;

import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.TransactionEnd;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.keyed.IncompleteKeyCheck;
import io.afterimage.store.staging.Staging;
import io.afterimage.store.staging.TransactionPublisher;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.store.table.TableStats;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches of events to one database, each in one transaction. Any number of stores may write
 * the same tables: a table's writers take turns on its lock, and decide only from what they read
 * under it. One thread uses a store.
 */
public final class Store {
  private final Session session;
  private final WriteOptions options;
  private final Tombstones tombstones;
  private final BatchWriter writer;
  private final AdoptedRows foreignRows;
  private final Staging staging;
  private final TransactionPublisher publisher;

  private Store(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateWriteListener listener,
      String connector) {
    this.session = session;
    this.options = options;
    tombstones = new Tombstones(session);
    writer = new BatchWriter(session, catalog, options, listener, connector);
    foreignRows = new AdoptedRows(session, catalog, options, listener, writer);
    staging = new Staging(session, options, connector);
    publisher = new TransactionPublisher(session, writer, staging);
  }

  public static Store open(
      Session session, Catalog catalog, WriteOptions options, StateWriteListener listener)
      throws SQLException {
    return open(session, catalog, options, listener, "");
  }

  /**
   * Opens a store on a session that stays the caller's to close.
   *
   * @param connector keeps this connector's staged transactions apart from those of others
   */
  public static Store open(
      Session session,
      Catalog catalog,
      WriteOptions options,
      StateWriteListener listener,
      String connector)
      throws SQLException {
    catalog.upgrade(Bookkeeping.tables(session.dialect()));
    listener.prepare(session, catalog, table -> true);
    Store store = new Store(session, catalog, options, listener, connector);
    if (!options.atomic()) {
      // What an earlier configuration staged is in Kafka's past, and nothing else would bring it.
      store.publisher.publishAll();
    }
    return store;
  }

  public BatchResult write(List<? extends Event> events) throws SQLException {
    return write(events, null);
  }

  /**
   * Writes the events and commits. After a failure they can be written again, in any company.
   *
   * @param alongside done first in the events' transaction, which is opened for it if they need
   *     none
   * @throws BadRecordException if one of them cannot be stored
   * @throws PositionRestartException if one of them is new but does not rank so
   */
  public BatchResult write(List<? extends Event> events, @Nullable SqlRunnable alongside)
      throws SQLException {
    List<Change> all = new ArrayList<>(events.size());
    List<TransactionEnd> ends = new ArrayList<>();
    for (Event event : events) {
      if (event instanceof Change change) {
        all.add(change);
      } else if (event instanceof TransactionEnd end && options.atomic()) {
        ends.add(end);
      }
    }
    Tombstones.Sorted sorted = tombstones.sort(all);
    foreignRows.delete(sorted.strays());
    Map<String, TableStats> tableStats = write(sorted.changes(), ends, alongside);
    int passedOver = events.size() - sorted.changes().size() - ends.size();
    BatchResult.Waiting waiting = options.atomic() ? publisher.publishComplete(tableStats) : null;
    writer.settleSnapshots(tableStats);
    return new BatchResult(tableStats, passedOver, waiting);
  }

  private Map<String, TableStats> write(
      List<Change> changes, List<TransactionEnd> ends, @Nullable SqlRunnable alongside)
      throws SQLException {
    if (changes.isEmpty() && ends.isEmpty()) {
      if (alongside != null) {
        writer.transact(Map.of(), (layouts, tableStats) -> alongside.run());
      }
      return new HashMap<>();
    }
    Map<String, List<RowSchema>> schemas = shapes(changes);
    if (options.atomic()) {
      schemas.put(staging.lockName(), List.of());
    }
    return writer.transact(
        schemas,
        (layouts, tableStats) -> {
          if (alongside != null) {
            alongside.run();
          }
          List<Change> fitted = new ArrayList<>(changes.size());
          for (Change change : changes) {
            Layout layout = layouts.get(change.table());
            fitted.add(
                layout == null ? change : RowImages.withSparseColumnsNull(layout.project(change)));
          }
          IncompleteKeyCheck.check(session, layouts, fitted);
          writer.write(
              options.atomic() ? staging.stage(fitted, ends, layouts) : fitted,
              layouts,
              tableStats);
        });
  }

  /** Each table's shapes, in order of arrival. A truncate says nothing of its table's columns. */
  public static Map<String, List<RowSchema>> shapes(List<Change> changes) {
    Map<String, List<RowSchema>> schemas = new TreeMap<>();
    Map<String, Set<RowSchema>> seen = new HashMap<>();
    for (Change change : changes) {
      Set<RowSchema> known =
          seen.computeIfAbsent(
              change.table(),
              table -> {
                schemas.put(table, new ArrayList<>());
                return Collections.newSetFromMap(new IdentityHashMap<>());
              });
      if (change.op() != Op.TRUNCATE && known.add(change.schema())) {
        Objects.requireNonNull(schemas.get(change.table())).add(change.schema());
      }
    }
    return schemas;
  }
}
