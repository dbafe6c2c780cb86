package io.afterimage.cli.replay;

/** One event of a file cannot be read. Those after it may well be. */
public final class UnreadableEventException extends RuntimeException {
  UnreadableEventException(String message) {
    super(message);
  }

  UnreadableEventException(String message, Throwable cause) {
    super(message, cause);
  }
}
