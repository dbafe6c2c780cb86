package io.afterimage.store.table;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Keeps something derived from the state in step with it, in the same transaction. */
public interface StateWriteListener {
  StateWriteListener NONE = new StateWriteListener() {};

  /**
   * Runs before each batch, once its tables are ready and outside its transaction, and once when
   * the store opens. It may run DDL and commit, and must cost nothing when nothing changed.
   *
   * @param written whether a table is about to be written. Only then is a lock in the way a fault.
   */
  default void prepare(Session session, Catalog catalog, Predicate<String> written)
      throws SQLException {}

  /** The tables to lock in order to write this one, itself among them. */
  default Set<String> lockedWith(String table) {
    return Set.of(table);
  }

  /** Runs a write that touches only the rows of these distinct keys. */
  default void aroundKeys(Layout table, List<Row> keys, SqlRunnable write) throws SQLException {
    write.run();
  }

  /**
   * Runs a write that adds these rows to a table with no key, or takes these from it.
   *
   * @param removed filled by the write; a value that is not known is {@code Missing.ABSENT}
   */
  default void aroundRows(Layout table, List<Row> added, List<Row> removed, SqlRunnable write)
      throws SQLException {
    write.run();
  }

  /** Runs a write that may touch any row. */
  default void aroundAll(Layout table, SqlRunnable write) throws SQLException {
    write.run();
  }
}
