package io.afterimage.views;

import io.afterimage.error.OperatorException;

/** Words why a view cannot be kept. */
record ViewErrors(String view) {
  OperatorException because(String reason) {
    return new OperatorException(
        "The view '%s' cannot be kept: %s. Change views.%s.sql, or take the view out of 'views'."
            .formatted(view, reason, view));
  }

  OperatorException of(String construct) {
    return because(construct + " is not supported");
  }

  void when(boolean present, String construct) {
    if (present) {
      throw of(construct);
    }
  }
}
