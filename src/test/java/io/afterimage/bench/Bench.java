package io.afterimage.bench;

import io.afterimage.testkit.ServerOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description = "Measures Afterimage beside other JDBC sinks and prints Markdown tables.",
    sortOptions = false,
    footer = {
      "",
      "Examples:",
      "  bin/bench",
      "  bin/bench --scale 0.25 mariadb sqlite duckdb",
      "  bin/bench --contenders fast --jfr wide"
    })
public final class Bench implements Callable<Integer> {
  @Parameters(
      paramLabel = "SCENARIO",
      description = "Any of ${COMPLETION-CANDIDATES}. The default is postgresql.")
  List<Scenario> scenarios = List.of(Scenario.POSTGRESQL);

  @Option(names = "--all", description = "Run every scenario.")
  boolean all;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "In place of the scenario's own: ${COMPLETION-CANDIDATES}.")
  List<Contender> contenders = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies every workload's size. The default is 1.")
  double scale = 1;

  @Option(
      names = "--rounds",
      description = "Runs of each drain; the best counts. The default is 1.")
  int rounds = 1;

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "A connector setting for every contender. Repeatable.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--jvm", paramLabel = "FLAG", description = "A flag for every worker's JVM.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--warm",
      description = "Drain untimed for a minute first, so that the worker's code is compiled.")
  boolean warm;

  @Option(
      names = "--confluent",
      paramLabel = "DIR",
      description = "A plugin path that holds Confluent's JDBC sink. With none, that is left out.")
  @Nullable Path confluent;

  @Option(names = "--sync", description = "Have the database servers sync each commit to disk.")
  boolean sync;

  @Option(names = "--jfr", description = "Record each drain to target/bench/*.jfr.")
  boolean jfr;

  @Option(names = "--capture-only", description = "Capture the workloads and measure nothing.")
  boolean captureOnly;

  @Option(
      names = "--cache",
      paramLabel = "DIR",
      description = "Where captured topics are kept. The default is target/bench/cache.")
  Path cache = Rig.OUTPUT.resolve("cache");

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<Scenario> chosen = all ? List.of(Scenario.values()) : scenarios;
    boolean right = true;
    if (confluent == null && contenders.stream().anyMatch(each -> each.sink == Sink.CONFLUENT)) {
      System.err.println("Name the folder of Confluent's sink with --confluent.");
      return CommandLine.ExitCode.USAGE;
    }
    ServerOptions.forBenchmark(sync);
    try (var rig = new Rig(cache, confluent, jvmFlags)) {
      // All capturing comes first, so that its writes have settled when the clock starts.
      Map<Workload, Capture> captures = new LinkedHashMap<>();
      for (Scenario scenario : chosen) {
        for (Workload workload : scenario.workloads()) {
          captures.put(workload, Captures.obtain(rig, workload.scaled(scale)));
        }
      }
      if (captureOnly) {
        return 0;
      }
      System.out.printf(
          "%d cores, Java %s, scale %s, %s workers, %s, best of %d%s%s%n",
          Runtime.getRuntime().availableProcessors(),
          Runtime.version(),
          scale,
          warm ? "warm" : "new",
          sync ? "synced to disk" : "not synced",
          rounds,
          settings.isEmpty() ? "" : ", " + settings,
          jvmFlags.isEmpty() ? "" : ", " + jvmFlags);
      for (Scenario scenario : chosen) {
        Report report = measure(scenario, rig, captures);
        System.out.printf("%n### %s%n%n%s", scenario.title(), report);
        right &= report.allRight();
      }
    }
    return right ? 0 : 1;
  }

  private Report measure(Scenario scenario, Rig rig, Map<Workload, Capture> captures)
      throws Exception {
    List<Contender> entrants =
        (contenders.isEmpty() ? scenario.contenders() : contenders)
            .stream().filter(each -> confluent != null || each.sink != Sink.CONFLUENT).toList();
    return switch (scenario) {
      case VIEWS -> new ViewCost(scale).measure();
      case TPCH -> new TpchCost(scale).measure();
      case LATENCY -> new Latency(rig, captures.get(Workload.TRICKLE), settings).measure(entrants);
      default -> {
        // Else the short run would still be compiling, and flatter the long one.
        boolean warmed = warm || scenario == Scenario.GROWTH;
        var race = new Race(rig, scenario, new Drain.DrainOptions(settings, warmed, jfr), rounds);
        yield race.run(entrants, scenario.workloads().stream().map(captures::get).toList());
      }
    };
  }
}
