package io.afterimage.sql;

import java.sql.SQLException;

/** Work that uses the database and has a result. */
@FunctionalInterface
public interface SqlCallable<T> {
  T call() throws SQLException;
}
