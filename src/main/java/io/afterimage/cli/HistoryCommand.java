package io.afterimage.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.cli.output.RowFormat;
import io.afterimage.cli.output.TextTable;
import io.afterimage.history.TimeTravel;
import io.afterimage.schema.layout.Layout;
import io.afterimage.store.table.StoredTable;
import io.afterimage.types.Row;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "history",
    header = "Show one row's life.",
    description = {
      "Each line is a change, in the true order, with the row that it left. A truncate is shown"
          + " where it ended the row.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  afterimage history --config sink.json --table customers --key customer_id=101",
      "  afterimage history --jdbc-url jdbc:sqlite:shop.db --table order_lines \\",
      "      --key order_id=7 --key line=2 --json"
    })
@SuppressWarnings("NullAway.Init")
final class HistoryCommand implements Runnable {
  private static final Map<Flag, String> NOTES =
      new TreeMap<>(
          Map.of(
              Flag.KEY_CHANGE, "key changed",
              Flag.SWEPT, "not in the snapshot",
              Flag.PRUNED, "earlier changes pruned",
              Flag.NOT_APPLIED, "not applied"));

  @Spec CommandSpec command;
  @Mixin ConfigOptions config;

  @Option(names = "--table", required = true, paramLabel = "T", description = "The state table.")
  String table;

  @Option(names = "--key", required = true, paramLabel = "K=V", description = KeyArgument.HELP)
  List<String> key;

  @Option(names = "--json", description = "Print one JSON object a change, with both images.")
  boolean json;

  private boolean found;

  @Override
  public void run() {
    if (!ExistingDatabase.use(config.settings(), this::print)) {
      command.commandLine().getErr().println("The changelog has no change of that key.");
    }
  }

  private boolean print(ExistingDatabase database) throws SQLException {
    StoredTable stored = database.snapshotOf(table);
    Layout layout = stored.layout();
    TimeTravel past = new TimeTravel(stored);
    Row wanted = new KeyArgument(command.commandLine(), layout).read(key);
    PrintWriter out = command.commandLine().getOut();
    RowFormat whole = new RowFormat(layout.columns());
    RowFormat values = RowFormat.of(layout, layout.valueColumns());
    List<String> heading = new ArrayList<>(List.of("time", "lsn", "op"));
    heading.addAll(values.names());
    heading.addAll(List.of("position", "note"));
    TextTable lines = new TextTable(out, heading);
    past.changes(
        wanted,
        change -> {
          found = true;
          if (json) {
            out.println(json(change, whole));
          } else {
            lines.add(cells(change, values, layout.valueColumns()));
          }
        });
    if (found && !json) {
      lines.print();
    }
    return found;
  }

  private static List<String> cells(ChangelogEntry change, RowFormat values, int[] indexes) {
    SourceMetadata source = change.source();
    Row after = change.after();
    List<String> cells = new ArrayList<>();
    cells.add(
        source.millis() == 0 ? TextTable.NONE : Instant.ofEpochMilli(source.millis()).toString());
    cells.add(Objects.toString(source.lsn(), TextTable.NONE));
    cells.add(change.op().code());
    cells.addAll(
        after == null
            ? Collections.nCopies(indexes.length, TextTable.NONE)
            : values.cells(after.select(indexes)));
    cells.add(change.position().text());
    cells.add(String.join(", ", notes(change)));
    return cells;
  }

  private static ObjectNode json(ChangelogEntry change, RowFormat rows) {
    SourceMetadata source = change.source();
    BeforeImageOrigin origin = change.beforeOrigin();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("position", change.position().text())
            .put("lsn", source.lsn())
            .put("op", change.op().code())
            .put("ts_ms", source.tsMs())
            .put("captured_ts_ms", source.capturedTsMs())
            .put("txid", source.txid())
            .put("before_origin", origin == null ? null : origin.code());
    json.set("before", rows.json(change.before()));
    json.set("after", rows.json(change.after()));
    notes(change).forEach(json.putArray("notes")::add);
    return json;
  }

  private static List<String> notes(ChangelogEntry change) {
    return NOTES.keySet().stream().filter(change::has).map(NOTES::get).toList();
  }
}
