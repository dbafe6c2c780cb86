package io.afterimage.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;

/** A session with a server, whose silence must not hang a task, yet whose long work may go on. */
abstract class ServerSession extends JdbcSession {
  private int timeout;

  ServerSession(Database database, Connection connection, ZoneId zone) throws SQLException {
    super(database, connection, zone);
    timeout = connection.getNetworkTimeout();
  }

  @Override
  public void allowLongStatements() throws SQLException {
    timeout = 0;
    waitWithoutLimit();
  }

  final void waitWithoutLimit() throws SQLException {
    connection().setNetworkTimeout(Runnable::run, 0);
  }

  final void waitAsUsual() throws SQLException {
    if (connection().getNetworkTimeout() != timeout) {
      connection().setNetworkTimeout(Runnable::run, timeout);
    }
  }
}
