package io.afterimage.sql;

import java.sql.SQLException;
import java.util.List;

/** How a session gives way to others that use its tables, and tells who they are. */
public interface Locks {
  /**
   * Does the work as the only one in this database that changes tables. Call it outside a
   * transaction: it begins one, commits it when the work returns and rolls it back when the work
   * throws. The lock outlives the commits of DDL that is not transactional.
   *
   * @throws BlockedException if another session keeps this lock, or one that the work needs
   */
  <T> T exclusively(SqlCallable<T> work) throws SQLException;

  /**
   * Runs DDL that waits about a second for these tables, since all that comes after a waiting
   * statement queues behind it. Call it within {@link #exclusively}.
   *
   * @param tables the first is named in the message
   * @throws BlockedException if that was not enough
   */
  <T> T changing(List<TableName> tables, SqlCallable<T> statements) throws SQLException;

  /**
   * Takes a table's exclusive lock as {@link #changing} would, so that a reader is met before
   * anything has changed and not after a rewrite. Where DDL commits, this commits and lets go.
   */
  void claim(TableName table) throws SQLException;

  /**
   * Rolls back after a lock time-out, and gives an error that names who writes to this table.
   *
   * @param failure the start of a sentence, such as "Table orders cannot be written"
   */
  BlockedException blockedByWriters(String failure, TableName table) throws SQLException;
}
