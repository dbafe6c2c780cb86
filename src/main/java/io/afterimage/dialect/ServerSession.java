package io.afterimage.dialect;

import java.time.ZoneId;

/** A session with a server, whose silence must not hang a task, yet whose long work may go on. */
public abstract class ServerSession extends JdbcSession {
  protected final Watchdog watchdog;

  /** The subclass starts the watchdog, once nothing can keep the session from being closed. */
  protected ServerSession(Database database, Watchdog watchdog, ZoneId zone) {
    super(database, watchdog.connection(), zone);
    this.watchdog = watchdog;
  }

  @Override
  public final void close() {
    watchdog.stop(!disconnect());
  }
}
