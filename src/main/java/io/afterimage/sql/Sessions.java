package io.afterimage.sql;

import io.afterimage.change.OperatorException;
import java.sql.SQLException;

/** Opens sessions, choosing the database by the URL. */
public final class Sessions {
  private Sessions() {}

  public static Session open(ConnectionOptions options) throws SQLException {
    throw new UnsupportedOperationException();
  }

  /**
   * The URL's dialect, found without connecting.
   *
   * @throws OperatorException if the URL is of no known database or its driver is missing
   */
  public static Dialect check(String url) {
    throw new UnsupportedOperationException();
  }

  /** The text without the password, whether that was set by itself or inside the URL. */
  public static String redact(String text, ConnectionOptions options) {
    throw new UnsupportedOperationException();
  }
}
