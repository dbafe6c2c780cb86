package io.afterimage.store.table;

/**
 * A value that was never seen must be stored as NULL, but its column is NOT NULL. The batch rolls
 * back, since DDL cannot join it, and runs again once the column allows NULL.
 */
final class NullNotAllowedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final String table;
  final int[] indexes;

  NullNotAllowedException(String table, int[] indexes) {
    this.table = table;
    this.indexes = indexes;
  }
}
