package io.afterimage.repair;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.table.StoredTable;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Changes a table in short steps, each a transaction under the lock that the table's tasks take
 * too. Tasks write between the steps, so each step reads the table's layout anew.
 */
final class TableLock {
  /** One transaction's work. */
  @FunctionalInterface
  interface LockedStep {
    /** Returns whether another step is needed. */
    boolean run(StoredTable table) throws SQLException;
  }

  private final Session session;
  private final Catalog catalog;
  private final String name;

  TableLock(Session session, Catalog catalog, String name) {
    this.session = session;
    this.catalog = catalog;
    this.name = name;
  }

  /** Runs the step, commits, and says whether another is needed. With no columns, none is. */
  boolean take(LockedStep step) throws SQLException {
    return session.inTransaction(
        () -> {
          TableLayout layout = catalog.lock(Set.of(name)).get(name);
          return layout != null && step.run(new StoredTable(session, layout));
        });
  }

  /**
   * Runs the step until no other is needed. In a database with a single writer, other processes do
   * not queue for the lock but poll, so it is left free for a quarter of the time that it was held.
   */
  void repeat(LockedStep step) throws SQLException {
    long start = System.nanoTime();
    while (take(step)) {
      if (session.dialect().singleWriter()) {
        LockSupport.parkNanos((System.nanoTime() - start) / 4);
      }
      start = System.nanoTime();
    }
  }
}
