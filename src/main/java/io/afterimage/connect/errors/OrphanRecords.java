package io.afterimage.connect.errors;

import static io.afterimage.connect.offsets.PendingRecord.pending;

import io.afterimage.config.Settings;
import io.afterimage.connect.offsets.Backoff;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Holds the records that break a unique or foreign key, until the records that put that right have
 * come. An order line may be polled before its order, since the two are on different topics. A
 * batch's worth is held in memory. Any more are dropped and read again once there is room, so that
 * the task can read on to wherever their parents are.
 */
public final class OrphanRecords {
  /** Each costs two rollbacks to find, so no more of a table's are looked for at once. */
  static final int AT_A_TIME = 100;

  /** While records keep coming, the one that an orphan needs may be among those behind. */
  private static final int PATIENCE_UNDER_LOAD = 30;

  /** How often dropped records are read again, for an orphan's parent and its grandparent. */
  private static final int GENERATIONS = 3;

  private static final int HASH_MASK = (1 << 25) - 1;

  private final BatchBisector bisector;
  private final ParkedTables parked;
  private final OffsetTracker offsets;
  private final int maxRecords;
  private final long maxBytes;
  private final Duration patience;

  private List<PendingRecord> held = new ArrayList<>();
  private final Set<Object> keys = new HashSet<>();
  private long bytes;

  /** The hashes of dropped records' ordering keys. Later records of such a key are dropped too. */
  private BitSet droppedKeys = new BitSet();

  private int rereads;
  private long restsUntil = System.nanoTime();

  OrphanRecords(
      Settings settings, BatchBisector bisector, ParkedTables parked, OffsetTracker offsets) {
    this.bisector = bisector;
    this.parked = parked;
    this.offsets = offsets;
    maxRecords = Math.max(settings.batchSize(), 10_000);
    maxBytes = settings.batchBytes();
    patience = settings.retryBackoff().multipliedBy(settings.maxRetries());
  }

  boolean isEmpty() {
    return held.isEmpty() && droppedKeys.isEmpty();
  }

  /** Takes the records that must wait behind an orphan, and gives the others. */
  List<PendingRecord> keepFollowers(List<PendingRecord> records) {
    if (isEmpty()) {
      return records;
    }
    List<PendingRecord> others = new ArrayList<>();
    for (PendingRecord pending : pending(records)) {
      Object key = pending.orderingKey();
      if (keys.contains(key) || droppedKeys.get(hash(key))) {
        keep(pending);
      } else {
        others.add(pending);
      }
    }
    return others;
  }

  void keep(PendingRecord pending) {
    int hash = hash(pending.orderingKey());
    if (held.size() >= maxRecords || bytes >= maxBytes || droppedKeys.get(hash)) {
      droppedKeys.set(hash);
      offsets.drop(pending);
    } else {
      hold(pending);
    }
  }

  private void hold(PendingRecord pending) {
    pending.backoff();
    held.add(pending);
    keys.add(pending.orderingKey());
    bytes += pending.bytes;
  }

  /** Lets go of those that are done, and of those whose table is parked. */
  void tidy() {
    List<PendingRecord> left = parked.keep(pending(held));
    held = new ArrayList<>();
    keys.clear();
    bytes = 0;
    pending(left).forEach(this::hold);
  }

  /** How much more may come. */
  public enum Supply {
    /** Records keep coming. */
    FLOWING,
    /** None has come for a moment. */
    CAUGHT_UP,
    /** No more will. */
    ENDED
  }

  /** Tries them all together, which costs one rollback, and one by one those whose turn it is. */
  void retry(Supply supply) throws InterruptedException {
    if (isEmpty()) {
      return;
    }
    Duration longest =
        switch (supply) {
          case FLOWING -> patience.multipliedBy(PATIENCE_UNDER_LOAD);
          case CAUGHT_UP -> patience;
          case ENDED -> Duration.ZERO;
        };
    long start = System.nanoTime();
    if (supply == Supply.ENDED || start - restsUntil >= 0) {
      bisector.write(held, 0);
      bisector.write(keysLedBy(first -> first.backoff().isDue()), AT_A_TIME);
      giveUp(first -> first.backoff().waited().compareTo(longest) >= 0);
      long end = System.nanoTime();
      restsUntil = end + Backoff.REST_PER_TRY * (end - start);
    }
    tidy();
    if (held.isEmpty()) {
      rereads = 0;
    }
    if (held.size() <= maxRecords / 2 && bytes <= maxBytes / 2) {
      reread();
    }
  }

  /** Rejects those that have waited long enough, once nothing else can be done for them. */
  private void giveUp(Predicate<PendingRecord> overdue) throws InterruptedException {
    List<PendingRecord> left = keysLedBy(overdue);
    if (!left.isEmpty() && !droppedKeys.isEmpty() && rereads++ < GENERATIONS) {
      held.forEach(pending -> pending.backoff = new Backoff());
      reread();
      return;
    }
    while (!left.isEmpty()) {
      left.forEach(pending -> pending.violation = null);
      bisector.write(left, Integer.MAX_VALUE);
      if (pending(left).size() == left.size()) {
        for (PendingRecord pending : left) {
          if (pending.violation != null && !parked.holds(pending.table)) {
            bisector.reject(pending, pending.violation);
          }
        }
      }
      left = keysLedBy(overdue);
    }
  }

  private void reread() {
    if (!droppedKeys.isEmpty()) {
      offsets.rewindToDropped();
      droppedKeys = new BitSet();
      tidy();
    }
  }

  /** All records of those keys whose first record meets the condition. */
  private List<PendingRecord> keysLedBy(Predicate<PendingRecord> condition) {
    tidy();
    Set<Object> seen = new HashSet<>();
    Set<Object> chosen = new HashSet<>();
    List<PendingRecord> records = new ArrayList<>();
    for (PendingRecord pending : held) {
      Object key = pending.orderingKey();
      if (seen.add(key) && condition.test(pending)) {
        chosen.add(key);
      }
      if (chosen.contains(key)) {
        records.add(pending);
      }
    }
    return records;
  }

  private static int hash(Object key) {
    return key.hashCode() & HASH_MASK;
  }
}
