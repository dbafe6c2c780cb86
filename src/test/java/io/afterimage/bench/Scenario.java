package io.afterimage.bench;

import static io.afterimage.bench.Contender.FAST;
import static io.afterimage.bench.Contender.FAST_STATE;
import static io.afterimage.bench.Contender.NULL_FAST;
import static io.afterimage.bench.Contender.NULL_STOCK;
import static io.afterimage.bench.Contender.PEER;
import static io.afterimage.bench.Contender.PEER_TUNED;
import static io.afterimage.bench.Contender.STOCK;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.util.List;
import java.util.Locale;

/** One table of results. */
enum Scenario {
  POSTGRESQL("Mixed changes into PostgreSQL", Workload.MIXED),
  UNNEST("The same with no timestamps, on which Debezium's unnest mode fails", Workload.NO_TIMES),
  AVRO("Mixed changes in Avro", Workload.AVRO),
  MARIADB("Mixed changes into MariaDB", Workload.MIXED),
  SQLITE("Mixed changes into SQLite", Workload.MIXED),
  DUCKDB("Mixed changes into DuckDB", Workload.MIXED),
  SNAPSHOT("A snapshot", Workload.SNAPSHOT),
  HOT("Hot keys", Workload.HOT),
  SPREAD("Spread keys", Workload.SPREAD),
  WIDE("A table of 100 columns", Workload.WIDE),
  TABLES("200 tables", Workload.TABLES),
  TASKS(
      "One table, in a database that takes a millisecond for each change",
      Workload.FOUR_PARTITIONS),
  GROWTH(
      "Ten times the keys and history, in a warm worker with a 256 MB heap",
      Workload.MIXED,
      Workload.TENFOLD),
  LATENCY("From sending a change to reading it, at a low rate", Workload.TRICKLE),
  VIEWS("The cost of an incremental view"),
  TPCH("The cost of three views from TPC-H");

  private final String title;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Workload> workloads;

  Scenario(String title, Workload... workloads) {
    this.title = title;
    this.workloads = List.of(workloads);
  }

  String title() {
    return title;
  }

  List<Workload> workloads() {
    return workloads;
  }

  List<Contender> contenders() {
    return switch (this) {
      case POSTGRESQL ->
          List.of(
              PEER,
              PEER_TUNED,
              Contender.PEER_FAST,
              Contender.CONFLUENT,
              Contender.CONFLUENT_FAST,
              NULL_STOCK,
              NULL_FAST,
              STOCK,
              FAST,
              FAST_STATE);
      case UNNEST ->
          List.of(PEER_TUNED, Contender.UNNEST, Contender.UNNEST_FAST, Contender.CONFLUENT, FAST);
      case AVRO -> List.of(PEER_TUNED, Contender.CONFLUENT, NULL_STOCK, STOCK);
      case SQLITE, DUCKDB -> List.of(NULL_FAST, FAST);
      case TASKS, GROWTH, LATENCY -> List.of(FAST);
      default -> List.of(PEER_TUNED, FAST);
    };
  }

  Engine engine() {
    return switch (this) {
      case MARIADB -> Engine.MARIADB;
      case SQLITE -> Engine.SQLITE;
      case DUCKDB -> Engine.DUCKDB;
      default -> Engine.POSTGRESQL;
    };
  }

  List<Integer> tasks() {
    return this == TASKS ? List.of(1, 2, 4) : List.of(1);
  }

  /**
   * A new database, with a trigger for each changelog that waits where the scenario has a delay.
   */
  TestDatabase createDatabase() {
    TestDatabase database = engine().create();
    if (this == TASKS) {
      database.execute(
          """
          CREATE FUNCTION delay() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN PERFORM pg_sleep(count(*) / 1000.0) FROM written; RETURN NULL; END $$""",
          """
          CREATE FUNCTION add_delay() RETURNS event_trigger LANGUAGE plpgsql AS $$
          DECLARE created text;
          BEGIN
            FOR created IN SELECT object_identity FROM pg_event_trigger_ddl_commands()
                WHERE object_type = 'table' AND object_identity LIKE '%changelog' LOOP
              EXECUTE 'CREATE TRIGGER delay AFTER INSERT ON ' || created
                || ' REFERENCING NEW TABLE AS written FOR EACH STATEMENT EXECUTE FUNCTION delay()';
            END LOOP;
          END $$""",
          "CREATE EVENT TRIGGER add_delay ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION add_delay()");
    }
    return database;
  }

  String maxHeap() {
    return this == GROWTH ? "256M" : Rig.DEFAULT_HEAP;
  }

  /** Embedded databases cannot be watched from outside, and growth needs the rate along the way. */
  boolean timedByOffsets() {
    return this == SQLITE || this == DUCKDB || this == GROWTH;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
