package io.afterimage.dialect;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.sql.codec.TypeTable;
import io.afterimage.sql.syntax.HistoryFunctions;
import io.afterimage.sql.syntax.Syntax;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.types.Type;
import io.afterimage.util.LruCache;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * One kind of database: its dialect, its types, and how to connect to it. A subclass has a public
 * constructor without arguments and a line in {@code
 * META-INF/services/io.afterimage.dialect.Database}. It must load without its driver.
 */
public abstract class Database implements Dialect {
  /** How long a statement waits for a lock before it fails as {@code ErrorKind.TRANSIENT}. */
  public static final Duration LOCK_TIMEOUT = Duration.ofSeconds(30);

  protected static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** The {@link Watchdog}'s patience, unless the URL sets the driver's socket timeout. */
  protected static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(2);

  /** How long the server lets the session of a dead worker hold its locks. */
  public static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

  /**
   * The JDBC driver of a database.
   *
   * @param urlPrefix how the URLs of this database begin
   * @param artifact the Maven coordinates to name to an operator who lacks the driver
   */
  public record DriverInfo(String urlPrefix, String className, String artifact) {}

  private final String name;
  private final DriverInfo driverInfo;
  private final TypeTable types;
  private final Syntax syntax;
  private final @Nullable HistoryFunctions historyFunctions;
  private final @Nullable ViewDialect views;

  /** A database may do without history views and materialized views, and then passes null. */
  protected Database(
      String name,
      DriverInfo driverInfo,
      TypeTable types,
      Syntax syntax,
      @Nullable HistoryFunctions historyFunctions,
      @Nullable ViewDialect views) {
    this.name = name;
    this.driverInfo = driverInfo;
    this.types = types;
    this.syntax = syntax;
    this.historyFunctions = historyFunctions;
    this.views = views;
  }

  final DriverInfo driver() {
    return driverInfo;
  }

  final TypeTable types() {
    return types;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Syntax syntax() {
    return syntax;
  }

  @Override
  public final Optional<HistoryFunctions> historyFunctions() {
    return Optional.ofNullable(historyFunctions);
  }

  @Override
  public final Optional<ViewDialect> views() {
    return Optional.ofNullable(views);
  }

  /** Refuses a URL of this database that must not reach its driver. */
  protected void check(String url) {}

  /** The file that a URL of an embedded database names. */
  protected Optional<Path> file(String url) {
    return Optional.empty();
  }

  /** The URL of an empty database in memory, where the database is embedded. */
  protected Optional<String> inMemoryUrl() {
    return Optional.empty();
  }

  /** Connects and sets the session up. The properties hold the user and the password. */
  protected abstract Session open(Driver driver, Properties properties, ConnectionOptions options)
      throws SQLException;

  @Override
  public String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  @Override
  public String quote(TableName table) {
    return (table.schema() == null ? "" : quote(table.schema()) + ".") + quote(table.name());
  }

  @Override
  public SqlColumn column(String column, Type type, boolean indexed) {
    return new SqlColumn(column, type, types.sqlType(type, indexed));
  }

  @Override
  public boolean transactionalDdl() {
    return true;
  }

  @Override
  public boolean singleWriter() {
    return false;
  }

  /** Sets those of the driver's properties that the URL does not set. */
  protected static void setDefaults(
      Properties properties, String url, Map<String, String> defaults) {
    defaults.forEach(
        (setting, value) -> {
          if (!url.contains(setting + "=")) {
            properties.setProperty(setting, value);
          }
        });
  }

  /** Connects, and closes the connection again if no session can be made of it. */
  protected static Session connect(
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
