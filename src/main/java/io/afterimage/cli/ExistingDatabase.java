package io.afterimage.cli;

import io.afterimage.config.Settings;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.Catalogs;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.Sessions;
import java.sql.SQLException;

/** A database that the connector has written to. Opening it creates and changes nothing. */
record ExistingDatabase(Settings settings, Session session, Catalog catalog) {
  @FunctionalInterface
  interface Work<T> {
    T run(ExistingDatabase database) throws SQLException;
  }

  /** Opens the database, does the work and closes it. No transaction is open at the start. */
  static <T> T use(ConfigOptions config, Work<T> work) {
    Settings settings = new Settings(config.load());
    ConnectionOptions connection = settings.connection(false);
    try (Session session = connect(connection, "the database")) {
      return work.run(new ExistingDatabase(settings, session, Catalogs.read(session)));
    } catch (SQLException e) {
      throw failure("The database failed", e, connection);
    }
  }

  /** Connects to any database, which an error calls by the given name. */
  static Session connect(ConnectionOptions connection, String name) {
    try {
      return Sessions.open(connection);
    } catch (SQLException e) {
      throw failure("Cannot connect to " + name, e, connection);
    }
  }

  /** The error as one line that holds no password and no row's values. */
  static CommandException failure(String what, SQLException error, ConnectionOptions connection) {
    Dialect dialect = Sessions.check(connection.url());
    return new CommandException(
        what + ": " + Sessions.redact(dialect.describe(error), connection), error);
  }
}
