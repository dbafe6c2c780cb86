package io.afterimage.it;

import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Kafka;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The customers of capture pg-basic. */
final class Customers {
  static final Corpus CAPTURE = Corpus.of("pg-basic");

  private Customers() {}

  /** Creates the topic, with the captured events on it. */
  static void publish(String topic) {
    Kafka.shared().createTopic(topic, 1);
    Kafka.shared().produce(events(topic));
  }

  static List<ProducerRecord<String, String>> events(String topic) {
    return Captured.events(CAPTURE.name(), "customers", topic);
  }

  static String query(String table) {
    return "SELECT customer_id, email, tier FROM " + table;
  }

  /** What {@link #query} gives at the source. */
  static List<String> expected() {
    return CAPTURE.expectedRows("customers").stream()
        .map(
            row ->
                String.join(
                    "|",
                    row.get("customer_id").asText(),
                    row.get("email").asText(),
                    row.get("tier").asText()))
        .toList();
  }
}
