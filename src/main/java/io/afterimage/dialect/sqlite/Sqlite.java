package io.afterimage.dialect.sqlite;

import io.afterimage.dialect.Database;
import io.afterimage.dialect.DatabaseFile;
import io.afterimage.dialect.Secrets;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.PlainSql;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** SQLite. */
public final class Sqlite extends Database {
  private static final String URL_PREFIX = "jdbc:sqlite:";
  private static final int BUSY = 5;

  private static final DriverInfo DRIVER =
      new DriverInfo(URL_PREFIX, "org.sqlite.JDBC", "org.xerial:sqlite-jdbc");
  private static final SqliteSyntax SYNTAX = new SqliteSyntax();

  public Sqlite() {
    super("SQLite", DRIVER, new SqliteTypes(), SYNTAX, SYNTAX, new SqliteViews(SYNTAX));
  }

  @Override
  public boolean singleWriter() {
    return true;
  }

  @Override
  protected Optional<Path> file(String url) {
    return DatabaseFile.named(url.substring(URL_PREFIX.length()));
  }

  @Override
  protected Optional<String> inMemoryUrl() {
    return Optional.of("jdbc:sqlite::memory:");
  }

  /** SQLite has no schemas, so a qualified name is one name with a dot in it. */
  @Override
  public String quote(TableName table) {
    return quote(table.toString());
  }

  @Override
  protected Session open(Driver driver, Properties credentials, ConnectionOptions options)
      throws SQLException {
    String location = options.url().substring(URL_PREFIX.length()).replaceFirst("\\?.*", "");
    if (location.startsWith("file:")) {
      location =
          URLDecoder.decode(
              location.substring("file:".length()).replace("+", "%2B"), StandardCharsets.UTF_8);
    }
    DatabaseFile file =
        DatabaseFile.at(options.url().contains("mode=memory") ? "" : location, options.mayCreate());
    Properties properties = new Properties();
    setDefaults(
        properties,
        options.url(),
        Map.of(
            "busy_timeout", "" + LOCK_TIMEOUT.toMillis(),
            // Offsets are committed after the rows, so the rows must survive a power cut.
            "synchronous", "FULL",
            "cache_size", "-65536",
            "jdbc.get_generated_keys", "false"));
    return connect(
        driver,
        options.url(),
        properties,
        connection -> {
          if (options.mayCreate()) {
            useWriteAheadLog(new PlainSql(connection), file);
          }
          return new SqliteSession(this, connection, options.timeZone(), file);
        });
  }

  /** The mode is kept in the file. Two connections that change it at once would both fail. */
  private static void useWriteAheadLog(PlainSql sql, DatabaseFile file) throws SQLException {
    if (sql.text("PRAGMA journal_mode").equals("wal")) {
      return;
    }
    file.awaitTurn();
    try {
      sql.run("PRAGMA journal_mode = WAL");
    } finally {
      file.endTurn();
    }
  }

  @Override
  public boolean isLockTimeout(SQLException error) {
    return error instanceof BlockedException || (error.getErrorCode() & 0xff) == BUSY;
  }

  @Override
  public ErrorKind classify(SQLException error) {
    if ("40001".equals(error.getSQLState())) {
      return ErrorKind.TRANSIENT;
    }
    return switch (error.getErrorCode() & 0xff) {
      // BUSY, LOCKED, NOMEM, INTERRUPT, IOERR, FULL, PROTOCOL and SCHEMA.
      case 5, 6, 7, 9, 10, 13, 15, 17 -> ErrorKind.TRANSIENT;
      // TOOBIG and MISMATCH.
      case 18, 20 -> ErrorKind.DATA;
      case 19 ->
          Secrets.firstLine(error).matches(".*\\((UNIQUE|FOREIGN KEY) constraint failed.*")
              ? ErrorKind.CONSTRAINT_VIOLATION
              : ErrorKind.DATA;
      default -> ErrorKind.FATAL;
    };
  }

  /** SQLite's messages quote names and never values. */
  @Override
  public String describe(SQLException error) {
    return Secrets.firstLine(error);
  }
}
