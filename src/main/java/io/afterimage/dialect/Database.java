package io.afterimage.dialect;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.sql.codec.TypeTable;
import io.afterimage.types.Type;
import io.afterimage.util.LruCache;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;

/**
 * One kind of database: its dialect, its types, and how to connect to it. An implementation has a
 * public constructor without arguments and a line in {@code
 * META-INF/services/io.afterimage.dialect.Database}. It must load without its driver.
 */
public interface Database extends Dialect {
  /** How long a statement waits for a lock before it fails as {@code ErrorKind.TRANSIENT}. */
  Duration LOCK_TIMEOUT = Duration.ofSeconds(30);

  Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** The {@link Watchdog}'s patience, unless the URL sets the driver's socket timeout. */
  Duration SOCKET_TIMEOUT = Duration.ofMinutes(2);

  /** How long the server lets the session of a dead worker hold its locks. */
  Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

  /**
   * The JDBC driver of a database.
   *
   * @param urlPrefix how the URLs of this database begin
   * @param artifact the Maven coordinates to name to an operator who lacks the driver
   */
  record DriverInfo(String urlPrefix, String className, String artifact) {}

  DriverInfo driver();

  TypeTable types();

  /** Refuses a URL of this database that must not reach its driver. */
  default void check(String url) {}

  /** The file that a URL of an embedded database names. */
  default Optional<Path> file(String url) {
    return Optional.empty();
  }

  /** The URL of an empty database in memory, where the database is embedded. */
  default Optional<String> inMemoryUrl() {
    return Optional.empty();
  }

  /** Connects and sets the session up. The properties hold the user and the password. */
  Session open(Driver driver, Properties properties, ConnectionOptions options) throws SQLException;

  @Override
  default String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  @Override
  default String quote(TableName table) {
    return (table.schema() == null ? "" : quote(table.schema()) + ".") + quote(table.name());
  }

  @Override
  default SqlColumn column(String name, Type type, boolean indexed) {
    return new SqlColumn(name, type, types().sqlType(type, indexed));
  }

  @Override
  default boolean transactionalDdl() {
    return true;
  }

  @Override
  default boolean singleWriter() {
    return false;
  }

  /** Connects, and closes the connection again if no session can be made of it. */
  static Session connect(
      Driver driver,
      String url,
      Properties properties,
      LruCache.Maker<Connection, Session, SQLException> setUp)
      throws SQLException {
    Connection connection = driver.connect(url, properties);
    if (connection == null) {
      throw new OperatorException("The driver cannot read connection.url. Check its form.");
    }
    try {
      return setUp.make(connection);
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }
}
