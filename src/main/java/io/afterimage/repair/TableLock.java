package io.afterimage.repair;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.store.table.StoredTable;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Takes turns with the tasks that write a table, one short transaction at a time. */
final class TableLock {
  /** What is done in one turn. */
  @FunctionalInterface
  interface LockedTableWork<T> {
    T run(StoredTable table) throws SQLException;
  }

  private final Session session;
  private final Catalog catalog;
  private final String name;

  TableLock(Session session, Catalog catalog, String name) {
    this.session = session;
    this.catalog = catalog;
    this.name = name;
  }

  /** Does the work as the table's only writer, and commits. Empty if it has no columns yet. */
  <T> Optional<T> take(LockedTableWork<T> turn) throws SQLException {
    return take(Set.of(name), turn);
  }

  /** As {@link #take(Turn)}, holding the locks of all these tables. */
  <T> Optional<T> take(Set<String> tables, LockedTableWork<T> turn) throws SQLException {
    return session.inTransaction(
        () -> {
          Layout layout = catalog.lock(tables).get(name);
          return layout == null
              ? Optional.empty()
              : Optional.of(turn.run(new StoredTable(session, layout)));
        });
  }

  /**
   * Takes turns until one says that it was the last. Where there is a single writer, other
   * processes do not queue but poll, so the lock is left free for a quarter of the time that it was
   * held.
   */
  void repeat(LockedTableWork<Boolean> more) throws SQLException {
    long start = System.nanoTime();
    while (take(more).orElse(false)) {
      if (session.dialect().singleWriter()) {
        LockSupport.parkNanos((System.nanoTime() - start) / 4);
      }
      start = System.nanoTime();
    }
  }
}
