package io.afterimage.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A one-node KRaft cluster in this process, on free loopback ports. */
public final class Broker implements AutoCloseable {
  private static final int NODE = 1;
  private static final String CONTROLLER = "CONTROLLER";

  private final KafkaRaftServer server;
  private final String address;

  private Broker(KafkaRaftServer server, String address) {
    this.server = server;
    this.address = address;
  }

  /** Starts the cluster whose logs are in the given folder, or a new one if there are none. */
  public static Broker start(Path folder) {
    return start(folder, Map.of());
  }

  public static Broker start(Path folder, Map<String, String> overrides) {
    String logs = folder.toAbsolutePath().toString();
    String address = Loopback.freeAddress();
    Properties settings = settings(logs, address, Loopback.freeAddress());
    settings.putAll(overrides);
    if (!Files.exists(folder.resolve("meta.properties"))) {
      format(logs);
    }
    KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
    return new Broker(server, address);
  }

  public String bootstrapServers() {
    return address;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static Properties settings(String logs, String address, String controller) {
    Properties settings = new Properties();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", String.valueOf(NODE));
    settings.put("log.dirs", logs);
    settings.put("listeners", "PLAINTEXT://" + address + "," + CONTROLLER + "://" + controller);
    settings.put("advertised.listeners", "PLAINTEXT://" + address);
    settings.put("controller.listener.names", CONTROLLER);
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(2 << 20));
    // A single node has nobody to hand its partitions to, and a busy machine must not fence it.
    settings.put("controlled.shutdown.enable", "false");
    settings.put("broker.session.timeout.ms", "60000");
    return settings;
  }

  private static void format(String logs) {
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(NODE)
          .setClusterId(Uuid.randomUuid().toString())
          .setControllerListenerName(CONTROLLER)
          .setMetadataLogDirectory(logs)
          .addDirectory(logs)
          .run();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot prepare " + logs + " for Kafka: " + e, e);
    }
  }
}
