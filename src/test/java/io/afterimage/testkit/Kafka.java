package io.afterimage.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.demo.Broker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.testcontainers.kafka.KafkaContainer;

/** The one broker of this JVM. Tests keep apart by their topics' names. */
public final class Kafka {
  private static @Nullable Kafka shared;

  private final String bootstrapServers;
  private final Admin admin;

  private Kafka(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
    this.admin = Admin.create(clientSettings());
  }

  public static synchronized Kafka shared() {
    if (shared == null) {
      shared = new Kafka(Docker.HERE.orElse("Kafka", Kafka::inContainer, Kafka::inProcess));
    }
    return shared;
  }

  private static String inContainer() {
    KafkaContainer container =
        new KafkaContainer("apache/kafka:4.4.0")
            .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000");
    Docker.publish(container, 9092, TempFolders.freePort());
    container.start();
    return container.getBootstrapServers();
  }

  private static String inProcess() {
    Path folder = TempFolders.folder("kafka");
    Broker broker = Broker.start(folder);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  broker.close();
                  TempFolders.delete(folder);
                }));
    return broker.bootstrapServers();
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  public Admin admin() {
    return admin;
  }

  public Set<String> topics() {
    return get(admin.listTopics().names());
  }

  /** How many of a sink connector's tasks hold partitions. */
  public long busyTasksOf(String connector) {
    String group = "connect-" + connector;
    return get(admin.describeConsumerGroups(List.of(group)).all()).get(group).members().stream()
        .filter(member -> !member.assignment().topicPartitions().isEmpty())
        .count();
  }

  public void createTopic(String name, int partitions) {
    get(admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all());
  }

  /** Sends the records in order and waits until the broker has them. */
  public void produce(List<ProducerRecord<String, String>> records) {
    try (var producer =
        new KafkaProducer<>(clientSettings(), new StringSerializer(), new StringSerializer())) {
      records.stream().map(producer::send).toList().forEach(Kafka::get);
    }
  }

  /** All that the topic holds now, in order within each partition. */
  public List<ConsumerRecord<String, String>> read(String topic) {
    try (var consumer =
        new KafkaConsumer<>(clientSettings(), new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        consumer.poll(Duration.ofMillis(200)).forEach(records::add);
      }
      return records;
    }
  }

  /** The sum of a sink connector's committed offsets: how many records it has acknowledged. */
  public long committedBy(String connector) {
    return get(
            admin.listConsumerGroupOffsets("connect-" + connector).partitionsToOffsetAndMetadata())
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  public static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  private Map<String, Object> clientSettings() {
    return Map.of("bootstrap.servers", bootstrapServers);
  }

  private static <T> T get(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
