package io.afterimage.dialect;

import io.afterimage.dialect.duckdb.DuckDb;
import io.afterimage.dialect.mysql.MySql;
import io.afterimage.dialect.postgresql.Postgres;
import io.afterimage.dialect.sqlite.Sqlite;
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
import java.util.stream.Collectors;

/** Opens sessions, choosing the database by the URL. */
public final class Sessions {
  private record Known(String prefix, Database database, String driver, String artifact) {}

  private static final List<Known> KNOWN =
      List.of(
          new Known(
              "jdbc:postgresql:",
              new Postgres(),
              "org.postgresql.Driver",
              "org.postgresql:postgresql"),
          new Known(
              "jdbc:mariadb:",
              MySql.MARIADB,
              "org.mariadb.jdbc.Driver",
              "org.mariadb.jdbc:mariadb-java-client"),
          new Known(
              "jdbc:mysql:",
              MySql.MYSQL,
              "com.mysql.cj.jdbc.Driver",
              "com.mysql:mysql-connector-j"),
          new Known(
              "jdbc:duckdb:", new DuckDb(), "org.duckdb.DuckDBDriver", "org.duckdb:duckdb_jdbc"),
          new Known("jdbc:sqlite:", new Sqlite(), "org.sqlite.JDBC", "org.xerial:sqlite-jdbc"));

  private Sessions() {}

  public static Session open(ConnectionOptions options) throws SQLException {
    Known known = find(options.url());
    Properties properties = new Properties();
    if (options.user() != null) {
      properties.setProperty("user", options.user());
    }
    if (options.password() != null) {
      properties.setProperty("password", options.password());
    }
    Driver driver = load(known, Sessions.class.getClassLoader());
    try {
      return known.database().open(driver, properties, options);
    } catch (SQLException e) {
      // Drivers quote the URL, so the error is worded again and its causes are left behind.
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
    return check(url, Sessions.class.getClassLoader());
  }

  static Dialect check(String url, ClassLoader loader) {
    Known known = find(url);
    load(known, loader);
    return known.database();
  }

  /** The file that the URL names, if it is that of an embedded database. */
  public static Optional<Path> file(String url) {
    return find(url).database().file(url);
  }

  /** The URL of an empty database of the same kind in memory, if that kind is embedded. */
  public static Optional<String> inMemoryUrl(String url) {
    Known known = find(url);
    load(known, Sessions.class.getClassLoader());
    return known.database().inMemoryUrl();
  }

  /** The text without the password, whether that was set by itself or inside the URL. */
  public static String redact(String text, ConnectionOptions options) {
    return Secrets.redact(text, options);
  }

  private static Known find(String url) {
    Known found =
        KNOWN.stream()
            .filter(known -> url.startsWith(known.prefix()))
            .findFirst()
            .orElseThrow(
                () ->
                    new OperatorException(
                        "The URL is not that of a supported database. It must begin with one of "
                            + KNOWN.stream().map(Known::prefix).collect(Collectors.joining(" "))));
    found.database().check(url);
    return found;
  }

  /** DriverManager finds only the drivers that the worker's own class loader can see. */
  private static Driver load(Known known, ClassLoader loader) {
    try {
      return Class.forName(known.driver(), true, loader)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new OperatorException(
          "The driver for "
              + known.database().name()
              + " is not installed. Put the jar of "
              + known.artifact()
              + " from Maven Central in the plugin's folder, beside"
              + " afterimage's own jar, and restart the worker.");
    }
  }
}
