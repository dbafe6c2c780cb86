package io.afterimage.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.testkit.Corpus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Captured events, to be sent to a topic of a test's own. */
final class Captured {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Captured() {}

  static List<ProducerRecord<String, String>> events(String capture, String table, String topic) {
    return events(capture, table, topic, key -> true);
  }

  /** The events of one source table whose key, as a JSON object, passes the test. */
  static List<ProducerRecord<String, String>> events(
      String capture, String table, String topic, Predicate<JsonNode> keys) {
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (String line : Corpus.of(capture).eventLines()) {
      JsonNode event = parse(line);
      if (event.path("topic").asText().endsWith("." + table)
          && keys.test(event.path("key").path("payload"))) {
        records.add(new ProducerRecord<>(topic, text(event.get("key")), text(event.get("value"))));
      }
    }
    return records;
  }

  /** The same records with a pattern replaced in their values. */
  static List<ProducerRecord<String, String>> replacing(
      String regex, String replacement, List<ProducerRecord<String, String>> records) {
    return records.stream()
        .map(
            record ->
                new ProducerRecord<>(
                    record.topic(),
                    record.key(),
                    record.value() == null ? null : record.value().replaceAll(regex, replacement)))
        .toList();
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(JsonNode node) {
    return node.isNull() ? null : node.toString();
  }
}
