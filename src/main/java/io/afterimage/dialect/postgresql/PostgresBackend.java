package io.afterimage.dialect.postgresql;

import io.afterimage.dialect.Backend;
import io.afterimage.sql.PlainSql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Marked in its application name, which poolers move along with their client. */
final class PostgresBackend implements Backend {
  private final String mark = Backend.newMark();
  private final String marked =
      " FROM pg_stat_activity WHERE backend_type = 'client backend' AND usename = session_user"
          + (" AND application_name LIKE '% " + mark + "'");

  /** The server keeps 63 characters of the name. */
  @Override
  public void mark(PlainSql own) throws SQLException {
    own.run(
        "SELECT set_config('application_name', left(current_setting('application_name'), 47) || ' %s', false)"
            .formatted(mark));
  }

  /** A server that does not track activity still says what a session waits for. */
  @Override
  public boolean isWorking(PlainSql other, Duration lately) throws SQLException {
    String working =
        """
        AND (wait_event_type IS DISTINCT FROM 'Client'
          OR state_change > clock_timestamp() - interval '%s milliseconds')"""
            .formatted(lately.toMillis());
    return other.number("SELECT count(*)" + marked + " " + working) > 0;
  }

  @Override
  public void end(PlainSql other) throws SQLException {
    other.run("SELECT pg_terminate_backend(pid)" + marked);
  }

  @Override
  public boolean isCrowded(SQLException refusal) {
    return "53300".equals(refusal.getSQLState());
  }

  @Override
  public List<List<String>> socketPaths() {
    return List.of(List.of("queryExecutor", "pgStream", "connection"));
  }
}
