package io.afterimage.connect;

import static io.afterimage.connect.Envelope.UNCHANGED;
import static io.afterimage.connect.Envelope.row;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A plain model of PostgreSQL behind Debezium. It changes the keyed table {@code t} and the keyless
 * table {@code bag} at random, and knows the true rows and the true history.
 */
final class RandomSource {
  static final int PARTITIONS = 3;
  private static final int KEYS = 6;

  /** The snapshot's reads, and then the streamed events in commit order. */
  final List<Envelope> events = new ArrayList<>();

  private final Random random;
  private final boolean fullIdentity;
  private final Map<Long, Map<String, Object>> rows = new TreeMap<>();
  private final List<Map<String, Object>> bag = new ArrayList<>();
  private final Map<Long, List<String>> history = new TreeMap<>();
  private final int snapshotSize;
  private long lsn = 1000;
  private long lastCommit;
  private long value;
  private int bagChanges;
  private int run;

  /** Where an insert was logged that then waited for the previous transaction. */
  private long earlyLsn;

  RandomSource(long seed, int transactions, boolean restarts) {
    random = new Random(seed);
    fullIdentity = random.nextBoolean();
    for (long id = 0; id < KEYS; id += 2) {
      Map<String, Object> row = fresh(id);
      change(Envelope.read(lsn, row), id, "r", row);
    }
    snapshotSize = events.size();
    // The first transaction was open during the snapshot, and has the lower numbers.
    lsn -= 100;
    List<Envelope> unconfirmed = new ArrayList<>();
    for (int i = 0; i < transactions; i++) {
      int start = events.size();
      transaction();
      unconfirmed.addAll(events.subList(start, events.size()));
      if (restarts && random.nextInt(8) == 0) {
        restart(unconfirmed);
      } else if (random.nextInt(3) == 0) {
        unconfirmed.clear();
      }
    }
  }

  List<Envelope> snapshot() {
    return events.subList(0, snapshotSize);
  }

  List<Envelope> streamed() {
    return events.subList(snapshotSize, events.size());
  }

  /** As {@code SELECT id, n, body FROM t ORDER BY id}. */
  List<String> rows() {
    return rows.values().stream().map(row -> row.get("id") + "|" + image(row)).toList();
  }

  List<String> bag() {
    return bag.stream().map(row -> row.get("page") + "|" + row.get("ms")).sorted().toList();
  }

  int bagChanges() {
    return bagChanges;
  }

  /** Each key's changes in their true order, as key, op and both images. */
  List<String> history() {
    return history.values().stream().flatMap(List::stream).toList();
  }

  private void transaction() {
    long waited = lsn += 2;
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      lsn += 2;
      long id = random.nextInt(KEYS);
      int dice = random.nextInt(20);
      if (dice == 0 && lastCommit > 0) {
        rows.clear();
        emit(Envelope.truncate(lsn));
      } else if (dice < 6) {
        changeBag();
      } else if (!rows.containsKey(id)) {
        Map<String, Object> row = fresh(id);
        change(Envelope.create(earlyLsn > 0 ? earlyLsn : lsn, row), id, "c", row);
      } else if (dice < 10) {
        delete(id, false);
      } else if (dice < 13) {
        changeKey(id, random.nextInt(KEYS));
      } else {
        update(id);
      }
      earlyLsn = 0;
    }
    lsn = Math.max(lsn, 1000) + 2;
    earlyLsn = lastCommit > 0 && random.nextBoolean() ? waited : 0;
    lastCommit = lsn;
  }

  private void update(long id) {
    Map<String, Object> old = rows.get(id);
    Map<String, Object> row = fresh(id);
    Map<String, Object> sent = row;
    if (random.nextBoolean()) {
      row = row("id", id, "n", row.get("n"), "body", old.get("body"));
      sent = row("id", id, "n", row.get("n"), "body", UNCHANGED);
    }
    change(Envelope.update(lsn, fullIdentity ? old : null, sent), id, "u", row);
  }

  private void delete(long id, boolean keyChange) {
    Envelope delete =
        Envelope.delete(lsn, fullIdentity ? rows.get(id) : row("id", id, "n", 0, "body", null));
    change(keyChange ? delete.header("__debezium.newkey", "{}") : delete, id, "d", null);
    events.add(Envelope.tombstone(id).onPartition((int) id % PARTITIONS));
  }

  private void changeKey(long from, long to) {
    if (!rows.containsKey(to)) {
      Map<String, Object> old = rows.get(from);
      delete(from, true);
      Envelope create = Envelope.create(lsn, row("id", to, "n", old.get("n"), "body", UNCHANGED));
      Map<String, Object> row = row("id", to, "n", old.get("n"), "body", old.get("body"));
      change(create.header("__debezium.oldkey", "{}"), to, "c", row);
    }
  }

  private void changeBag() {
    Map<String, Object> row = row("page", "p" + random.nextInt(2), "ms", random.nextInt(2));
    int dice = bag.isEmpty() ? 9 : random.nextInt(10);
    if (dice == 0 && lastCommit > 0) {
      bag.clear();
      emitToBag(Envelope.truncate(lsn));
    } else if (dice < 3) {
      emitToBag(Envelope.delete(lsn, bag.remove(random.nextInt(bag.size()))));
    } else if (dice < 6) {
      emitToBag(Envelope.update(lsn, bag.set(random.nextInt(bag.size()), row), row));
    } else {
      for (int copies = 1 + random.nextInt(3); copies > 0; copies--) {
        bag.add(row);
        emitToBag(Envelope.create(lsn, row));
      }
    }
  }

  private void emitToBag(Envelope event) {
    bagChanges++;
    emit(event.table("bag"));
  }

  private void change(Envelope event, long id, String op, Map<String, Object> row) {
    Map<String, Object> old = row == null ? rows.remove(id) : rows.put(id, row);
    history
        .computeIfAbsent(id, key -> new ArrayList<>())
        .add(id + "|" + op + "|" + image(old) + "|" + image(row));
    emit(event);
    event.onPartition((int) id % PARTITIONS);
  }

  private void emit(Envelope event) {
    // The clock wanders, and must order nothing.
    event.at(1_000_000 + 10L * events.size() - random.nextInt(8));
    event.afterCommit(lastCommit).onPartition(random.nextInt(PARTITIONS));
    events.add(event.header("__debezium.context.runId", "run " + run));
  }

  /** Debezium sends again what it had not confirmed, and may have forgotten the last commit. */
  private void restart(List<Envelope> unconfirmed) {
    run++;
    boolean forgot = random.nextBoolean();
    for (Envelope event : unconfirmed) {
      Envelope again = event.copy().header("__debezium.context.runId", "run " + run);
      events.add(forgot && again.isChange() ? again.afterCommit(0) : again);
      forgot = false;
    }
  }

  private Map<String, Object> fresh(long id) {
    return row("id", id, "n", ++value, "body", "text " + value);
  }

  private static String image(Map<String, Object> row) {
    return row == null ? "null|null" : row.get("n") + "|" + row.get("body");
  }
}
