package io.afterimage.store.task;

/** The database no longer holds something that it had committed. Nothing more was written. */
public final class LostCommitsException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LostCommitsException() {
    super("The database has lost commits", null, false, false);
  }
}
