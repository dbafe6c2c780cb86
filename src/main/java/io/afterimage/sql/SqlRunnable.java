package io.afterimage.sql;

import java.sql.SQLException;

/** Work that uses the database. */
@FunctionalInterface
public interface SqlRunnable {
  void run() throws SQLException;
}
