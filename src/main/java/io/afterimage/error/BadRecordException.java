package io.afterimage.error;

/**
 * One record cannot be read or stored, and no retry will help. The message names the cause and the
 * fix, and holds no row value. Whoever knows the record adds its topic, partition and offset.
 */
public final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String problem;

  public BadRecordException(String message) {
    super(message);
    problem = message;
  }

  /** The problem is a sentence without its full stop, and the fix is a whole one. */
  public BadRecordException(String problem, String fix) {
    super(problem + ". " + fix);
    this.problem = problem;
  }

  /** The message without its fix, where they were given apart, for a caller with another fix. */
  public String problem() {
    return problem;
  }
}
