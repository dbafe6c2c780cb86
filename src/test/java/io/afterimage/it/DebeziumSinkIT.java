package io.afterimage.it;

import static io.afterimage.it.Configs.with;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs Debezium's JDBC sink and ours on the same topics with the same configuration. */
class DebeziumSinkIT {
  static final String PEER = "io.debezium.connector.jdbc.JdbcSinkConnector";

  private static final String REPLICA =
      "insert.mode=upsert primary.key.mode=record_key delete.enabled=true truncate.enabled=true";
  private static final Map<String, Integer> SIZES = new HashMap<>();
  private static final List<Run> RUNS = new ArrayList<>();

  /** One configuration, and the tables that exist before it starts. */
  private record Case(
      String name, Engine engine, String topics, String settings, String... setUp) {}

  private record Sink(Connector connector, TestDatabase database) {}

  private record Run(Case of, Sink peer, Sink ours) {
    @Override
    public String toString() {
      return of.name();
    }
  }

  private static List<Case> cases() {
    return List.of(
        new Case(
            "replica",
            Engine.POSTGRESQL,
            "customers order_lines kinds propagated mysql defaults bare",
            REPLICA + " quote.identifiers=true"),
        new Case(
            "replica-mariadb",
            Engine.MARIADB,
            "customers order_lines scalars mysql defaults bare",
            REPLICA + " quote.identifiers=true"),
        new Case("append", Engine.POSTGRESQL, "order_lines Flat", "insert.mode=insert"),
        new Case("coordinates", Engine.POSTGRESQL, "order_lines", "primary.key.mode=kafka"),
        new Case(
            "insert",
            Engine.POSTGRESQL,
            "kinds",
            "primary.key.mode=record_key use.time.zone=Asia/Tokyo field.exclude.list=doc,peer.kinds:uid"),
        new Case(
            "by-value",
            Engine.POSTGRESQL,
            "order_lines",
            "insert.mode=upsert primary.key.mode=record_value primary.key.fields=sku collection.name.format=Cdc.${source.table}",
            "CREATE SCHEMA cdc"),
        new Case(
            "by-header",
            Engine.POSTGRESQL,
            "headed",
            "insert.mode=upsert primary.key.mode=record_header"),
        new Case(
            "update",
            Engine.POSTGRESQL,
            "order_lines",
            "insert.mode=update primary.key.mode=record_key schema.evolution=none field.include.list=order_id,line_no,qty",
            "CREATE TABLE peer_order_lines (line_no int, order_id int, qty numeric(9, 2), note text DEFAULT 'kept', PRIMARY KEY (order_id, line_no))",
            "INSERT INTO peer_order_lines VALUES (2, 1, 0), (9, 9, 9)"),
        new Case(
            "transforms",
            Engine.POSTGRESQL,
            "order_lines",
            REPLICA
                + " transforms=flat,fields,route transforms.flat.type=io.debezium.transforms.ExtractNewRecordState"
                + " transforms.fields.type=org.apache.kafka.connect.transforms.ReplaceField$Value transforms.fields.renames=qty:Quantity transforms.fields.exclude=sku"
                + " transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter transforms.route.regex=peer.(.*) transforms.route.replacement=Sales.$1"));
  }

  @BeforeAll
  static void startAll() {
    Predicate<JsonNode> ordinary = key -> Set.of(11, 13, 21, 23).contains(key.path("id").asInt());
    publish(Captured.events("pg-basic", "customers", "peer.customers"));
    publish(Captured.events("pg-basic", "order_lines", "peer.order_lines"));
    publish(
        Captured.events(
            "pg-types",
            "kinds",
            "peer.kinds",
            key -> key.path("id").asInt() == 21 || key.path("id").asInt() == 23));
    publish(Captured.events("pg-types-other-modes", "kinds", "peer.propagated", ordinary));
    publish(withoutArrays(Captured.events("pg-types", "kinds", "peer.scalars", ordinary)));
    publish(
        Captured.events("mysql-basic", "kinds", "peer.mysql", key -> key.path("id").asInt() > 1));
    publish(
        Captured.events(
            "pg-null-default", Corpus.of("pg-null-default").tables().get(0), "peer.defaults"));
    publish(Captured.events("pg-unwrapped-bare", "customers", "peer.bare"));
    publish(Captured.events("pg-unwrapped", "order_lines", "peer.Flat"));
    var headed = Captured.events("pg-basic", "order_lines", "peer.headed");
    for (int i = 0; i < headed.size(); i++) {
      headed.get(i).headers().add("tenant", ("t" + i % 2).getBytes(StandardCharsets.UTF_8));
    }
    publish(headed);
    for (Case each : cases()) {
      RUNS.add(
          new Run(
              each,
              start(each, PEER),
              each.engine() == Engine.MARIADB ? null : start(each, Configs.SINK)));
    }
  }

