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

  /** Rolls back without letting a lost connection hide the failure that called for it. */
  public static void rollBackAfter(Session session, Exception failure) {
    try {
      session.rollback();
    } catch (SQLException lost) {
      failure.addSuppressed(lost);
    }
  }
}
