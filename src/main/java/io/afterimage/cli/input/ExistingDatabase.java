package io.afterimage.cli.input;

import io.afterimage.cli.output.CommandException;
import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.Catalogs;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.store.table.StoredTable;
import java.sql.SQLException;
import java.util.List;

/** A database that the connector has written to. Opening it creates and changes nothing. */
public record ExistingDatabase(Settings settings, Session session, Catalog catalog) {
  @FunctionalInterface
  public interface Work<T> {
    T run(ExistingDatabase database) throws SQLException;
  }

  /** Opens the database, does the work and closes it. No transaction is open at the start. */
  public static <T> T use(Settings settings, Work<T> work) {
    ConnectionOptions connection = settings.connection(false);
    try (Session session = connect(connection, "the database")) {
      return work.run(new ExistingDatabase(settings, session, Catalogs.read(session)));
    } catch (SQLException e) {
      throw failure("The database failed", e, connection);
    }
  }

  /** The named tables, or all where none is named. Call it outside a transaction. */
  public List<Layout> tables(List<String> names) throws SQLException {
    return session.inSnapshot(() -> TableChoice.of(catalog.layouts(), names));
  }

  /** Starts a snapshot, of any length, and opens one table in it. */
  public StoredTable snapshotOf(String table) throws SQLException {
    session.allowLongStatements();
    session.beginSnapshot();
    return new StoredTable(session, TableChoice.of(catalog.layouts(), table));
  }

  /** Connects to any database, which an error calls by the given name. */
  public static Session connect(ConnectionOptions connection, String name) {
    try {
      return Sessions.open(connection);
    } catch (SQLException e) {
      throw failure("Cannot connect to " + name, e, connection);
    }
  }

  /** The error as one line that holds no password and no row's values. */
  public static CommandException failure(
      String what, SQLException error, ConnectionOptions connection) {
    Dialect dialect = Sessions.check(connection.url());
    return new CommandException(
        what + ": " + Sessions.redact(dialect.describe(error), connection), error);
  }
}
