package io.afterimage.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.cli.Cli;
import io.afterimage.cli.Main;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/** Runs a folder of {@code src/test/resources/cases}, whose README gives the format. */
final class Case {
  private static final Path ROOT = Path.of("src/test/resources/cases");

  private final Path folder;
  private final JsonNode description;
  private int outcome;

  private Case(Path folder) throws IOException {
    this.folder = folder;
    description = new ObjectMapper().readTree(folder.resolve("case.json").toFile());
  }

  static Case of(String name) {
    try {
      return new Case(ROOT.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of the honest outcomes that the case allows, expects this one and not the first. */
  Case withOutcome(int index) {
    outcome = index;
    return this;
  }

  /**
   * Checks it in whole batches, and on the databases that it names also a record at a time, unless
   * it is about the heap, which only whole batches fill.
   */
  Case holdsOn(Engine engine, String... settings) {
    boolean named = texts(description.path("on")).contains(engine.name().toLowerCase(Locale.ROOT));
    boolean singly = named && description.findValue("heap") == null;
    for (String batchSize : singly ? List.of("1000", "1") : List.of("1000")) {
      Map<String, String> all = new LinkedHashMap<>(Map.of("batch.size", batchSize));
      put(description, all);
      for (String setting : settings) {
        all.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
      }
      try (TestDatabase database = engine.create()) {
        steps(description.get("steps"), all, database);
      }
    }
    return this;
  }

  private void steps(JsonNode steps, Map<String, String> settings, TestDatabase database) {
    for (JsonNode step : steps) {
      if (step.has("either")) {
        steps(step.get("either").get(outcome), settings, database);
      } else if (step.has("sql")) {
        database.execute(texts(step.get("sql")).toArray(String[]::new));
      } else if (step.has("run")) {
        run(step, new LinkedHashMap<>(settings), database);
      } else {
        query(step, settings, database);
      }
    }
  }

  private void run(JsonNode step, Map<String, String> settings, TestDatabase database) {
    List<String> words = new ArrayList<>();
    for (String word : texts(step.get("run"))) {
      Path file = folder.resolve(word);
      words.add(Files.isRegularFile(file) ? file.toString() : word);
    }
    words.add("--jdbc-url=" + database.url());
    put(step, settings);
    settings.forEach((name, value) -> words.add("--set=" + name + "=" + value));

    Cli cli =
        step.has("heap")
            ? inHeap(step.get("heap").asText(), words)
            : Cli.run(words.toArray(String[]::new));
    String said = cli.out() + cli.err();
    assertThat(cli.status()).as("%s: %s", words, said).isEqualTo(step.path("exit").asInt());
    if (step.has("says")) {
      assertThat(said).containsPattern(Pattern.compile(step.get("says").asText()));
    }
    if (step.has("never")) {
      assertThat(said).doesNotContainPattern(Pattern.compile(step.get("never").asText()));
    }
  }

  /** Runs the command in a JVM of its own. All that it prints counts as its output. */
  static Cli inHeap(String heap, List<String> words) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heap, "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(words);
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String said = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Cli(process.onExit().join().exitValue(), said, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void query(JsonNode step, Map<String, String> settings, TestDatabase database) {
    List<String> expected = new ArrayList<>();
    step.get("rows").forEach(row -> expected.add(String.join("|", texts(row))));
    String sql = step.get("query").asText();
    if (!(sql.contains("_changelog") && "false".equals(settings.get("changelog.enabled")))) {
      assertThat(database.lines(sql)).as("%s with %s", sql, settings).isEqualTo(expected);
    }
  }

  private static void put(JsonNode holder, Map<String, String> settings) {
    holder
        .path("settings")
        .properties()
        .forEach(s -> settings.put(s.getKey(), s.getValue().asText()));
  }

  private static List<String> texts(JsonNode node) {
    return node.isArray()
        ? StreamSupport.stream(node.spliterator(), false).map(JsonNode::asText).toList()
        : List.of(node.asText());
  }
}
