package io.afterimage.testkit;

import static org.awaitility.Awaitility.await;

import io.afterimage.demo.ConnectClient;
import io.afterimage.demo.Worker;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * A Connect worker in a JVM of its own, with nothing but Kafka on its class path. Its plugins are
 * the packaged Afterimage and Debezium's connectors. Its log stays in {@code target/workers}.
 */
public final class WorkerProcess implements AutoCloseable {
  public static final String CURRENT_KAFKA = "4.4";
  public static final String OLDEST_KAFKA = "3.9";

  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final List<String> QUICK_START =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx768m");
  private static @Nullable WorkerProcess shared;

  private final ChildProcess process;
  private final ConnectClient client;

  private WorkerProcess(ChildProcess process, ConnectClient client) {
    this.process = process;
    this.client = client;
  }

  /** The worker that tests share, on {@link Kafka#shared()}. Delete your connectors after use. */
  public static synchronized WorkerProcess shared() {
    if (shared == null) {
      shared = start(CURRENT_KAFKA, settings("shared"));
    }
    return shared;
  }

  /** Settings for one more worker of this group, on {@link Kafka#shared()}. */
  public static Map<String, String> settings(String group) {
    Map<String, String> settings =
        Worker.settings(Kafka.shared().bootstrapServers(), group, pluginPath());
    settings.put("offset.flush.interval.ms", "500");
    settings.put("consumer.metadata.max.age.ms", "1000");
    settings.put("config.providers", "file,env");
    settings.put("config.providers.env.class", EnvVarConfigProvider.class.getName());
    settings.put("config.providers.file.class", FileConfigProvider.class.getName());
    return settings;
  }

  /** The folders of Afterimage and of Debezium's source connectors and JDBC sink. */
  public static String pluginPath() {
    return built("plugin") + "," + built("fixtures/plugins");
  }

  public static WorkerProcess start(String kafkaVersion, Map<String, String> settings) {
    return launch(kafkaVersion, settings, QUICK_START).awaitReady();
  }

  /** Starts a worker without waiting for it. */
  public static WorkerProcess launch(String kafkaVersion, Map<String, String> settings) {
    return launch(kafkaVersion, settings, QUICK_START);
  }

  public static WorkerProcess launch(
      String kafkaVersion, Map<String, String> settings, List<String> jvmOptions) {
    try {
      Path workers = Files.createDirectories(TARGET.resolve("workers"));
      Path folder = Files.createTempDirectory(workers, settings.get("group.id") + "-");
      Properties properties = new Properties();
      properties.putAll(settings);
      try (OutputStream out = Files.newOutputStream(folder.resolve("worker.properties"))) {
        properties.store(out, null);
      }
      List<String> command = new ArrayList<>(List.of("env"));
      // For the examples in config/, which take their passwords from the environment.
      command.add("SOURCE_PASSWORD=" + DatabaseServer.PASSWORD);
      command.add("SINK_PASSWORD=" + DatabaseServer.PASSWORD);
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
      command.addAll(jvmOptions);
      command.addAll(List.of("-cp", built("fixtures/kafka-" + kafkaVersion) + "/*"));
      command.addAll(
          List.of("org.apache.kafka.connect.cli.ConnectDistributed", "worker.properties"));
      return new WorkerProcess(
          new ChildProcess(command, folder.resolve("log"), "KILL"),
          new ConnectClient(URI.create(settings.get("listeners"))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public WorkerProcess awaitReady() {
    await("the worker to start")
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .atMost(Duration.ofMinutes(3))
        .until(this::isReady);
    return this;
  }

  public ConnectClient client() {
    return client;
  }

  /** The worker's name in a connector's status. */
  public String id() {
    return client.address().getAuthority();
  }

  public ProcessHandle handle() {
    return process.handle();
  }

  /** All that the worker has logged, from level INFO up. */
  public String log() {
    return process.output();
  }

  /** Sends a signal that the worker survives, such as STOP or CONT. */
  public void signal(String name) {
    process.signal(name);
  }

  /** kill -9. */
  public void kill() {
    process.stop("KILL");
  }

  @Override
  public void close() {
    kill();
  }

  private boolean isReady() {
    if (!process.isAlive()) {
      throw new IllegalStateException("The worker has stopped:\n" + log());
    }
    return client.isReady();
  }

  private static Path built(String name) {
    Path path = TARGET.resolve(name);
    if (!Files.isDirectory(path)) {
      throw new IllegalStateException(path + " is missing: run mvn pre-integration-test");
    }
    return path;
  }
}
