package io.afterimage.dialect;

import io.afterimage.sql.BlockedException;
import io.afterimage.sql.Locks;
import io.afterimage.sql.SqlCallable;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The locks of a database with one writer at a time and no reader in its way. Servers add more. */
public class SessionLocks implements Locks {
  /** Just over the second after which a server cancels its own vacuuming if that is in the way. */
  private static final Duration TABLE_TIMEOUT = Duration.ofMillis(1200);

  /** Enough for other tasks' usual DDL, though not for a rewrite. */
  protected static final Duration DDL_LOCK_TIMEOUT = Duration.ofSeconds(5);

  protected final JdbcSession session;

  protected SessionLocks(JdbcSession session) {
    this.session = session;
  }

  /** Takes the lock under which tables are changed, where being the writer is not enough. */
  protected void lockDdl() throws SQLException {}

  /** Called once the transaction that took the lock has ended. */
  protected void unlockDdl() throws SQLException {}

  /** Sets how long the statements that follow wait for a table. */
  protected void waitForTables(Duration limit) throws SQLException {}

  /** Runs a statement that needs the table's exclusive lock, and does nothing with it. */
  protected void lock(TableName table) throws SQLException {}

  /** The other sessions that hold locks on these tables, or only those that do so to write. */
  protected Blockers users(List<TableName> tables, boolean writers) throws SQLException {
    return Blockers.UNKNOWN;
  }

  @Override
  public final <T> T exclusively(SqlCallable<T> work) throws SQLException {
    try {
      session.begin();
      try (Closer unlock = this::unlockDdl;
          Closer undo = session::rollback) {
        lockDdl();
        T result = work.call();
        session.commit();
        return result;
      }
    } catch (SQLException e) {
      throw isBareTimeout(e)
          ? new BlockedException(
              Blockers.UNKNOWN.blocking("Tables cannot be changed", "holds a lock"))
          : e;
    }
  }

  @Override
  public final <T> T changing(List<TableName> tables, SqlCallable<T> statements)
      throws SQLException {
    waitForTables(TABLE_TIMEOUT);
    try (Closer restore = () -> waitForTables(Database.LOCK_TIMEOUT)) {
      return statements.call();
    } catch (SQLException e) {
      throw isBareTimeout(e)
          ? blocked("Table " + tables.get(0) + " cannot be altered", tables, false)
          : e;
    }
  }

  @Override
  public final void claim(TableName table) throws SQLException {
    changing(
        List.of(table),
        () -> {
          lock(table);
          return table;
        });
  }

  @Override
  public final BlockedException blockedByWriters(String failure, TableName table)
      throws SQLException {
    return blocked(failure, List.of(table), true);
  }

  private BlockedException blocked(String failure, List<TableName> tables, boolean writers)
      throws SQLException {
    return BlockedException.ofTable(
        afresh(() -> users(tables, writers)).blocking(failure, "uses it"));
  }

  protected static BlockedException ddlLockHeldBy(Blockers holder) {
    return new BlockedException(holder.blocking("The change must wait", "is changing tables"));
  }

  /** Asks in a transaction of its own, since a time-out may have spoilt the present one. */
  protected final Blockers afresh(SqlCallable<Blockers> question) throws SQLException {
    session.rollback();
    try (Closer end = session::rollback) {
      return question.call();
    }
  }

  protected final boolean isBareTimeout(SQLException e) {
    return !(e instanceof BlockedException) && session.dialect().isLockTimeout(e);
  }

  private interface Closer extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }
}
