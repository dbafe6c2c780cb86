package io.afterimage.sql;

import java.sql.SQLException;

/** Ends a session's transaction whatever happens in it. */
public final class Transactions {
  private Transactions() {}

  /** Reads in a snapshot of its own. Call it outside a transaction. */
  public static <T> T inSnapshot(Session session, Ddl.Work<T> work) throws SQLException {
    session.beginSnapshot();
    try {
      return work.run();
    } finally {
      session.rollback();
    }
  }

  /** Does the work in a transaction of its own, and commits. Call it outside a transaction. */
  public static <T> T write(Session session, Ddl.Work<T> work) throws SQLException {
    try {
      session.begin();
      T result = work.run();
      session.commit();
      return result;
    } catch (SQLException | RuntimeException e) {
      rollBackAfter(session, e);
      throw e;
    }
  }

  /** Rolls back without letting a lost connection hide the failure that called for it. */
  public static void rollBackAfter(Session session, Exception failure) {
    try {
      session.rollback();
    } catch (SQLException lost) {
      failure.addSuppressed(lost);
    }
  }
}
