package io.afterimage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.cli.input.ExistingDatabase;
import io.afterimage.cli.output.ProgressLine;
import io.afterimage.cli.output.TextTable;
import io.afterimage.config.Settings;
import io.afterimage.repair.Pruner;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.RetentionHorizon;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "prune",
    header = "Drop old history from the changelogs.",
    description = {
      "It works in small steps, and the connector may keep running. Each key keeps its last old"
          + " change, so the state can still be rebuilt and old events still change nothing. With"
          + " neither --older-than nor --before, it goes by changelog.retention.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  afterimage prune --config sink.json --older-than P30D",
      "  afterimage prune --config sink.json --table orders --before 2026-01-01"
    })
@SuppressWarnings("NullAway.Init")
final class PruneCommand implements Runnable {
  @ParentCommand Main main;
  @Spec CommandSpec command;
  @Mixin ConfigOptions config;

  @Option(names = "--table", paramLabel = "T", description = "Only this table. Repeatable.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--older-than",
      paramLabel = "DURATION",
      converter = AgeArgument.class,
      description = "How much history to keep, such as P30D or PT12H.")
  @Nullable Duration age;

  @Option(
      names = "--before",
      paramLabel = "TIME",
      converter = TimeArgument.class,
      description = "Where history is to start: " + TimeArgument.HELP)
  @Nullable Instant before;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  private record Pruned(String table, long removed, Optional<RetentionHorizon> horizon) {}

  @Override
  public void run() {
    if (age != null && before != null) {
      throw new ParameterException(
          command.commandLine(), "Give --older-than or --before, not both");
    }
    Instant limit = before != null ? before : Pruner.ago(age != null ? age : retention());
    List<Pruned> results =
        ExistingDatabase.use(config.settings(), database -> prune(database, limit));
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(json(results, limit));
      return;
    }
    TextTable lines = new TextTable(out, "table", "changes dropped", "history whole from");
    for (Pruned result : results) {
      lines.row(
          result.table(),
          TextTable.count(result.removed()),
          result.horizon().map(at -> Instant.ofEpochMilli(at.tsMs()) + "").orElse("the start"));
    }
    lines.print();
  }

  private Duration retention() {
    return config
        .settings()
        .retention()
        .orElseThrow(
            () ->
                new ParameterException(
                    command.commandLine(),
                    "Say how much to keep with --older-than, --before or changelog.retention"));
  }

  private List<Pruned> prune(ExistingDatabase database, Instant limit) throws SQLException {
    Session session = database.session();
    List<Pruned> results = new ArrayList<>();
    try (var progress =
        new ProgressLine(command.commandLine().getErr(), main.terminal(), "changes")) {
      LongConsumer counter = progress.counter();
      for (Layout layout : database.tables(tables)) {
        Pruner pruner = new Pruner(layout.name(), limit);
        pruner.finish(session, database.catalog(), counter);
        results.add(
            new Pruned(
                layout.name(), pruner.removed(), RetentionHorizon.read(session, layout.name())));
        session.rollback();
      }
    }
    return results;
  }

  private static ObjectNode json(List<Pruned> results, Instant limit) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("before_ms", limit.toEpochMilli());
    ArrayNode tables = json.putArray("tables");
    for (Pruned result : results) {
      ObjectNode table =
          tables.addObject().put("table", result.table()).put("removed", result.removed());
      result
          .horizon()
          .ifPresentOrElse(
              at ->
                  table
                      .putObject("horizon")
                      .put("ts_ms", at.tsMs())
                      .put("lsn", at.lsn())
                      .put("position", at.position().text()),
              () -> table.putNull("horizon"));
    }
    return json;
  }

  static final class AgeArgument implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        return Settings.retentionOf(text);
      } catch (ConfigException e) {
        throw new TypeConversionException(
            "'" + text + "' is no positive ISO 8601 duration such as P30D or PT12H");
      }
    }
  }
}
