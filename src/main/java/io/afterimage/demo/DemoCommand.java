package io.afterimage.demo;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    header = "Watch the connector at work, on a real broker and Connect worker.",
    description = {
      "Starts Kafka and Connect in this process, on loopback, and deploys the packaged plugin with"
          + " config/demo.json. It then sends the story of a few customers and prints the tables."
          + " The SQLite file stays, in a temporary folder.",
      ""
    },
    footer = {"", "Examples:", "  afterimage demo", "  afterimage demo --keep"})
@SuppressWarnings("NullAway.Init")
public final class DemoCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Option(names = "--keep", description = "Keep running afterwards, and take events of your own.")
  boolean keep;

  @Override
  public Integer call() throws IOException, SQLException, InterruptedException {
    // Connect's web server greets with warnings through java.util.logging.
    LogManager.getLogManager().reset();
    Map<String, String> config = connectorConfig();
    Path database = Files.createTempDirectory("afterimage-demo-").resolve("demo.db");
    config.put("connection.url", "jdbc:sqlite:" + database);

    var narrator = new Narrator(command.commandLine().getOut());
    var running = new DemoCluster.Running();
    var interrupted = new AtomicBoolean();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  interrupted.set(true);
                  running.close();
                }));
    try (running) {
      var cluster = new DemoCluster(config, folder("afterimage.plugin.path"), running, narrator);
      var demo = new Demo(cluster, narrator);
      demo.tellStory();
      narrator.say("\nThe database is " + database);
      narrator.say(
          "Try: bin/afterimage as-of --table customers --lsn 4104 --jdbc-url jdbc:sqlite:"
              + database);
      if (keep) {
        demo.follow(System.in);
      }
    } catch (RuntimeException e) {
      // After Ctrl-C, whatever was in flight fails, and that is not worth a message.
      if (!interrupted.get()) {
        throw e;
      }
    }
    return ExitCode.OK;
  }

  private static Map<String, String> connectorConfig() throws IOException {
    var json = new ObjectMapper();
    byte[] file = Files.readAllBytes(folder("afterimage.home").resolve("config/demo.json"));
    return json.convertValue(json.readTree(file).required("config"), new TypeReference<>() {});
  }

  private static Path folder(String property) {
    String value = System.getProperty(property);
    if (value == null) {
      throw new IllegalStateException("Start the demo with bin/afterimage: it finds the plugin.");
    }
    return Path.of(value);
  }
}
