package io.afterimage.sql;

import java.time.ZoneId;

/** A session with a server, whose silence must not hang a task, yet whose long work may go on. */
abstract class ServerSession extends JdbcSession {
  private final Watchdog watchdog;

  /** The subclass starts the watchdog, once nothing can keep the session from being closed. */
  ServerSession(Database database, Watchdog watchdog, ZoneId zone) {
    super(database, watchdog.connection(), zone);
    this.watchdog = watchdog;
  }

  final Watchdog watchdog() {
    return watchdog;
  }

  @Override
  public final void close() {
    watchdog.stop(!disconnect());
  }
}
