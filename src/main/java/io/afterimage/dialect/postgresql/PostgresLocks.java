package io.afterimage.dialect.postgresql;

import io.afterimage.dialect.Blockers;
import io.afterimage.dialect.Blockers.Blocker;
import io.afterimage.dialect.Database;
import io.afterimage.dialect.JdbcSession;
import io.afterimage.dialect.SessionLocks;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** PostgreSQL's locks, whose holders it shows to every user. */
final class PostgresLocks extends SessionLocks {
  /** The bytes of "afterimg": the advisory lock under which tables are changed. */
  private static final long DDL_LOCK = 0x6166746572696d67L;

  private static final String HOLDERS =
      """
      SELECT pid, usename, application_name, host(client_addr),
        floor(extract(epoch FROM clock_timestamp() - xact_start))
      FROM pg_stat_activity WHERE pid IN (SELECT pid FROM pg_locks WHERE granted AND %s
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
      ORDER BY wait_event_type IS NOT DISTINCT FROM 'Lock', xact_start NULLS FIRST""";

  PostgresLocks(JdbcSession session) {
    super(session);
  }

  @Override
  protected void lockDdl() throws SQLException {
    try {
      session
          .plain()
          .run(
              "%s; SELECT pg_advisory_xact_lock(%s); %s"
                  .formatted(timeout(DDL_LOCK_TIMEOUT), DDL_LOCK, timeout(Database.LOCK_TIMEOUT)));
    } catch (SQLException e) {
      String ddlLock =
          "locktype = 'advisory' AND classid = %s AND objid = %s"
              .formatted(DDL_LOCK >>> Integer.SIZE, (int) DDL_LOCK);
      throw isBareTimeout(e) ? ddlLockHeldBy(afresh(() -> holders(ddlLock))) : e;
    }
  }

  @Override
  protected void waitForTables(Duration limit) throws SQLException {
    session.plain().run(timeout(limit));
  }

  private static String timeout(Duration limit) {
    return "SET LOCAL lock_timeout = " + limit.toMillis();
  }

  @Override
  protected void lock(TableName table) throws SQLException {
    session.plain().run("LOCK TABLE " + session.dialect().quote(table));
  }

  @Override
  protected Blockers users(List<TableName> tables, boolean writers) throws SQLException {
    return holders(
        "relation IN (%s)%s"
            .formatted(
                String.join(", ", Collections.nCopies(tables.size(), "to_regclass(?)")),
                writers ? " AND mode <> 'AccessShareLock'" : ""),
        tables.stream().map(session.dialect()::quote).toArray(String[]::new));
  }

  private Blockers holders(String lock, String... parameters) throws SQLException {
    // Those that queued behind the statement hold the lock too, for a moment.
    List<Blocker> found =
        session.ask(HOLDERS.formatted(lock), Blocker::read, parameters).stream()
            .filter(holder -> !Long.valueOf(0).equals(holder.transactionSeconds()))
            .toList();
    return new Blockers(
        found,
        found.stream().anyMatch(holder -> holder.transactionSeconds() == null)
            ? "PostgreSQL tells more of another user's session only to members of pg_read_all_stats."
            : "");
  }
}
