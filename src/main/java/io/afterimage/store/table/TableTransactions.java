package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.TableProgress;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs transactions as the only writer of some tables and of all that is derived from them, or as
 * the only writer of some of their keys, in one of their {@link Lanes}. Writers decide only from
 * what they read under their locks, so a zombie task needs no fencing.
 */
public final class TableTransactions {
  private static final int ATTEMPTS = 3;

  /** After so many batches in a row that needed a whole table, the cause is taken to last. */
  private static final int LASTING = 3;

  private final Session session;
  private final Catalog catalog;
  private final StateWriteListener listener;
  private final Map<String, TableMetadata> metadataByTable = new HashMap<>();

  private final Lanes lanes;

  /** By table, how many of the last batches in a row needed all of it. */
  private final Map<String, Integer> soleBatches = new HashMap<>();

  public TableTransactions(Session session, Catalog catalog, StateWriteListener listener) {
    this(session, catalog, listener, OptionalInt.empty());
  }

  /** Takes the lane of a writer that may share tables. */
  public TableTransactions(
      Session session, Catalog catalog, StateWriteListener listener, OptionalInt lane) {
    lanes = new Lanes(session, lane);
    this.session = session;
    this.catalog = catalog;
    this.listener = listener;
  }

  /** What is done under the locks. It may be run more than once. */
  @FunctionalInterface
  public interface LockedWork<T> {
    /** Takes the layouts of the locked tables, without those that have no columns yet. */
    T run(Map<String, TableLayout> layouts) throws SQLException;
  }

  /** Creates or evolves each table to hold rows of its schemas. DDL commits by itself. */
  public void prepare(Map<String, List<RowSchema>> schemasByTable) throws SQLException {
    for (Map.Entry<String, List<RowSchema>> table : schemasByTable.entrySet()) {
      catalog.prepare(table.getKey(), table.getValue());
    }
  }

  /** Makes sure that these tables can be locked, and asks nothing of their columns. */
  public void prepare(Set<String> tables) throws SQLException {
    for (String table : tables) {
      catalog.prepare(table, List.of());
    }
  }

  /** Locks the tables, which have been prepared, does the work and commits. */
  public <T> T runLocked(Set<String> tables, LockedWork<T> work) throws SQLException {
    return runBesideOthers(tables, layouts -> List.of(), false, work);
  }

  /**
   * As {@link #runLocked}, but leaves the other keys of a table to other tasks where it can.
   *
   * @param changes all that the work writes, projected onto the layouts that it is given
   * @param mustShare whether to give up where sharing fails, sooner than take the whole tables
   * @throws CannotShareException if it gives up
   */
  public <T> T runBesideOthers(
      Set<String> tables,
      Function<Map<String, TableLayout>, List<Change>> changes,
      boolean mustShare,
      LockedWork<T> work)
      throws SQLException {
    boolean shares = lanes.own().isPresent();
    // A changed view or a lost deadlock is another task's doing, and calls for no pause.
    for (int attempt = 1; ; attempt++) {
      listener.prepare(session, catalog, tables::contains);
      try {
        Map<String, TableLayout> expected = catalog.prepared(tables);
        Map<String, Claim> claims = shares ? claims(expected, changes) : Map.of();
        catalog.awaitSoleWriters(claims.keySet());
        lanes.claim(claims);
        Optional<T> result = session.inTransaction(() -> runIfCurrent(tables, expected, work));
        if (result.isPresent()) {
          tables.forEach(this::noteBatch);
          return result.get();
        }
      } catch (SQLException | RuntimeException failure) {
        // The cached metadata may hold what was never committed.
        metadataByTable.keySet().removeAll(tables);
        shares = false;
        if (failure instanceof CannotShareException && !mustShare) {
          attempt--;
          continue;
        } else if (failure instanceof NullNotAllowedException column) {
          catalog.allowNull(column.table, column.indexes);
          continue;
        } else if (!(failure instanceof SQLTransactionRollbackException) || attempt >= ATTEMPTS) {
          throw failure;
        }
      }
      if (attempt >= ATTEMPTS) {
        throw new SQLTransactionRollbackException(
            "Another task changed a view or its tables during this batch.", "40001");
      }
    }
  }

  /** For each of the tables that can be shared. */
  private Map<String, Claim> claims(
      Map<String, TableLayout> layouts, Function<Map<String, TableLayout>, List<Change>> changes) {
    if (layouts.keySet().stream().noneMatch(this::mayShare)) {
      return Map.of();
    }
    Map<String, Claim> claims = new HashMap<>();
    changes.apply(layouts).stream()
        .collect(Collectors.groupingBy(Change::table))
        .forEach(
            (table, own) -> {
              TableLayout layout = layouts.get(table);
              if (layout != null && mayShare(table)) {
                claims.put(table, Claim.of(own, layout));
              }
            });
    return claims;
  }

  private boolean mayShare(String table) {
    return soleBatches.getOrDefault(table, 0) < LASTING && !listener.follows(table);
  }

  private void noteBatch(String table) {
    TableMetadata metadata = metadataByTable.get(table);
    if (metadata != null && metadata.neededWholeTable()) {
      soleBatches.merge(table, 1, (before, one) -> Math.min(LASTING, before + one));
    } else {
      soleBatches.remove(table);
    }
  }

  /**
   * Empty if a view has changed since it was prepared, so that these may be the wrong locks.
   *
   * @param expected the layouts by which the keys were claimed
   */
  private <T> Optional<T> runIfCurrent(
      Set<String> tables, Map<String, TableLayout> expected, LockedWork<T> work)
      throws SQLException {
    Set<String> locked = new TreeSet<>();
    tables.forEach(table -> locked.addAll(listener.lockedWith(table)));
    Map<String, TableLayout> layouts = catalog.lock(locked, lanes.shared(), lanes.own().orElse(0));
    if (!lanes.shared().stream()
        .allMatch(table -> Objects.equals(layouts.get(table), expected.get(table)))) {
      throw new CannotShareException();
    }
    if (catalog.hasLanes()) {
      lanes.read(tables);
    }
    List<TableLayout> written =
        layouts.values().stream().filter(each -> tables.contains(each.name())).toList();
    return written.isEmpty() || listener.isCurrent(written)
        ? Optional.of(work.run(layouts))
        : Optional.empty();
  }

  /** The progress of those of the locked tables that have any. */
  public Map<String, TableProgress> progress(Set<String> tables) throws SQLException {
    return lanes.progress(tables);
  }

  /**
   * Ends the writing of these locked tables.
   *
   * @param moved the progress of those that have come further
   */
  public void saveProgress(Set<String> written, Map<String, TableProgress> moved)
      throws SQLException {
    lanes.save(written, moved);
  }

  /** A locked table's metadata. It is read again only as far as another task has changed it. */
  public TableMetadata metadata(String table, TableProgress stored) throws SQLException {
    TableMetadata metadata = metadataByTable.get(table);
    if (metadata == null || !metadata.resume(stored)) {
      metadata = TableMetadata.read(session, table, stored);
      metadataByTable.put(table, metadata);
    }
    metadata.begin(lanes.shared().contains(table));
    return metadata;
  }
}
