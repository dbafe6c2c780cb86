package io.afterimage.error;

/**
 * One record cannot be read or stored, and no retry will help. The message names the cause and the
 * fix, and holds no row value. Whoever knows the record adds its topic, partition and offset.
 */
public final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadRecordException(String message) {
    super(message);
  }
}
