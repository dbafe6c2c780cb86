package io.afterimage.it;

import static io.afterimage.it.Configs.with;
import static io.afterimage.it.Orders.order;
import static io.afterimage.it.Orders.schemaless;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BadRecordIT {
  private final Kafka kafka = Kafka.shared();

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRESQL"})
  void badRecordsGoToTheDeadLetterQueueAloneAndTheRestLands(Engine engine) {
    String topic = "orders_" + engine.name().toLowerCase(Locale.ROOT);
    String queue = topic + "-rejected";
    kafka.createTopic(topic, 1);
    kafka.produce(
        List.of(
            order(topic, 1, "c", 10),
            new ProducerRecord<>(topic, "{\"id\":2}", "{not json"),
            order(topic, 3, "c", 30),
            order(topic, 4, "no-such-op", 40),
            order(topic, 5, "c", -987_654_321_987L),
            order(topic, 6, "c", 60)));

    try (TestDatabase database = engine.create()) {
      database.execute(
          "CREATE TABLE " + topic + " (id bigint PRIMARY KEY, total bigint CHECK (total >= 0))");
      Map<String, String> config =
          with(
              schemaless(database, topic),
              "errors.tolerance=all",
              "errors.deadletterqueue.topic.name=" + queue,
              "errors.deadletterqueue.topic.replication.factor=1",
              "errors.deadletterqueue.context.headers.enable=true");
      try (var connector = Connector.start(topic, config)) {
        connector.await().until(() -> kafka.committedBy(topic) == 6);

        assertThat(database.lines("SELECT id, total FROM " + topic + " ORDER BY id"))
            .containsExactly("1|10", "3|30", "6|60");
        assertThat(database.lines("SELECT id FROM " + topic + "_changelog ORDER BY id"))
            .containsExactly("1", "3", "6");
        assertThat(kafka.read(queue))
            .map(record -> Kafka.header(record, "__connect.errors.offset"))
            .containsExactlyInAnyOrder("1", "3", "4");
        assertThat(
                WorkerProcess.shared().log().lines().filter(line -> line.contains("-987654321987")))
            .isEmpty();
        assertThat(WorkerProcess.shared().log())
            .contains("Cannot read the record at topic " + topic + ", partition 0, offset 3")
            .contains("Cannot write the record at topic " + topic + ", partition 0, offset 4");
      }
    }
  }

  @Test
  void withoutToleranceTheTaskFailsNamingTheRecordAndLosesNothing() {
    String topic = "strict";
    kafka.createTopic(topic, 1);
    kafka.produce(
        List.of(
            order(topic, 1, "c", 10), order(topic, 2, "no-such-op", 20), order(topic, 3, "c", 30)));

    try (TestDatabase database = Engine.SQLITE.create();
        var connector = Connector.start(topic, schemaless(database, topic))) {
      assertThat(connector.awaitFailure()).contains(topic, "partition 0", "offset 1");
      assertThat(kafka.committedBy(topic)).isLessThanOrEqualTo(1);

      connector.client().put(topic, with(schemaless(database, topic), "errors.tolerance=all"));

      Connector.patiently()
          .untilAsserted(
              () ->
                  assertThat(database.lines("SELECT id FROM strict ORDER BY id"))
                      .containsExactly("1", "3"));
    }
  }
}
