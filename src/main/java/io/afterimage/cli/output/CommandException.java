package io.afterimage.cli.output;

/** A failure whose message tells the user all that they need. It ends the command with status 1. */
public final class CommandException extends RuntimeException {
  public CommandException(String message) {
    super(message);
  }

  public CommandException(String message, Throwable cause) {
    super(message, cause);
  }
}
