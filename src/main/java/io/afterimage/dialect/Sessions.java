package io.afterimage.dialect;

import static java.util.stream.Collectors.joining;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;

/** Opens sessions, choosing the database by the URL. */
public final class Sessions {
  /** In a Connect worker, only the plugin's own class loader sees its databases and drivers. */
  private static final ClassLoader PLUGIN = Sessions.class.getClassLoader();

  private static final List<Database> DATABASES =
      ServiceLoader.load(Database.class, PLUGIN).stream().map(ServiceLoader.Provider::get).toList();

  private Sessions() {}

  public static Session open(ConnectionOptions options) throws SQLException {
    Database database = find(options.url());
    Properties properties = new Properties();
    if (options.user() != null) {
      properties.setProperty("user", options.user());
    }
    if (options.password() != null) {
      properties.setProperty("password", options.password());
    }
    Driver driver = load(database, PLUGIN);
    try {
      return database.open(driver, properties, options);
    } catch (SQLException e) {
      // Drivers quote the URL, so the error is built anew and its causes are left behind.
      String cause = e.getCause() instanceof IOException io ? " (" + io + ")" : "";
      throw new SQLException(
          redact(e.getMessage() + cause, options), e.getSQLState(), e.getErrorCode());
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new OperatorException("The driver cannot read connection.url. Check its form.");
    }
  }

  /**
   * The URL's dialect, found without connecting.
   *
   * @throws OperatorException if the URL is of no known database or its driver is missing
   */
  public static Dialect check(String url) {
    return installed(url, PLUGIN);
  }

  static Database installed(String url, ClassLoader loader) {
    Database database = find(url);
    load(database, loader);
    return database;
  }

  /** The file that the URL names, if it is that of an embedded database. */
  public static Optional<Path> file(String url) {
    return find(url).file(url);
  }

  /** The URL of an empty database of the same kind in memory, if that kind is embedded. */
  public static Optional<String> inMemoryUrl(String url) {
    return installed(url, PLUGIN).inMemoryUrl();
  }

  /** The text without the password, whether that was set by itself or inside the URL. */
  public static String redact(String text, ConnectionOptions options) {
    return Secrets.redact(text, options);
  }

  private static Database find(String url) {
    for (Database database : DATABASES) {
      if (url.startsWith(database.driver().urlPrefix())) {
        database.check(url);
        return database;
      }
    }
    throw new OperatorException(
        "The URL is not that of a supported database. It must begin with one of "
            + DATABASES.stream().map(each -> each.driver().urlPrefix()).collect(joining(" ")));
  }

  /** DriverManager finds only the drivers that the worker's own class loader can see. */
  private static Driver load(Database database, ClassLoader loader) {
    try {
      return Class.forName(database.driver().className(), true, loader)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new OperatorException(
          "The driver for "
              + database.name()
              + " is not installed. Put the jar of "
              + database.driver().artifact()
              + " from Maven Central in the plugin's folder, beside"
              + " afterimage's own jar, and restart the worker.");
    }
  }
}
