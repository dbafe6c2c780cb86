package io.afterimage.error;

/**
 * Work cannot go on until a person acts, and no record is to blame, so none may be set aside. The
 * message says what to do.
 */
public final class OperatorException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public OperatorException(String message) {
    super(message);
  }
}
