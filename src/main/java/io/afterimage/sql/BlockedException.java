package io.afterimage.sql;

import java.sql.SQLTransientException;

/**
 * Another session holds a lock that the work needs. Nothing is wrong with the work or with its
 * connection: the transaction is rolled back, and the work can be tried again on the same session.
 * The message says who is in the way, and holds no query text and no row value.
 */
public final class BlockedException extends SQLTransientException {
  private static final long serialVersionUID = 1L;

  public BlockedException(String message) {
    super(message, "40001");
  }
}
