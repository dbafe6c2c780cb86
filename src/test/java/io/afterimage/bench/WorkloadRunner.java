package io.afterimage.bench;

import static java.util.stream.Collectors.joining;

import io.afterimage.bench.Workload.WorkloadColumn;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Runs a workload on PostgreSQL, the same way each time, and counts the events that it causes. */
final class WorkloadRunner {
  private static final int TRANSACTION_SIZE = 50;

  private final Workload workload;
  private final Connection connection;
  private final Random random = new Random(1);
  private long changes;
  private long deletes;

  WorkloadRunner(Workload workload, Connection connection) {
    this.workload = workload;
    this.connection = connection;
  }

  long changes() {
    return changes;
  }

  /** Each change is a record, and a delete is followed by a tombstone. */
  long records() {
    return changes + deletes;
  }

  void fill() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT setseed(0.5)");
      for (String table : workload.tableNames()) {
        String columns = eachColumn(column -> column.name() + " " + column.kind().sqlType);
        statement.execute("CREATE TABLE " + table + " (id bigint PRIMARY KEY, " + columns + ")");
        statement.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
        upsert(table, LongStream.rangeClosed(1, workload.rows()).boxed().toList());
      }
    }
  }

  void change() throws SQLException {
    List<String> tables = workload.tableNames();
    long goal = changes + workload.changes();
    long newKey = workload.rows();
    connection.setAutoCommit(false);
    while (changes < goal) {
      Set<Long> written = new HashSet<>();
      Set<Long> deleted = new HashSet<>();
      for (int i = 0; i < TRANSACTION_SIZE; i++) {
        switch (random.nextInt(10)) {
          case 0 -> written.add(++newKey);
          case 1 -> deleted.add(oldKey());
          default -> written.add(oldKey());
        }
      }
      String table = tables.get(random.nextInt(tables.size()));
      upsert(table, written);
      deletes += write("DELETE FROM " + table + " WHERE id = ANY (?)", deleted);
      connection.commit();
    }
    for (String table : tables) {
      upsert(table, LongStream.range(-workload.endMarks(), 0).boxed().toList());
    }
    connection.setAutoCommit(true);
  }

  private long oldKey() {
    return 1L + random.nextInt(workload.rows());
  }

  private void upsert(String table, Collection<Long> keys) throws SQLException {
    write(
        "INSERT INTO %s SELECT id, %s FROM unnest(?) AS id ON CONFLICT (id) DO UPDATE SET %s"
            .formatted(
                table,
                eachColumn(column -> column.kind().randomValue),
                eachColumn(column -> column.name() + " = excluded." + column.name())),
        keys);
  }

  private int write(String sql, Collection<Long> keys) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setArray(1, connection.createArrayOf("int8", keys.toArray()));
      int count = statement.executeUpdate();
      changes += count;
      return count;
    }
  }

  private String eachColumn(Function<WorkloadColumn, String> text) {
    return workload.columns().stream().map(text).collect(joining(", "));
  }
}
