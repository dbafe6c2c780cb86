package io.afterimage.it;

import static io.afterimage.it.Configs.SOURCE_NAMES;
import static io.afterimage.it.Configs.debeziumSink;
import static io.afterimage.it.Configs.postgresSource;
import static io.afterimage.it.Configs.swapped;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** One connector name, one consumer group and one table, under changing classes. */
class HandoverIT {
  private static final String NAME = "handover-sink";
  private static final String TOPIC = "handover.public.stock";

  /** The load never touches the rows from 1000 up. */
  private static final String QUIET_CHANGES =
      "SELECT id, op, before_origin, before_version, after_version FROM stock_changelog"
          + " WHERE id >= 1000";

  private final Kafka kafka = Kafka.shared();
  private final Stock stock = new Stock();

  @Test
  void afterimageTakesOverInMidStreamHandsBackAndReturns() throws SQLException {
    kafka.createTopic(TOPIC, 3);
    try (DatabaseServer server = Engine.POSTGRESQL.startPrivateServer()) {
      TestDatabase source = server.create();
      TestDatabase replica = server.create();
      source.execute(Stock.CREATE, "INSERT INTO stock VALUES (1000, 1), (1001, 1), (1002, 1)");
      Map<String, String> theirs =
          debeziumSink(
              replica,
              "topics=" + TOPIC,
              SOURCE_NAMES,
              "insert.mode=upsert",
              "primary.key.mode=record_key",
              "delete.enabled=true");

      try (var debezium = Connector.start("handover", postgresSource(server, source, "handover"));
          var sink = Connector.start(NAME, theirs)) {
        sink.await().until(() -> kafka.committedBy(NAME) == 3);
        replica.execute("CREATE INDEX ON stock (version)", "ALTER TABLE stock ADD note text");
        Map<String, String> definition = StateTables.of(replica).definition();

        // Nothing is stopped: the class changes while the source is being written.
        try (Load load = new Load(source, 10, stock)) {
          sink.await().until(() -> kafka.committedBy(NAME) > 300);
          sink.client().put(NAME, swapped(theirs));
          sink.await().until(() -> replica.rows("SELECT 1 FROM stock_changelog").size() > 300);
        }
        source.execute(
            "UPDATE stock SET version = 2 WHERE id = 1000", "DELETE FROM stock WHERE id = 1001");
        sink.awaitRows(replica, Stock.ROWS, source.lines(Stock.ROWS));
        sink.awaitRows(
            replica, QUIET_CHANGES, List.of("1000|u|restored|1|2", "1001|d|restored|1|null"));
        assertThat(StateTables.of(replica).definition()).isEqualTo(definition);
        assertThat(WorkerProcess.shared().log())
            .containsPattern("stock_changelog, which grows.*changelog.retention");

        whileStopped(sink, () -> sink.client().put(NAME, theirs));
        source.execute("UPDATE stock SET version = 3", "DELETE FROM stock WHERE id < 100");
        sink.awaitRows(replica, Stock.ROWS, source.lines(Stock.ROWS));
        assertThat(replica.rows(QUIET_CHANGES)).as("the other sink keeps no history").hasSize(2);

        sink.await().until(() -> kafka.committedBy(NAME) == kafka.read(TOPIC).size());
        whileStopped(
            sink,
            () -> {
              replica.execute("DROP TABLE stock_changelog");
              sink.client().put(NAME, swapped(theirs));
            });
        source.execute("UPDATE stock SET version = 4 WHERE id = 1000");
        sink.awaitRows(replica, QUIET_CHANGES, List.of("1000|u|restored|3|4"));
        sink.awaitRows(replica, Stock.ROWS, source.lines(Stock.ROWS));
      }
    }
  }

  /** Makes sure that no task of the former class takes the next records. */
  private void whileStopped(Connector sink, Runnable change) {
    sink.client().call("PUT", "/connectors/" + NAME + "/stop", null);
    sink.await().until(() -> kafka.busyTasksOf(NAME) == 0);
    change.run();
    sink.client().call("PUT", "/connectors/" + NAME + "/resume", null);
  }
}
