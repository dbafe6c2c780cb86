package io.afterimage.it;

import static io.afterimage.it.Captured.events;
import static io.afterimage.it.Captured.replacing;
import static io.afterimage.it.Configs.debeziumSink;
import static io.afterimage.it.Configs.swapped;
import static io.afterimage.it.Configs.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs Debezium's JDBC sink and ours on the same topics with the same configuration. The events are
 * those captures, or parts of them, that the other sink gets through.
 */
class DebeziumSinkIT {
  private static final String REPLICA =
      """
      insert.mode=upsert primary.key.mode=record_key delete.enabled=true truncate.enabled=true
      quote.identifiers=true
      """;
  private static final String FLATTEN =
      " transforms.flat.type=io.debezium.transforms.ExtractNewRecordState ";
  private static final Pattern TYPES = Pattern.compile(" type: ([a-z ]+).* -> ([a-z ]+)");
  private static final Map<String, Integer> SIZES = new HashMap<>();

  /** One configuration, the SQL to run before it starts, and what differs on purpose. */
  record Case(
      String name,
      Engine engine,
      List<String> topics,
      String settings,
      List<String> setUp,
      List<String> differences) {

    static Case of(String name, String tables, String settings) {
      List<String> topics = Stream.of(tables.split(" ")).map(table -> "peer." + table).toList();
      return new Case(name, Engine.POSTGRESQL, topics, settings, List.of(), List.of());
    }

    Case on(Engine other) {
      return new Case(name, other, topics, settings, setUp, differences);
    }

    Case after(String... sql) {
      return new Case(name, engine, topics, settings, List.of(sql), differences);
    }

    Case differing(String lines) {
      return new Case(name, engine, topics, settings, setUp, lines.lines().toList());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Case> cases() {
    return List.of(
        Case.of("replica", "customers order_lines defaults bare", REPLICA),
        // The insert of new0 follows the truncate at the source, but came first, on another
        // partition.
        Case.of("truncate", "stock", REPLICA)
            .differing(
                """
            peer_stock.qty values: 1|2|3|4|5|200 -> 0|1|2|3|4|5|200
            peer_stock.sku values: new1|new2|new3|new4|new5|old2 -> new0|new1|new2|new3|new4|new5|old2"""),
        Case.of("types", "kinds", REPLICA)
            .differing("peer_kinds.free type: double precision -> numeric"),
        Case.of("propagated-types", "propagated", REPLICA)
            .differing(
                """
            peer_propagated.doc type: jsonb -> json
            peer_propagated.pad type: character(4) -> character varying(4)"""),
        // The source holds B'1010000011' and an interval that ends in half a second.
        Case.of("rare-types", "odd", REPLICA + "field.exclude.list=spot")
            .differing(
                """
            peer_odd.bits type: bit(10) -> bit varying(10)
            peer_odd.bits values: 0011111110|0011111110 -> 1010000011|1010000011
            peer_odd.cash type: numeric(38,2) -> numeric
            peer_odd.span values: 26:03:04|26:03:04 -> 26:03:04.5|26:03:04.5"""),
        Case.of("mariadb", "order_lines defaults scalars mysql", REPLICA)
            .on(Engine.MARIADB)
            .differing(
                """
            peer_defaults.theme default: NULL -> 'light'
            peer_mysql.instant type: timestamp(6) -> datetime(6)
            peer_mysql.opts type: set('a','b') -> longtext
            peer_mysql.size type: enum('s','m') -> longtext
            peer_mysql.yr type: year(4) -> int(11)
            peer_scalars.free type: double -> longtext
            peer_scalars.instant type: timestamp(6) -> datetime(6)
            peer_scalars.mood type: enum('low','high') -> longtext
            peer_scalars.uid type: longtext -> varchar(36)"""),
        Case.of("insert-without-key", "order_lines Flat", "insert.mode=insert"),
        Case.of("insert-by-coordinates", "order_lines", "primary.key.mode=kafka"),
        Case.of(
            "insert-by-key",
            "kinds",
            """
            primary.key.mode=record_key use.time.zone=Asia/Tokyo
            field.exclude.list=free,peer.kinds:uid"""),
        Case.of(
            "upsert-by-coordinates", "order_lines", "insert.mode=upsert primary.key.mode=kafka"),
        Case.of(
            "upsert-by-part-of-key",
            "order_lines",
            "insert.mode=upsert primary.key.mode=record_key primary.key.fields=order_id"),
        Case.of(
                "upsert-by-value",
                "order_lines",
                """
                insert.mode=upsert primary.key.mode=record_value primary.key.fields=sku
                collection.name.format=Cdc.${source.table}""")
            .after("CREATE SCHEMA cdc"),
        Case.of("upsert-by-header", "headed", "insert.mode=upsert primary.key.mode=record_header"),
        Case.of(
                "update-by-key",
                "order_lines",
                """
                insert.mode=update primary.key.mode=record_key schema.evolution=none
                field.include.list=order_id,line_no,qty""")
            .after(
                """
                CREATE TABLE peer_order_lines (line_no int, order_id int, qty numeric(9, 2),
                  note text DEFAULT 'kept', PRIMARY KEY (order_id, line_no))""",
                "INSERT INTO peer_order_lines VALUES (2, 1, 0), (9, 9, 9)"),
        Case.of(
                "update-by-value",
                "order_lines",
                "insert.mode=update primary.key.mode=record_value primary.key.fields=sku")
            .after(
                "CREATE TABLE peer_order_lines (sku text PRIMARY KEY, order_id int, line_no int, qty int)",
                "INSERT INTO peer_order_lines (sku) VALUES ('bolt'), ('rivet')"),
        Case.of(
            "regex-router",
            "customers",
            REPLICA
                + FLATTEN
                + """
                transforms=flat,route transforms.route.regex=peer.(.*)
                transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter
                transforms.route.replacement=Sales.$1"""),
        Case.of(
            "replace-field",
            "customers",
            FLATTEN
                + """
                insert.mode=upsert primary.key.mode=record_key transforms=flat,fields
                transforms.flat.delete.tombstone.handling.mode=drop
                transforms.fields.type=org.apache.kafka.connect.transforms.ReplaceField$Value
                transforms.fields.renames=order:Place transforms.fields.exclude=tier"""),
        Case.of(
            "logical-table-router",
            "order_lines headed",
            REPLICA
                + """
                transforms=route transforms.route.type=io.debezium.transforms.ByLogicalTableRouter
                transforms.route.topic.regex=peer.* transforms.route.topic.replacement=shards"""));
  }

  @BeforeAll
  static void publishTheTopics() {
    publish(events("pg-basic", "customers", "peer.customers"));
    publish(events("pg-basic", "order_lines", "peer.order_lines"));
    publish(events("pg-null-default", "prefs", "peer.defaults"));
    publish(events("pg-truncate", "stock", "peer.stock"));
    publish(events("pg-unwrapped-bare", "customers", "peer.bare"));
    publish(events("pg-unwrapped", "order_lines", "peer.Flat"));
    publish(events("pg-types", "kinds", "peer.kinds", ids(21, 23)));
    publish(events("pg-types", "odd", "peer.odd"));
    publish(events("pg-types-other-modes", "kinds", "peer.propagated", ids(11, 13, 21, 23)));

    // On MariaDB, the other sink has no type for an array or for a time after 2038.
    String arrayField = ",\\{\"type\":\"array\",\"items\":\\{[^}]*}[^}]*}";
    publish(replacing(arrayField, "", events("pg-types", "kinds", "peer.scalars", ids(11, 13))));
    var mysql = events("mysql-basic", "kinds", "peer.mysql", ids(2, 3));
    publish(replacing("253402300799999999", "1774751400123456", mysql));

    var headed = events("pg-basic", "order_lines", "peer.headed");
    for (int i = 0; i < headed.size(); i++) {
      headed.get(i).headers().add("tenant", ("t" + i % 2).getBytes(UTF_8));
    }
    publish(headed);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void bothSinksLeaveTheSameTablesColumnsAndRows(Case run) throws SQLException, IOException {
    try (TestDatabase theirs = run.engine().create();
        TestDatabase ours = run.engine().create()) {
      // The other sink goes first: on MariaDB it takes a table in any database for its own.
      drain("theirs-" + run, prepare(run, theirs), run.topics());
      drain("ours-" + run, swapped(prepare(run, ours)), run.topics());

      StateTables expected = StateTables.of(theirs);
      assertThat(expected.rows()).isNotEmpty();
      assertThat(expected.differences(StateTables.of(ours)))
          .containsExactlyInAnyOrderElementsOf(run.differences());
    }
    assertTheManualListsTheTypesOf(run.differences());
  }

  /** The other sink never acknowledges a last record that a transform dropped, so none may be. */
  private static void drain(String name, Map<String, String> config, List<String> topics) {
    long records = topics.stream().mapToLong(SIZES::get).sum();
    try (var sink = Connector.start(name, config)) {
      sink.await().alias(name).until(() -> Kafka.shared().committedBy(name) == records);
    }
  }

  private static void assertTheManualListsTheTypesOf(List<String> differences) throws IOException {
    String manual = Files.readString(Path.of("docs/migrating.md"));
    TYPES
        .matcher(String.join("\n", differences))
        .results()
        .map(types -> "`%s.*\\|.*`%s".formatted(types.group(1).strip(), types.group(2).strip()))
        .forEach(row -> assertThat(manual).containsPattern(row));
  }

  /** Runs the case's SQL on the database, and returns the other sink's configuration for it. */
  private static Map<String, String> prepare(Case run, TestDatabase database) {
    run.setUp().forEach(database::execute);
    return with(
        debeziumSink(database, run.settings().strip().split("\\s+")),
        "topics=" + String.join(",", run.topics()));
  }

  private static Predicate<JsonNode> ids(Integer... ids) {
    return key -> Set.of(ids).contains(key.path("id").asInt());
  }

  private static void publish(List<ProducerRecord<String, String>> records) {
    String topic = records.get(0).topic();
    Kafka.shared().createTopic(topic, 1);
    Kafka.shared().produce(records);
    SIZES.put(topic, records.size());
  }
}
