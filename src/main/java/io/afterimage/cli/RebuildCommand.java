package io.afterimage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.cli.output.CommandException;
import io.afterimage.cli.output.ProgressLine;
import io.afterimage.cli.output.TextTable;
import io.afterimage.repair.Rebuilder;
import io.afterimage.repair.Rebuilder.Repairs;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.Catalogs;
import io.afterimage.schema.layout.Layout;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.sql.Session;
import io.afterimage.store.table.RowDifference.Way;
import io.afterimage.views.Views;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "rebuild",
    header = "Make the state and the views again from the changelog.",
    description = {
      "It writes only the rows that differ, and the connector may keep running. In a table that"
          + " was adopted, rows that no event has touched stay as they are.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  afterimage rebuild --config sink.json",
      "  afterimage rebuild --jdbc-url jdbc:sqlite:shop.db --table customers --json"
    })
@SuppressWarnings("NullAway.Init")
final class RebuildCommand implements Runnable {
  @ParentCommand Main main;
  @Spec CommandSpec command;
  @Mixin ConfigOptions config;

  @Option(
      names = "--table",
      paramLabel = "T",
      description = "Only this table, and the views that read it. Repeatable.")
  List<String> tables = new ArrayList<>();

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Override
  public void run() {
    Map<String, Repairs> repairs = ExistingDatabase.use(config.settings(), this::rebuild);
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(json(repairs));
    } else {
      print(repairs, out);
    }
    List<String> left = new ArrayList<>();
    repairs.forEach(
        (table, done) -> done.obstacle().ifPresent(cause -> left.add(table + " (" + cause + ")")));
    if (!left.isEmpty()) {
      throw new CommandException(
          "There is no changelog to rebuild from for %s. Take a new snapshot at the source instead."
              .formatted(String.join(", ", left)));
    }
  }

  private Map<String, Repairs> rebuild(ExistingDatabase database) throws SQLException {
    Session session = database.session();
    session.allowLongStatements();
    List<Layout> layouts = database.tables(tables);
    SchemaOptions options = database.settings().schemaOptions();
    Catalog catalog = Catalogs.open(session, options);
    session.beginSnapshot();
    Views views = Views.of(Views.dropped(session), null, options.evolveState());
    session.rollback();
    try (var progress = new ProgressLine(command.commandLine().getErr(), main.terminal(), "rows")) {
      return new Rebuilder(session, catalog, progress.counter()).rebuild(layouts, views);
    }
  }

  private static void print(Map<String, Repairs> repairs, PrintWriter out) {
    TextTable lines = new TextTable(out, "table", "inserted", "deleted", "corrected", "note");
    repairs.forEach(
        (table, done) ->
            lines.row(
                table,
                TextTable.count(done.rows(Way.MISSING)),
                TextTable.count(done.rows(Way.EXTRA)),
                TextTable.count(done.rows(Way.DIFFERENT)),
                done.obstacle().isPresent()
                    ? "left as it is"
                    : done.recreated() ? "what was dropped is there again" : ""));
    lines.print();
  }

  private static ObjectNode json(Map<String, Repairs> repairs) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode tables = json.putArray("tables");
    repairs.forEach(
        (table, done) ->
            tables
                .addObject()
                .put("table", table)
                .put("inserted", done.rows(Way.MISSING))
                .put("deleted", done.rows(Way.EXTRA))
                .put("corrected", done.rows(Way.DIFFERENT))
                .put("recreated", done.recreated())
                .put("error", done.obstacle().orElse(null)));
    return json;
  }
}
