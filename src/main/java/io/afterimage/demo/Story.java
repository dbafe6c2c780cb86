package io.afterimage.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What happens to a few customers, as the events that Debezium would send from PostgreSQL. */
final class Story {
  static final String KEY = "customer_id";

  /** One Kafka record, and what to say about it. A null envelope is a tombstone. */
  record Scene(String caption, int customer, @Nullable JsonNode envelope) {}

  private record Customer(int id, String tier, int points) {
    ObjectNode image() {
      return JsonNodeFactory.instance
          .objectNode()
          .put(KEY, id)
          .put("email", "c" + id + "@example.com")
          .put("tier", tier)
          .put("points", points);
    }
  }

  private static final Instant START = Instant.parse("2026-01-01T09:00:00Z");

  private Story() {}

  static List<Scene> scenes() {
    var joined = new Customer(104, "basic", 10);
    var promoted = new Customer(104, "gold", 50);
    var steady = new Customer(105, "gold", 70);
    var newest = new Customer(106, "basic", 5);
    JsonNode promotion = envelope("u", 4104, 20, joined, promoted);
    return List.of(
        new Scene("104 is created", 104, envelope("c", 4101, 0, null, joined)),
        new Scene("105 is created", 105, envelope("c", 4102, 10, null, steady)),
        new Scene("104 moves up to gold", 104, promotion),
        new Scene("106 is created", 106, envelope("c", 4107, 40, null, newest)),
        new Scene(
            "106 earns points; the clock stepped back",
            106,
            envelope("u", 4110, 30, newest, new Customer(106, "basic", 25))),
        new Scene("104 is deleted", 104, envelope("d", 4113, 50, promoted, null)),
        new Scene("the tombstone behind that delete", 104, null),
        new Scene("104's update is delivered again", 104, promotion));
  }

  /** A change that a person can paste once the story is over. */
  static JsonNode sequel() {
    return envelope("u", 4200, 60, new Customer(105, "gold", 70), new Customer(105, "gold", 99));
  }

  private static JsonNode envelope(
      String op, long lsn, int second, @Nullable Customer before, @Nullable Customer after) {
    long committed = START.plusSeconds(second).toEpochMilli();
    ObjectNode envelope = JsonNodeFactory.instance.objectNode().put("op", op);
    envelope.set("before", before == null ? null : before.image());
    envelope.set("after", after == null ? null : after.image());
    envelope.putObject("source").put("table", "customers").put("lsn", lsn).put("ts_ms", committed);
    return envelope.put("ts_ms", committed + 420);
  }
}
