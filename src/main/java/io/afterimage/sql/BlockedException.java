package io.afterimage.sql;

import java.sql.SQLTransientException;

/**
 * Another session holds a lock that the work needs. Nothing is wrong with the work or with its
 * connection: the transaction is rolled back, and the work can be tried again on the same session.
 * The message says who is in the way, and holds no query text and no row value.
 */
public final class BlockedException extends SQLTransientException {
  private static final long serialVersionUID = 1L;

  private final boolean namesTable;

  public BlockedException(String message) {
    this(message, false);
  }

  private BlockedException(String message, boolean namesTable) {
    super(message, "40001");
    this.namesTable = namesTable;
  }

  /** For a message that names the table whose work is held up. */
  public static BlockedException ofTable(String message) {
    return new BlockedException(message, true);
  }

  public boolean namesTable() {
    return namesTable;
  }
}
