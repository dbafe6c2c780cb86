package io.afterimage.sql;

import java.sql.SQLException;

/** Something done with each of many things, which may use the database. */
@FunctionalInterface
public interface SqlConsumer<T> {
  void accept(T value) throws SQLException;
}
