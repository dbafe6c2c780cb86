package io.afterimage.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * Debezium's router puts two servers' tables into one, and their positions have nothing in common.
 */
class ShardsIT {
  @Test
  void aRowThatMovesToAShardWithLowerPositionsIsNotStale() {
    Kafka.shared().createTopic("east.public.customers", 1);
    Kafka.shared().createTopic("west.public.customers", 1);
    List<ProducerRecord<String, String>> east = shard("east", 104, "9$1");
    List<ProducerRecord<String, String>> west = shard("west", 104, "$1").subList(0, 1);

    try (TestDatabase database = Engine.SQLITE.create();
        var connector =
            Connector.start(
                "shards",
                Configs.sink(
                    database,
                    "topics=east.public.customers,west.public.customers",
                    "transforms=route",
                    "transforms.route.type=io.debezium.transforms.ByLogicalTableRouter",
                    "transforms.route.topic.regex=.*\\.customers",
                    "transforms.route.topic.replacement=customers",
                    "transforms.route.key.enforce.uniqueness=false"))) {
      String history = "SELECT group_concat(op, '' ORDER BY position) FROM customers_changelog";
      Kafka.shared().produce(east);
      connector.awaitRows(database, history, List.of("cud"));

      Kafka.shared().produce(west);
      connector.awaitRows(database, history, List.of("cudc"));
      assertThat(database.lines(Customers.query("customers")))
          .containsExactly("104|d@example.com|basic");
    }
  }

  /** One customer's events as from another server, with each lsn rewritten. */
  private static List<ProducerRecord<String, String>> shard(
      String server, int customer, String lsn) {
    String topic = server + ".public.customers";
    var events =
        Captured.events(
            "pg-basic", "customers", topic, key -> key.path("customer_id").asInt() == customer);
    var renamed = Captured.replacing("\"name\":\"shop\"", "\"name\":\"" + server + "\"", events);
    // The lsn stands in the sequence too, as quoted text.
    return Captured.replacing("(?<=\"lsn\":|\\\\\")(\\d+)", lsn, renamed);
  }
}
