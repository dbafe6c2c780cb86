package io.afterimage.connect.errors;

import static io.afterimage.connect.offsets.PendingRecord.pending;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.store.table.PositionRestartException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes as much of a rejected batch as the database will take. The batch is split by table, and
 * then halved until the records to blame stand alone. The records of one key stay together for as
 * long as possible, since only their final row need satisfy the constraints, and they never
 * overtake each other.
 */
public final class BatchBisector {
  /** The writer, as its error handling sees it. */
  public interface Committer {
    /** Writes records in one transaction, and marks them as done. */
    void commit(List<PendingRecord> records) throws BatchRejectedException, InterruptedException;

    /** Fails the task if even a commit with no records fails, since then no table is to blame. */
    void checkDatabase() throws InterruptedException;
  }

  private final Committer committer;
  private final DeadLetterQueue deadLetters;
  private final ParkedTables parked;
  private int orphansLeft;

  BatchBisector(Committer committer, DeadLetterQueue deadLetters, ParkedTables parked) {
    this.committer = committer;
    this.deadLetters = deadLetters;
    this.parked = parked;
  }

  /** Tries the records together, and {@linkplain #isolate isolates} the cause if that fails. */
  void write(List<PendingRecord> batch, int mostOrphans) throws InterruptedException {
    List<PendingRecord> records = pending(batch);
    if (records.isEmpty() || (isOneTable(records) && parked.holds(records.get(0).table))) {
      return;
    }
    long start = System.nanoTime();
    try {
      committer.commit(records);
    } catch (BatchRejectedException | TableWriteException | PositionRestartException failure) {
      isolate(records, failure, start, mostOrphans);
    }
  }

  /**
   * Writes what it can of records whose commit failed. What is not done afterwards breaks a unique
   * or foreign key, waits behind such a record, was not reached, or is of a table that is now
   * parked.
   *
   * @param mostOrphans the search in a table ends at that many records which break such a key
   */
  void isolate(List<PendingRecord> records, Exception failure, long startNanos, int mostOrphans)
      throws InterruptedException {
    if (isOneTable(records)) {
      try {
        BatchRejectedException rejection = rejection(records, failure);
        orphansLeft = mostOrphans;
        bisect(groups(pending(records), PendingRecord::orderingKey), rejection);
      } catch (TableWriteException fault) {
        parked.park(records.get(0).table, fault, System.nanoTime() - startNanos);
      }
      return;
    }
    try {
      rejection(records, failure);
    } catch (TableWriteException fault) {
      parked.requireTolerable(fault);
    }
    // The tables that are sound go first, since the others' rows may point to theirs.
    List<List<PendingRecord>> tables = groups(records, record -> record.table);
    for (List<PendingRecord> table : tables) {
      write(table, 0);
    }
    for (int i = 0; mostOrphans > 0 && i < tables.size(); i++) {
      write(tables.get(i), mostOrphans);
    }
  }

  /** Sends a record to the dead letter queue, or parks its table, or throws. */
  void reject(PendingRecord record, String cause) {
    try {
      deadLetters.rejected(record, cause);
    } catch (TableWriteException fault) {
      parked.park(record.table, fault, 0);
    }
  }

  /** Takes the records of several keys, which were rejected together. */
  private void bisect(List<List<PendingRecord>> keys, BatchRejectedException rejection)
      throws InterruptedException {
    if (orphansLeft <= 0 || keys.isEmpty()) {
      return;
    }
    if (keys.size() == 1) {
      bisectInOrder(keys.get(0), rejection);
      return;
    }
    for (List<List<PendingRecord>> half : halves(keys)) {
      BatchRejectedException own = attempt(half.stream().flatMap(List::stream).toList());
      if (own != null) {
        bisect(half, own);
      }
    }
  }

  /** Takes the records of one key. False if one of them is stuck, and holds up the rest. */
  private boolean bisectInOrder(List<PendingRecord> records, BatchRejectedException rejection)
      throws InterruptedException {
    if (records.size() == 1) {
      return blame(records.get(0), rejection);
    }
    for (List<PendingRecord> half : halves(records)) {
      BatchRejectedException own = attempt(half);
      if (own != null && !bisectInOrder(half, own)) {
        return false;
      }
    }
    return true;
  }

  private boolean blame(PendingRecord record, BatchRejectedException rejection) {
    String cause = String.valueOf(rejection.getMessage());
    if (rejection.mayPass) {
      orphansLeft--;
      record.violation = cause;
      record.backoff().failed(0);
    } else if (!record.done) {
      deadLetters.rejected(record, cause);
    }
    return record.done;
  }

  /** Null if the records were committed. */
  private @Nullable BatchRejectedException attempt(List<PendingRecord> records)
      throws InterruptedException {
    try {
      committer.commit(records);
      return null;
    } catch (BatchRejectedException | TableWriteException | PositionRestartException failure) {
      return rejection(records, failure);
    }
  }

  /**
   * The failure, if fewer records may avoid it.
   *
   * @throws TableWriteException if their table cannot go on
   */
  private BatchRejectedException rejection(List<PendingRecord> records, Exception failure)
      throws InterruptedException {
    for (PendingRecord record : records) {
      if (record.unreadable != null && !record.done) {
        throw stopAt(record, records, record.unreadable);
      }
    }
    if (failure instanceof PositionRestartException restart) {
      // What came before belongs to the old epoch, and must not be read again under the new one.
      PendingRecord first =
          records.stream()
              .filter(record -> record.coordinates.equals(restart.coordinates()))
              .findFirst()
              .orElse(records.get(0));
      throw stopAt(first, records, restart.getMessage());
    } else if (failure instanceof TableWriteException fault) {
      parked.requireTolerable(fault);
      committer.checkDatabase();
      throw fault;
    }
    return (BatchRejectedException) failure;
  }

  /** Writes what came before the record that nothing can get past. */
  private TableWriteException stopAt(
      PendingRecord culprit, List<PendingRecord> records, @Nullable String cause)
      throws InterruptedException {
    write(records.subList(0, records.indexOf(culprit)), Integer.MAX_VALUE);
    return new TableWriteException(cause, culprit.coordinates);
  }

  private static boolean isOneTable(List<PendingRecord> records) {
    return records.stream().allMatch(record -> record.table.equals(records.get(0).table));
  }

  private static <T> List<List<T>> halves(List<T> all) {
    return List.of(all.subList(0, all.size() / 2), all.subList(all.size() / 2, all.size()));
  }

  private static List<List<PendingRecord>> groups(
      List<PendingRecord> records, Function<PendingRecord, Object> by) {
    return List.copyOf(
        records.stream().collect(groupingBy(by, LinkedHashMap::new, toList())).values());
  }
}
