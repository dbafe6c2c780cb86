package io.afterimage.bench;

import static io.afterimage.bench.Contender.FAST;
import static io.afterimage.bench.Contender.FAST_STATE;
import static io.afterimage.bench.Contender.NULL_FAST;
import static io.afterimage.bench.Contender.NULL_STOCK;
import static io.afterimage.bench.Contender.PEER;
import static io.afterimage.bench.Contender.PEER_TUNED;
import static io.afterimage.bench.Contender.STOCK;

import io.afterimage.testkit.Engine;
import java.util.List;
import java.util.Locale;

/** One table of results. */
enum Scenario {
  POSTGRESQL("Mixed changes into PostgreSQL", Workload.MIXED),
  MARIADB("Mixed changes into MariaDB", Workload.MIXED),
  SQLITE("Mixed changes into SQLite", Workload.MIXED),
  DUCKDB("Mixed changes into DuckDB", Workload.MIXED),
  SNAPSHOT("A snapshot", Workload.SNAPSHOT),
  HOT("Hot keys", Workload.HOT),
  SPREAD("Spread keys", Workload.SPREAD),
  WIDE("A table of 100 columns", Workload.WIDE),
  TABLES("200 tables", Workload.TABLES),
  TASKS("One task and two", Workload.MIXED),
  GROWTH(
      "Ten times the keys and history, in a warm worker with a 256 MB heap",
      Workload.MIXED,
      Workload.TENFOLD),
  LATENCY("From sending a change to reading it, at a low rate", Workload.TRICKLE),
  VIEWS("The cost of an incremental view");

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
      case POSTGRESQL -> List.of(PEER, PEER_TUNED, NULL_STOCK, NULL_FAST, STOCK, FAST, FAST_STATE);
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
    return this == TASKS ? List.of(1, 2) : List.of(1);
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
