package io.afterimage.views.query;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.syntax.ViewDialect;
import java.sql.SQLException;

/** The errors that say why a view cannot be kept. */
public record ViewErrors(String view) {
  private static final int MAX_TABLES = 200;

  public OperatorException because(String reason) {
    return new OperatorException(
        "The view '%s' cannot be kept: %s. Change views.%s.sql, or take the view out of 'views'."
            .formatted(view, reason, view));
  }

  public OperatorException of(String construct) {
    return because(construct + " is not supported");
  }

  public void when(boolean present, String construct) {
    if (present) {
      throw of(construct);
    }
  }

  /** Queries that read each other twice can double the count with each line. */
  public void ifTooLarge(long tables) {
    if (tables > MAX_TABLES) {
      throw because(
          "it reads more than %s tables, counting each use of a subquery or a view anew"
              .formatted(MAX_TABLES));
    }
  }

  /**
   * An error in a view's SQL is no record's fault, so no record may be set aside for it.
   *
   * @throws SQLException the error itself, if trying again may help
   */
  public OperatorException refusedBy(Dialect dialect, SQLException error) throws SQLException {
    if (dialect.classify(error) == ErrorKind.TRANSIENT) {
      throw error;
    }
    OperatorException refusal = because(dialect.name() + " says: " + dialect.describe(error));
    return dialect.namesDependents(error) ? refusal.parkingItsTable() : refusal;
  }

  /** The database's SQL for views, if it has any. */
  public ViewDialect requireViews(Dialect dialect) {
    return dialect.views().orElseThrow(() -> of("keeping views on " + dialect.name()));
  }
}
