package io.afterimage.cli;

import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.cli.output.JsonOutput;
import io.afterimage.cli.output.StatusJson;
import io.afterimage.cli.output.StatusText;
import io.afterimage.status.Status;
import io.afterimage.status.StatusReader;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    header = "Show each table's rows, last position and freshness.",
    description = {
      "It reads only the database, and writes nothing. A table is active if a change was written"
          + " within a minute. Otherwise it is idle while its source's heartbeats come, stalled"
          + " once they have stopped, and quiet where there are no heartbeats to tell. Both lags"
          + " are those of the latest change, from its commit at the source. A table is suspect"
          + " if its events show, or cannot rule out, that it differs from the source, and parked"
          + " while a task cannot write it. Each task's last word is shown too.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  afterimage status --jdbc-url jdbc:sqlite:shop.db",
      "  afterimage status --config sink.json --json",
      "  afterimage status --config sink.json --check"
    })
final class StatusCommand extends DatabaseCommand {
  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      names = "--exact",
      description = "Count every row, also where there are over " + StatusReader.EXACT_UP_TO + ".")
  boolean exact;

  @Option(
      names = "--check",
      description = "Exit with 1 if a table is suspect, parked or stalled, or a task has failed.")
  boolean check;

  @Override
  int run(ExistingDatabase database) throws SQLException {
    Status status = read(database);
    if (json) {
      JsonOutput.print(StatusJson.of(status), out());
    } else {
      StatusText.print(status, out());
    }
    return status.isHealthy() || !check ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Status read(ExistingDatabase database) throws SQLException {
    if (exact) {
      database.session().allowLongStatements();
    }
    try (var progress = progress("tables")) {
      return StatusReader.read(
          database.session(),
          database.catalog(),
          exact ? Long.MAX_VALUE : StatusReader.EXACT_UP_TO,
          done -> progress.update(done, Double.NaN));
    }
  }
}
