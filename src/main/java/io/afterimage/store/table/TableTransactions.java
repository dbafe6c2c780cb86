package io.afterimage.store.table;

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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Runs transactions as the only writer of some tables, and of all that is derived from them.
 * Writers of a table take turns on its lock and decide only from what they read under it, so a
 * zombie task needs no fencing.
 */
public final class TableTransactions {
  private static final int ATTEMPTS = 3;

  private final Session session;
  private final Catalog catalog;
  private final StateWriteListener listener;
  private final Map<String, TableMetadata> metadataByTable = new HashMap<>();

  public TableTransactions(Session session, Catalog catalog, StateWriteListener listener) {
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
    // A changed view or a lost deadlock is another task's doing, and calls for no pause.
    for (int attempt = 1; ; attempt++) {
      listener.prepare(session, catalog, tables::contains);
      try {
        Optional<T> result = session.inTransaction(() -> runIfCurrent(tables, work));
        if (result.isPresent()) {
          return result.get();
        }
      } catch (SQLException | RuntimeException failure) {
        // The cached metadata may hold what was never committed.
        metadataByTable.clear();
        if (failure instanceof NullNotAllowedException column) {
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

  /** Empty if a view has changed since it was prepared, so that these may be the wrong locks. */
  private <T> Optional<T> runIfCurrent(Set<String> tables, LockedWork<T> work) throws SQLException {
    Set<String> locked = new TreeSet<>();
    tables.forEach(table -> locked.addAll(listener.lockedWith(table)));
    Map<String, TableLayout> layouts = locked.isEmpty() ? Map.of() : catalog.lock(locked);
    List<TableLayout> written =
        layouts.values().stream().filter(each -> tables.contains(each.name())).toList();
    return written.isEmpty() || listener.isCurrent(written)
        ? Optional.of(work.run(layouts))
        : Optional.empty();
  }

  /** A locked table's metadata. It is read again only as far as another task has changed it. */
  public TableMetadata metadata(String table, TableProgress stored) throws SQLException {
    TableMetadata metadata = metadataByTable.get(table);
    if (metadata == null || !metadata.resume(stored)) {
      metadata = TableMetadata.read(session, table, stored);
      metadataByTable.put(table, metadata);
    }
    return metadata;
  }
}
