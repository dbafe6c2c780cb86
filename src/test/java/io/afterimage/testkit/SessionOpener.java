package io.afterimage.testkit;

import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Session;
import java.sql.SQLException;

/** Opens a sink's connections, so that a test can count, delay or fail what goes through them. */
@FunctionalInterface
public interface SessionOpener {
  Session open(ConnectionOptions options) throws SQLException;
}
