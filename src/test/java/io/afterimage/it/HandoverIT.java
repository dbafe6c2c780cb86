package io.afterimage.it;

import static io.afterimage.it.DebeziumSinkIT.PEER;
import static io.afterimage.it.DebeziumSinkIT.config;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** One connector name, one consumer group and one table, under changing classes. */
class HandoverIT {
  private static final String NAME = "handover";
  private static final String TOPIC = "handover.customers";
  private static final String SETTINGS =
      "topics="
          + TOPIC
          + " insert.mode=upsert primary.key.mode=record_key delete.enabled=true quote.identifiers=true";

  @Test
  void weTakeOverInMidStreamAndCanHandBack() throws SQLException {
    List<ProducerRecord<String, String>> events = Captured.events("pg-basic", "customers", TOPIC);
    int half = events.size() / 2;
    String rows = Customers.query("handover_customers");
    Kafka.shared().createTopic(TOPIC, 1);

    try (TestDatabase database = Engine.POSTGRESQL.create();
        var connector = Connector.start(NAME, config(PEER, database, SETTINGS))) {
      feed(connector, events.subList(0, half), half);
      List<String> definition = definition(database);

      swap(connector, Configs.SINK, database);
      feed(connector, events.subList(half, events.size()), events.size());

      assertThat(database.lines(rows)).containsExactlyInAnyOrderElementsOf(Customers.expected());
      assertThat(definition(database)).isEqualTo(definition);
      assertThat(database.lines("SELECT customer_id, op FROM handover_customers_changelog"))
          .as("only the second half is ours")
          .containsExactlyInAnyOrder("102|d", "102|c", "105|c", "103|d", "203|c");

      swap(connector, PEER, database);
      feed(
          connector,
          Captured.events(
                  "pg-basic", "customers", TOPIC, key -> key.path("customer_id").asInt() == 104)
              .subList(0, 1),
          events.size() + 1);
      assertThat(database.lines(rows))
          .containsAll(Customers.expected())
          .contains("104|d@example.com|basic");
    }
  }

  private static void feed(
      Connector connector, List<ProducerRecord<String, String>> records, int total) {
    Kafka.shared().produce(records);
    connector.await().until(() -> Kafka.shared().committedBy(NAME) == total);
  }

  /** Stopping first makes sure that no task of the old class takes the next records. */
  private static void swap(Connector connector, String connectorClass, TestDatabase database) {
    connector.client().call("PUT", "/connectors/" + NAME + "/stop", null);
    connector.await().until(() -> Kafka.shared().busyTasksOf(NAME) == 0);
    connector.client().put(NAME, config(connectorClass, database, SETTINGS));
    connector.client().call("PUT", "/connectors/" + NAME + "/resume", null);
  }

  private static List<String> definition(TestDatabase database) throws SQLException {
    return StateTables.of(database).stream().filter(line -> !line.contains(" row ")).toList();
  }
}
