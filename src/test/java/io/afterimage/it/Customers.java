package io.afterimage.it;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Kafka;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The customers of capture pg-basic. */
final class Customers {
  static final Corpus CAPTURE = Corpus.of("pg-basic");

  private Customers() {}

  /** Creates the topic, with the captured events on it. */
  static void publish(String topic) throws JsonProcessingException {
    Kafka.shared().createTopic(topic, 1);
    Kafka.shared().produce(events(topic));
  }

  static List<ProducerRecord<String, String>> events(String topic) throws JsonProcessingException {
    ObjectMapper json = new ObjectMapper();
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (String line : CAPTURE.eventLines()) {
      JsonNode event = json.readTree(line);
      if (event.path("topic").asText().endsWith(".customers")) {
        String value = event.hasNonNull("value") ? event.get("value").toString() : null;
        records.add(new ProducerRecord<>(topic, event.get("key").toString(), value));
      }
    }
    return records;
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
