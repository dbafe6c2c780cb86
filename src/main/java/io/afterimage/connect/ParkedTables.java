package io.afterimage.connect;

import io.afterimage.config.Settings;
import io.afterimage.store.TaskState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The tables that cannot be written for now. Their records are kept, to be tried again, up to a
 * batch's bytes. The rest stay in Kafka, where their partitions are paused.
 */
final class ParkedTables {
  private static final class Table {
    final long sinceTsMs = System.currentTimeMillis();
    final Backoff backoff = new Backoff();
    List<Parcel> kept = new ArrayList<>();
    TableFault fault;

    /** Whether it is being tried in this round. */
    boolean released;

    Table(TableFault fault) {
      this.fault = fault;
    }
  }

  private final boolean parksFaults;
  private final long maxBytes;
  private final Partitions partitions;
  private final Monitor monitor;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private long bytes;

  ParkedTables(Settings settings, Partitions partitions, Monitor monitor) {
    parksFaults = settings.parksTables();
    maxBytes = settings.batchBytes();
    this.partitions = partitions;
    this.monitor = monitor;
  }

  /** Throws a fault that must fail the task. */
  void requireTolerable(TableFault fault) {
    if (!fault.blocked && !parksFaults) {
      throw fault;
    }
  }

  /** Parks the table, or throws. */
  void park(String name, TableFault fault, long tookNanos) {
    requireTolerable(fault);
    Table table = tables.computeIfAbsent(name, unused -> new Table(fault));
    table.fault = fault;
    table.released = false;
    table.backoff.failed(tookNanos);
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  boolean holds(String name) {
    Table table = tables.get(name);
    return table != null && !table.released;
  }

  /** Takes the parcels of parked tables, which must come in order, and gives the others. */
  List<Parcel> keep(List<Parcel> parcels) {
    if (tables.isEmpty()) {
      return parcels;
    }
    List<Parcel> others = new ArrayList<>();
    for (Parcel parcel : parcels) {
      Table table = tables.get(parcel.table);
      if (table == null || table.released) {
        others.add(parcel);
      } else if (bytes + parcel.bytes > maxBytes && !table.kept.isEmpty()) {
        partitions.parkAt(parcel);
      } else if (!parcel.done) {
        table.kept.add(parcel);
        bytes += parcel.bytes;
      }
    }
    return others;
  }

  /** The parcels of each table whose turn it is. It is free again unless they park it anew. */
  List<List<Parcel>> release() {
    List<List<Parcel>> due = new ArrayList<>();
    for (Table table : tables.values()) {
      if (table.backoff.isDue() || table.kept.stream().allMatch(parcel -> parcel.done)) {
        due.add(table.kept);
        bytes -= table.kept.stream().mapToLong(parcel -> parcel.bytes).sum();
        table.kept = new ArrayList<>();
        table.released = true;
      }
    }
    return due;
  }

  /** Ends a round, and makes known which tables are parked after it. */
  void publish() {
    tables.values().removeIf(table -> table.released);
    partitions.unparkAllBut(tables.keySet());
    monitor.parked(list());
  }

  /** With no more records to come, only a lock is worth waiting for. */
  void throwIfAnyFailed() {
    tables.values().stream()
        .filter(table -> !table.fault.blocked)
        .findFirst()
        .ifPresent(
            table -> {
              throw table.fault;
            });
  }

  List<TaskState.Parked> list() {
    return tables.entrySet().stream()
        .map(
            each ->
                new TaskState.Parked(
                    each.getKey(),
                    Objects.toString(each.getValue().fault.getMessage()),
                    each.getValue().sinceTsMs))
        .toList();
  }
}
