package io.afterimage.it;

import static io.afterimage.it.Configs.sink;
import static io.afterimage.it.Configs.with;

import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Made-up events without schemas, and a sink that reads them. */
final class Orders {
  private Orders() {}

  static Map<String, String> schemaless(TestDatabase database, String topics, String... settings) {
    return with(
        sink(
            database,
            "topics=" + topics,
            "key.converter=org.apache.kafka.connect.json.JsonConverter",
            "key.converter.schemas.enable=false",
            "value.converter=org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable=false"),
        settings);
  }

  static ProducerRecord<String, String> order(String topic, int id, String op, long total) {
    return new ProducerRecord<>(
        topic,
        "{\"id\":" + id + "}",
        """
        {"op":"%s","before":null,"after":{"id":%d,"total":%d},
         "source":{"table":"orders","lsn":%d,"ts_ms":1767225600000}}"""
            .formatted(op, id, total, 100 + id));
  }

  /** Publishes the inserts of the ids from the first to the last. */
  static void publish(String topic, int first, int last) {
    Kafka.shared()
        .produce(
            IntStream.rangeClosed(first, last).mapToObj(id -> order(topic, id, "c", id)).toList());
  }
}
