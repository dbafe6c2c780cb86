package io.afterimage.sql;

/** A value has no exact form where it is going. The message describes it and never quotes it. */
final class ValueOutOfRangeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ValueOutOfRangeException(String what) {
    super(what, null, false, false);
  }
}
