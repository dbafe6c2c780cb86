package io.afterimage.types;

/** A value has no exact form where it is going. The message describes it and never quotes it. */
public final class ValueOutOfRangeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ValueOutOfRangeException(String what) {
    super(what, null, false, false);
  }
}
