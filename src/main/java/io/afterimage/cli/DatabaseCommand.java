package io.afterimage.cli;

import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.config.Settings;
import java.sql.SQLException;

/** A command on a database that the connector has already written to. */
abstract class DatabaseCommand extends ConfiguredCommand {
  @Override
  public final Integer call() {
    checkOptions();
    Settings settings = config.settings();
    try (ExistingDatabase database = ExistingDatabase.open(settings)) {
      return run(database);
    } catch (SQLException e) {
      throw ExistingDatabase.failure("The database failed", e, settings.connection(false));
    }
  }

  /** Refuses options that do not go together, before anything is opened. */
  void checkOptions() {}

  /** Does the work and returns the exit status. No transaction is open at the start. */
  abstract int run(ExistingDatabase database) throws SQLException;
}
