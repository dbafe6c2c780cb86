package io.afterimage.dialect.mysql;

import io.afterimage.dialect.Blockers;
import io.afterimage.dialect.Blockers.Blocker;
import io.afterimage.dialect.Database;
import io.afterimage.dialect.JdbcSession;
import io.afterimage.dialect.SessionLocks;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The locks of MySQL and MariaDB, which show open transactions but not the tables they use. */
final class MySqlLocks extends SessionLocks {
  /** Lock names are shared by all databases of a server, and have at most 64 characters. */
  private static final String DDL_LOCK =
      "LEFT(CONCAT('afterimage.', COALESCE(DATABASE(), '')), 64)";

  private static final String DDL_LOCK_HOLDER =
      "SELECT id, user, NULL, host, NULL FROM information_schema.processlist WHERE id = IS_USED_LOCK(%s)"
          .formatted(DDL_LOCK);

  /** InnoDB gives times in the zone of the server's machine. */
  private static final String TRANSACTIONS =
      """
      SELECT id, user, NULL, host,
        TIMESTAMPDIFF(SECOND, trx_started, CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', 'SYSTEM')) AS age
      FROM information_schema.innodb_trx JOIN information_schema.processlist ON id = trx_mysql_thread_id
      WHERE id <> CONNECTION_ID() AND trx_state <> 'LOCK WAIT' AND trx_rows_locked >= %s
      HAVING age > 0 ORDER BY db <=> DATABASE() DESC, age DESC""";

  private final long usualWaitTimeout;

  MySqlLocks(JdbcSession session, long usualWaitTimeout) {
    super(session);
    this.usualWaitTimeout = usualWaitTimeout;
  }

  /** The lock outlives transactions, so only a limit on the whole session frees a dead worker's. */
  @Override
  protected void lockDdl() throws SQLException {
    endWhenIdleFor(Math.min(usualWaitTimeout, Database.IDLE_TIMEOUT.toSeconds()));
    String lock = "SELECT GET_LOCK(%s, %s)".formatted(DDL_LOCK, DDL_LOCK_TIMEOUT.toSeconds());
    if (session.plain().number(lock) != 1) {
      throw ddlLockHeldBy(new Blockers(session.ask(DDL_LOCK_HOLDER, Blocker::read), ""));
    }
  }

  @Override
  protected void unlockDdl() throws SQLException {
    session.plain().run("DO RELEASE_LOCK(" + DDL_LOCK + ")");
    endWhenIdleFor(usualWaitTimeout);
  }

  private void endWhenIdleFor(long seconds) throws SQLException {
    session.plain().run("SET wait_timeout = " + seconds);
  }

  @Override
  protected void waitForTables(Duration limit) throws SQLException {
    session.plain().run("SET lock_wait_timeout = " + limit.toSeconds());
  }

  /** LOCK TABLES needs a right of its own. InnoDB's keys are always enabled. */
  @Override
  protected void lock(TableName table) throws SQLException {
    session.plain().run("ALTER TABLE " + session.dialect().quote(table) + " ENABLE KEYS");
  }

  @Override
  protected Blockers users(List<TableName> tables, boolean writers) throws SQLException {
    String server = session.dialect().name();
    try {
      return new Blockers(
          session.ask(TRANSACTIONS.formatted(writers ? 1 : 0), Blocker::read),
          server + " shows which transactions are open, but not which tables they use.");
    } catch (SQLException e) {
      if (e.getErrorCode() != MySqlSession.ACCESS_DENIED) {
        throw e;
      }
      return new Blockers(
          List.of(), server + " shows open transactions only to a user with the PROCESS right.");
    }
  }
}
