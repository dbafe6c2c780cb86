package io.afterimage.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** The demo's running parts: a broker, a worker, and the connector between a topic and SQLite. */
final class DemoCluster {
  private static final String CONNECTOR = "demo";

  private final Map<String, String> config;
  private final Broker broker;
  private final Worker worker;
  private final Admin admin;
  private final KafkaProducer<String, String> producer;
  private final KafkaConsumer<String, String> deadLetters;

  /** What has been started, to be stopped in reverse order. */
  static final class Running implements AutoCloseable {
    private final Deque<Runnable> stops = new ArrayDeque<>();

    private synchronized <T> T add(T part, Consumer<T> stop) {
      stops.push(() -> stop.accept(part));
      return part;
    }

    @Override
    public synchronized void close() {
      while (!stops.isEmpty()) {
        stops.pop().run();
      }
    }
  }

  DemoCluster(Map<String, String> config, Path plugins, Running running, Narrator narrator)
      throws IOException {
    this.config = config;
    Path logs = running.add(Files.createTempDirectory("afterimage-kafka-"), DemoCluster::delete);
    broker =
        narrator.step(
            "Starting a Kafka broker", () -> running.add(Broker.start(logs), Broker::close));

    Map<String, Object> client = Map.of("bootstrap.servers", broker.bootstrapServers());
    admin = running.add(Admin.create(client), it -> it.close(Duration.ZERO));
    String rejected = setting("errors.deadletterqueue.topic.name");
    get(admin.createTopics(List.of(newTopic(topic()), newTopic(rejected))).all());
    producer =
        running.add(
            new KafkaProducer<>(client, new StringSerializer(), new StringSerializer()),
            it -> it.close(Duration.ZERO));
    deadLetters = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer());
    deadLetters.assign(List.of(new TopicPartition(rejected, 0)));
    deadLetters.seekToBeginning(deadLetters.assignment());

    Map<String, String> settings =
        Worker.settings(broker.bootstrapServers(), "demo-worker", plugins.toString());
    // The demo learns from the committed offset that a record has landed.
    settings.put("offset.flush.interval.ms", "200");
    worker =
        narrator.step(
            "Starting a Connect worker", () -> running.add(Worker.start(settings), Worker::close));
    narrator.step("Posting config/demo.json", this::deploy);
  }

  String topic() {
    return setting("topics");
  }

  String bootstrapServers() {
    return broker.bootstrapServers();
  }

  String statusUrl() {
    return worker.client().address() + "/connectors/" + CONNECTOR + "/status";
  }

  /** Produces one record and waits until the connector is done with it. */
  void send(@Nullable String key, @Nullable String value) {
    long offset = get(producer.send(new ProducerRecord<>(topic(), key, value))).offset();
    Wait.until("the connector to write the event", () -> consumed() > offset);
  }

  /** How many records the connector is done with. */
  long consumed() {
    worker.client().checkHealthy(CONNECTOR);
    OffsetAndMetadata committed =
        get(admin.listConsumerGroupOffsets("connect-" + CONNECTOR).partitionsToOffsetAndMetadata())
            .get(new TopicPartition(topic(), 0));
    return committed == null ? 0 : committed.offset();
  }

  /** Why records went to the dead-letter queue since the last call. */
  List<String> newRejections() {
    List<String> reasons = new ArrayList<>();
    deadLetters
        .endOffsets(deadLetters.assignment())
        .forEach(
            (partition, end) -> {
              while (deadLetters.position(partition) < end) {
                for (var record : deadLetters.poll(Duration.ofMillis(100))) {
                  Header why = record.headers().lastHeader("__connect.errors.exception.message");
                  reasons.add(
                      why == null || why.value() == null
                          ? "no reason given"
                          : new String(why.value(), UTF_8));
                }
              }
            });
    return reasons;
  }

  /**
   * Connects through the plugin's own driver. Two copies of SQLite in one process do not see each
   * other's locks, and would corrupt the file.
   */
  Connection connect() throws SQLException {
    try {
      Driver driver =
          worker
              .loaderOf(setting("connector.class"))
              .loadClass("org.sqlite.JDBC")
              .asSubclass(Driver.class)
              .getConstructor()
              .newInstance();
      return driver.connect(setting("connection.url"), new Properties());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The plugin has no SQLite driver.", e);
    }
  }

  private ConnectClient deploy() {
    ConnectClient client = worker.client();
    client.put(CONNECTOR, config);
    client.awaitRunning(CONNECTOR, 1);
    return client;
  }

  private String setting(String name) {
    return requireNonNull(config.get(name), "config/demo.json must set " + name + ".");
  }

  private static NewTopic newTopic(String name) {
    return new NewTopic(name, 1, (short) 1);
  }

  private static <T> T get(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for Kafka.", e);
    }
  }

  private static void delete(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