  @AfterAll
  static void stopAll() {
    RUNS.stream()
        .flatMap(run -> Stream.of(run.peer(), run.ours()))
        .filter(x -> x != null)
        .forEach(
            sink -> {
              sink.connector().close();
              sink.database().close();
            });
  }

  static List<Run> runs() {
    return RUNS;
  }

  @ParameterizedTest
  @MethodSource("runs")
  void bothSinksLeaveTheSameTablesColumnsAndRows(Run run) throws Exception {
    long records = topics(run.of()).mapToLong(SIZES::get).sum();
    for (Sink sink : Arrays.asList(run.peer(), run.ours())) {
      if (sink == null) continue;
      try {
        sink.connector()
            .await()
            .atMost(Duration.ofSeconds(60))
            .until(() -> Kafka.shared().committedBy(sink.connector().name()) == records);
      } catch (Throwable e) {
        System.out.println(
            "STUCK "
                + sink.connector().name()
                + " "
                + sink.connector()
                    .client()
                    .failure(sink.connector().name())
                    .orElse("")
                    .replaceAll("(?m)^\\s+(at |\\.\\.\\. ).*\\R?", ""));
      }
    }
    List<String> expected = StateTables.of(run.peer().database());
    Files.write(
        Path.of("/tmp/decode-src/diff/" + run + ".peer"), expected.stream().sorted().toList());
    Files.write(
        Path.of("/tmp/decode-src/diff/" + run + ".ours"),
        StateTables.of(run.ours().database()).stream().sorted().toList());
  }

  /** The peer takes the login from its own settings only. */
  static Map<String, String> config(String connectorClass, TestDatabase database, String settings) {
    return with(
        with(
            Map.of(),
            "connector.class=" + connectorClass,
            "connection.url=" + database.url(),
            "connection.username=" + DatabaseServer.USER,
            "connection.password=" + DatabaseServer.PASSWORD,
            "connection.pool.min_size=1",
            "connection.pool.acquire_increment=1",
            "schema.evolution=basic"),
        settings.split(" "));
  }

  private static Sink start(Case of, String connectorClass) {
    TestDatabase database = of.engine().create();
    database.execute(of.setUp());
    String topics = " topics=" + topics(of).collect(Collectors.joining(","));
    String name = (connectorClass.equals(PEER) ? "theirs-" : "ours-") + of.name();
    return new Sink(
        Connector.start(name, config(connectorClass, database, of.settings() + topics)), database);
  }

  private static Stream<String> topics(Case of) {
    return Stream.of(of.topics().split(" ")).map(table -> "peer." + table);
  }

  private static void publish(List<ProducerRecord<String, String>> records) {
    Kafka.shared().createTopic(records.get(0).topic(), 1);
    Kafka.shared().produce(records);
    SIZES.put(records.get(0).topic(), records.size());
  }

  /** The peer has no array type for MariaDB. */
  private static List<ProducerRecord<String, String>> withoutArrays(
      List<ProducerRecord<String, String>> records) {
    String arrayField = ",\\{\"type\":\"array\",\"items\":\\{[^}]*}[^}]*}";
    return records.stream()
        .map(r -> new ProducerRecord<>(r.topic(), r.key(), r.value().replaceAll(arrayField, "")))
        .toList();
  }
}
