package io.afterimage.cli;

/** A failure whose message tells the user all that they need. It ends the command with status 1. */
final class CommandException extends RuntimeException {
  CommandException(String message) {
    super(message);
  }

  CommandException(String message, Throwable cause) {
    super(message, cause);
  }
}
