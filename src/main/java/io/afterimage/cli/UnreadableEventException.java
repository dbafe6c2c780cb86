package io.afterimage.cli;

/** One event of a file cannot be read. Those after it may well be. */
final class UnreadableEventException extends RuntimeException {
  UnreadableEventException(String message) {
    super(message);
  }

  UnreadableEventException(String message, Throwable cause) {
    super(message, cause);
  }
}
