package io.afterimage.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;

/** A session with a server, whose silence must not hang a task, yet whose long work may go on. */
abstract class ServerSession extends JdbcSession {
  private int timeout;
  private boolean changingTables;

  ServerSession(Database database, Connection connection, ZoneId zone) throws SQLException {
    super(database, connection, zone);
    timeout = connection.getNetworkTimeout();
  }

  abstract void takeDdlLock() throws SQLException;

  @Override
  final void lockDdl() throws SQLException {
    takeDdlLock();
    changingTables = true;
    waitWithoutLimit();
  }

  @Override
  void unlockDdl() throws SQLException {
    changingTables = false;
    waitAsUsual();
  }

  @Override
  void end(boolean commit) throws SQLException {
    if (!changingTables) {
      waitAsUsual();
    }
    super.end(commit);
  }

  @Override
  public void allowLongStatements() throws SQLException {
    timeout = 0;
    waitWithoutLimit();
  }

  final void waitWithoutLimit() throws SQLException {
    connection().setNetworkTimeout(Runnable::run, 0);
  }

  private void waitAsUsual() throws SQLException {
    if (connection().getNetworkTimeout() != timeout) {
      connection().setNetworkTimeout(Runnable::run, timeout);
    }
  }
}
