package io.afterimage.cli;

import io.afterimage.cli.output.JsonOutput;
import io.afterimage.cli.output.TextTable;
import io.afterimage.cli.replay.JsonObjects;
import io.afterimage.cli.replay.Replay;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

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
final class ReplayCommand extends ConfiguredCommand {
  @Option(names = "--json", description = "Print the closing count as JSON.")
  boolean json;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files of events, read in order; - is standard input.")
  List<String> files;

  @Override
  public Integer call() {
    Map<String, String> settings = config.load();
    Replay.ReplayResult result;
    try (var progress = progress("records")) {
      result = new Replay(settings, files, main.stdin(), progress).run();
    }
    if (json) {
      JsonOutput.print(result, out());
    } else {
      print(result, out());
    }
    return ExitCode.OK;
  }

  private static void print(Replay.ReplayResult result, PrintWriter out) {

    List<String> counts = new ArrayList<>();
    String late = result.late() == 0 ? "" : " (" + TextTable.count(result.late()) + " late)";
    counts.add(count(result.applied(), "change") + " applied" + late);
    addUnlessZero(counts, result.repeats(), "already there");
    addUnlessZero(counts, result.passedOver(), "passed over");
    addUnlessZero(counts, result.filtered(), "dropped by transforms");
    addUnlessZero(counts, result.skipped(), "skipped as bad");
    out.println(
        "Replayed " + count(result.records(), "record") + ": " + String.join(", ", counts) + ".");
    if (!result.stagedTransactions().isEmpty()) {
      out.println(
          "Still staged: " + count(result.stagedTransactions().size(), "incomplete transaction"));
      result.stagedTransactions().forEach(line -> out.println("  " + line));
    }
  }

  private static void addUnlessZero(List<String> counts, long count, String label) {
    if (count > 0) {
      counts.add(TextTable.count(count) + " " + label);
    }
  }

  private static String count(long count, String noun) {
    return TextTable.count(count) + " " + noun + (count == 1 ? "" : "s");
  }
}
