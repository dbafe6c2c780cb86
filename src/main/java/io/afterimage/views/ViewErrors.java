package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.ErrorKind;
import java.sql.SQLException;

/** The errors that say why a view cannot be kept. */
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

  /**
   * An error in a view's SQL is no record's fault, so no record may be set aside for it.
   *
   * @throws SQLException the error itself, if trying again may help
   */
  OperatorException refusedBy(Dialect dialect, SQLException error) throws SQLException {
    if (dialect.classify(error) == ErrorKind.TRANSIENT) {
      throw error;
    }
    return because(dialect.name() + " says: " + dialect.describe(error));
  }

  /** The database's SQL for views, if it has any. */
  ViewDialect requireViews(Dialect dialect) {
    return dialect.views().orElseThrow(() -> of("keeping views on " + dialect.name()));
  }
}
