package io.afterimage.it;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Random changes to the ids 0 to 199 of a source table, each with a new version number. */
final class Stock implements Load.Transaction {
  static final String CREATE = "CREATE TABLE stock (id int PRIMARY KEY, version bigint NOT NULL)";
  static final String ROWS = "SELECT id, version FROM stock ORDER BY id";

  private final Random random = new Random(4113);
  private final Map<Integer, Long> versions = new HashMap<>();
  private final Map<Integer, List<String>> changes = new TreeMap<>();
  private final AtomicLong clock = new AtomicLong();

  @Override
  public void run(Statement statement) throws SQLException {
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      int id = random.nextInt(200);
      Long before = versions.get(id);
      long version = clock.incrementAndGet();
      String op;
      if (before == null) {
        op = "c";
        statement.execute("INSERT INTO stock VALUES (%d, %d)".formatted(id, version));
        versions.put(id, version);
      } else if (random.nextInt(4) == 0) {
        op = "d";
        statement.execute("DELETE FROM stock WHERE id = " + id);
        versions.remove(id);
      } else {
        op = "u";
        statement.execute("UPDATE stock SET version = %d WHERE id = %d".formatted(version, id));
        versions.put(id, version);
      }
      changes
          .computeIfAbsent(id, key -> new ArrayList<>())
          .add(id + "|" + op + "|" + before + "|" + versions.get(id));
    }
  }

  long changeCount() {
    return clock.get();
  }

  /** Every change as {@code id|op|before|after}, by id and then in order. For after the load. */
  List<String> changelog() {
    return changes.values().stream().flatMap(List::stream).toList();
  }
}
