package io.afterimage.connect.errors;

import static io.afterimage.connect.offsets.PendingRecord.pending;

import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.store.table.PositionRestartException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lands as much of a batch as the database will take. A refused batch is split by table, and then
 * halved until the records to blame stand alone. Each key's records stay together for as long as
 * possible, since only their reduction need satisfy the constraints, and they never overtake each
 * other.
 */
public final class BatchBisector {
  /** Writes parcels in one transaction, and marks them as done. */
  @FunctionalInterface
  public interface Target {
    void write(List<PendingRecord> records) throws BatchRejectedException, InterruptedException;
  }

  private final Target target;
  private final DeadLetterQueue deadLetters;
  private final ParkedTables parked;
  private int orphansLeft;

  public BatchBisector(Target target, DeadLetterQueue deadLetters, ParkedTables parked) {
    this.target = target;
    this.deadLetters = deadLetters;
    this.parked = parked;
  }

  /**
   * Writes the batch. What is not done afterwards breaks a unique or foreign key, waits behind such
   * a record, was not reached, or is of a table that is now parked.
   *
   * @param mostOrphans the search in a table ends at that many records which break such a key
   */
  public void write(List<PendingRecord> batch, int mostOrphans) throws InterruptedException {
    List<PendingRecord> records = pending(batch);
    if (records.isEmpty()) {
      return;
    }
    String first = records.get(0).table;
    if (records.stream().allMatch(pending -> pending.table.equals(first))) {
      landTable(records, mostOrphans);
    } else if (!landsWhole(records)) {
      // The tables that are sound go first, since the others' rows may point to theirs.
      List<List<PendingRecord>> tables = groups(records, pending -> pending.table);
      for (List<PendingRecord> table : tables) {
        landTable(table, 0);
      }
      for (List<PendingRecord> table : mostOrphans == 0 ? List.<List<PendingRecord>>of() : tables) {
        landTable(table, mostOrphans);
      }
    }
  }

  /** Sets a record aside, or parks its table, or throws. */
  void reject(PendingRecord pending, String cause) {
    try {
      deadLetters.refused(pending, cause);
    } catch (TableWriteException fault) {
      parked.park(pending.table, fault, 0);
    }
  }

  private boolean landsWhole(List<PendingRecord> records) throws InterruptedException {
    try {
      return write(records) == null;
    } catch (TableWriteException fault) {
      parked.requireTolerable(fault);
      return false;
    }
  }

  private void landTable(List<PendingRecord> records, int mostOrphans) throws InterruptedException {
    String table = records.get(0).table;
    if (parked.holds(table)) {
      return;
    }
    long start = System.nanoTime();
    try {
      BatchRejectedException refusal = write(records);
      if (refusal != null) {
        orphansLeft = mostOrphans;
        sift(groups(pending(records), PendingRecord::subject), refusal);
      }
    } catch (TableWriteException fault) {
      parked.park(table, fault, System.nanoTime() - start);
    }
  }

  /** Takes groups that were refused together. */
  private void sift(List<List<PendingRecord>> groups, BatchRejectedException refusal)
      throws InterruptedException {
    if (orphansLeft <= 0 || groups.isEmpty()) {
      return;
    }
    if (groups.size() == 1) {
      siftInOrder(groups.get(0), refusal);
      return;
    }
    for (List<List<PendingRecord>> half : halves(groups)) {
      BatchRejectedException own = write(half.stream().flatMap(List::stream).toList());
      if (own != null) {
        sift(half, own);
      }
    }
  }

  /** Says whether all are done, or one is stuck and holds up the rest. */
  private boolean siftInOrder(List<PendingRecord> records, BatchRejectedException refusal)
      throws InterruptedException {
    if (records.size() == 1) {
      return blame(records.get(0), refusal);
    }
    for (List<PendingRecord> half : halves(records)) {
      BatchRejectedException own = write(half);
      if (own != null && !siftInOrder(half, own)) {
        return false;
      }
    }
    return true;
  }

  private boolean blame(PendingRecord pending, BatchRejectedException refusal) {
    String cause = String.valueOf(refusal.getMessage());
    if (refusal.mayPass) {
      orphansLeft--;
      pending.refusal = cause;
      pending.backoff().failed(0);
    } else if (!pending.done) {
      deadLetters.refused(pending, cause);
    }
    return pending.done;
  }

  private @Nullable BatchRejectedException write(List<PendingRecord> records)
      throws InterruptedException {
    for (PendingRecord pending : records) {
      if (pending.unreadable != null && !pending.done) {
        throw faultAt(pending, records, pending.unreadable);
      }
    }
    try {
      target.write(records);
      return null;
    } catch (BatchRejectedException refusal) {
      return refusal;
    } catch (PositionRestartException e) {
      // What came before belongs to the old epoch, and must not be read again under the new one.
      PendingRecord first =
          records.stream()
              .filter(pending -> pending.coordinates.equals(e.delivery()))
              .findFirst()
              .orElse(records.get(0));
      throw faultAt(first, records, e.getMessage());
    }
  }

  /** Lands what came before the record that nothing can get past. */
  private TableWriteException faultAt(
      PendingRecord culprit, List<PendingRecord> records, @Nullable String cause)
      throws InterruptedException {
    write(records.subList(0, records.indexOf(culprit)), Integer.MAX_VALUE);
    return new TableWriteException(cause);
  }

  private static <T> List<List<T>> halves(List<T> all) {
    return List.of(all.subList(0, all.size() / 2), all.subList(all.size() / 2, all.size()));
  }

  private static List<List<PendingRecord>> groups(
      List<PendingRecord> records, Function<PendingRecord, Object> by) {
    Map<Object, List<PendingRecord>> groups = new LinkedHashMap<>();
    records.forEach(p -> groups.computeIfAbsent(by.apply(p), key -> new ArrayList<>()).add(p));
    return List.copyOf(groups.values());
  }
}
