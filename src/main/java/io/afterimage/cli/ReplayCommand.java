package io.afterimage.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.cli.output.ProgressLine;
import io.afterimage.cli.replay.EventReader;
import io.afterimage.cli.replay.JsonObjects;
import io.afterimage.cli.replay.Replay;
import io.afterimage.connect.Summary;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    header = "Run recorded events through the connector, with no Kafka.",
    description = {
      "",
      "An event is a record ({\"topic\", \"key\", \"value\"}), a line of kcat -J, or a bare"
          + " envelope, with schemas or without, of at most "
          + JsonObjects.MAX_MEBIBYTES
          + " MiB. Events may stand one to a line, pretty-printed or in an array, and may be gzipped.",
      "With no key, primary.key.fields names it.",
      "With no topic, source.table names the table.",
      "",
      "A bad event stops the replay, after those before it have been written. With"
          + " errors.tolerance=all it is named and skipped. Replaying again changes nothing.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  afterimage replay --jdbc-url jdbc:sqlite:shop.db events.jsonl.gz",
      "  afterimage replay --config sink.json --set primary.key.fields=id bare.jsonl",
      "  kcat -C -J -e -b localhost -t orders | afterimage replay --config sink.json -"
    })
@SuppressWarnings("NullAway.Init")
final class ReplayCommand implements Runnable {
  @ParentCommand Main main;
  @Spec CommandSpec command;
  @Mixin ConfigOptions config;

  @Option(names = "--json", description = "Print the closing count as JSON.")
  boolean json;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files of events, read in order; - is standard input.")
  List<String> files;

  @Override
  public void run() {
    Map<String, String> settings = config.load();
    Replay.Outcome outcome;
    try (var progress =
        new ProgressLine(command.commandLine().getErr(), main.terminal(), "records")) {
      outcome =
          new Replay(
                  settings,
                  warnings -> new EventReader(files, main.stdin(), settings, warnings),
                  progress)
              .run();
    }
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(asJson(outcome));
    } else {
      print(outcome, out);
    }
  }

  private static ObjectNode asJson(Replay.Outcome outcome) {
    Summary summary = outcome.summary();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("records", outcome.records())
            .put("applied", summary.applied())
            .put("late", summary.late())
            .put("repeats", summary.repeats())
            .put("passed_over", summary.passedOver())
            .put("filtered", outcome.filtered())
            .put("skipped", outcome.skipped());
    summary.waiting().forEach(json.putArray("staged_transactions")::add);
    return json;
  }

  private static void print(Replay.Outcome outcome, PrintWriter out) {
    Summary summary = outcome.summary();
    List<String> counts = new ArrayList<>();
    String late = summary.late() == 0 ? "" : " (" + number(summary.late()) + " late)";
    counts.add(count(summary.applied(), "change") + " applied" + late);
    addUnlessZero(counts, summary.repeats(), "already there");
    addUnlessZero(counts, summary.passedOver(), "passed over");
    addUnlessZero(counts, outcome.filtered(), "dropped by transforms");
    addUnlessZero(counts, outcome.skipped(), "skipped as bad");
    out.println(
        "Replayed " + count(outcome.records(), "record") + ": " + String.join(", ", counts) + ".");
    if (!summary.waiting().isEmpty()) {
      out.println("Still staged: " + count(summary.waiting().size(), "incomplete transaction"));
      summary.waiting().forEach(line -> out.println("  " + line));
    }
  }

  private static void addUnlessZero(List<String> counts, long count, String label) {
    if (count > 0) {
      counts.add(number(count) + " " + label);
    }
  }

  private static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
