package io.afterimage.connect;

import io.afterimage.change.Event;
import io.afterimage.config.Settings;
import io.afterimage.connect.RetryingConnection.OpenConnection;
import io.afterimage.connect.RetryingConnection.Retry;
import io.afterimage.connect.errors.BatchBisector;
import io.afterimage.connect.errors.BatchRejectedException;
import io.afterimage.connect.errors.DeadLetterQueue;
import io.afterimage.connect.errors.ErrorHandler;
import io.afterimage.connect.errors.OrphanRecords.Supply;
import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.connect.offsets.AssignedPartition;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.error.OperatorException;
import io.afterimage.store.BatchResult;
import io.afterimage.store.Store;
import io.afterimage.store.table.PositionRestartException;
import io.afterimage.store.table.SuspectSummary;
import io.afterimage.store.task.Checkpoint;
import io.afterimage.store.task.Checkpoints.OffsetAdvance;
import io.afterimage.store.task.Checkpoints.OffsetMove;
import io.afterimage.store.task.LostCommitsException;
import io.afterimage.store.task.TaskState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * The thread that writes, so that Connect's can decode the next batch and keep polling. It takes
 * batches from the buffer and commits each to the {@link Store}, along with its offsets.
 */
final class WriterLoop implements Runnable, BatchBisector.Committer {
  private static final Duration IDLE_TICK = Duration.ofSeconds(1);

  /** With no record for this long, the task has caught up. No poll takes as long to decode. */
  private static final Duration CAUGHT_UP_AFTER = Duration.ofSeconds(3);

  /** How often the database is asked whether it still holds what idle partitions wrote. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

  /** A batch of more records is halved sooner than keep the other tasks from a table. */
  private static final int MOST_FOR_SOLE_WRITER = 500;

  private final boolean atomic;
  private final RecordBuffer buffer;
  private final OffsetTracker offsets;
  private final RetryingConnection database;
  private final DeadLetterQueue deadLetters;
  private final TaskMonitor monitor;
  private final ErrorHandler errors;
  private final RetentionScheduler retention;
  private final HealingScheduler healing;
  private final TaskStateReporter reporter;
  private long lastRecordAt = System.nanoTime();
  private long checkAt = lastRecordAt;

  WriterLoop(
      Settings settings,
      RecordBuffer buffer,
      OffsetTracker offsets,
      RetryingConnection database,
      DeadLetterQueue deadLetters,
      TaskMonitor monitor) {
    atomic = settings.writeOptions().atomic();
    this.buffer = buffer;
    this.offsets = offsets;
    this.database = database;
    this.deadLetters = deadLetters;
    this.monitor = monitor;
    errors = new ErrorHandler(settings, offsets, deadLetters, this);
    retention = new RetentionScheduler(settings, database, errors.parked());
    healing = new HealingScheduler(settings, database, offsets, monitor);
    reporter = new TaskStateReporter(settings, database);
  }

  @Override
  public void run() {
    try (database;
        healing) {
      try {
        while (!commitOffsetsUnlessLocked()) {
          Thread.sleep(IDLE_TICK.toMillis());
        }
        while (!Thread.interrupted()) {
          round(buffer.take(errors.holdsRecords(), IDLE_TICK));
        }
      } catch (InterruptedException e) {
        // The task is stopping, and Kafka keeps what was not written.
      } catch (ConnectException e) {
        buffer.fail(e);
      } catch (OperatorException | BatchRejectedException e) {
        buffer.fail(new ConnectException(e.getMessage()));
      } catch (RuntimeException | Error e) {
        buffer.fail(new ConnectException("The writer failed unexpectedly: " + e, e));
      }
      reporter.ended(buffer.wasStopped() ? null : buffer.failure());
    } finally {
      buffer.stop();
    }
  }

  /** Writes one batch, which is empty while the task is idle, and then does the upkeep. */
  private void round(List<PendingRecord> batch)
      throws BatchRejectedException, InterruptedException {
    buffer.throwIfFailed();
    retryParkedTables();
    write(batch);

    boolean atEnd = batch.isEmpty() && buffer.isAtEnd();
    List<TaskState.Parked> parked = errors.endRound(supply(batch, atEnd));
    monitor.parked(parked);
    deadLetters.awaitSent();
    if (batch.isEmpty()) {
      idle();
    }
    if (atEnd) {
      errors.parked().throwIfAnyFailed();
    }
    reporter.running(offsets.tables(), parked);
    retention.after(batch);
    healing.after(batch, parked);
    lastRecordAt = batch.isEmpty() ? lastRecordAt : System.nanoTime();
  }

  private void retryParkedTables() throws InterruptedException {
    for (List<PendingRecord> ofOneTable : errors.parked().release()) {
      write(ofOneTable);
    }
  }

  private void write(List<PendingRecord> batch) throws InterruptedException {
    List<PendingRecord> records = errors.admit(batch);
    long start = System.nanoTime();
    try {
      commit(records);
    } catch (BatchRejectedException | TableWriteException | PositionRestartException failure) {
      errors.recover(records, failure, start);
    }
  }

  @Override
  public void commit(List<PendingRecord> records)
      throws BatchRejectedException, InterruptedException {
    List<PendingRecord> left = PendingRecord.pending(records);
    while (!left.isEmpty()) {
      if (tryCommit(left, Retry.WITH_BACKOFF) == CommitOutcome.TOO_LARGE) {
        commit(left.subList(0, left.size() / 2));
      }
      // Falling back after lost commits cancels some records, which Kafka then sends again.
      left = PendingRecord.pending(left);
    }
  }

  private enum CommitOutcome {
    COMMITTED,
    /** The records need a table's sole writer, and are too many for that. */
    TOO_LARGE,
    /** The database turned out to have lost commits. */
    FELL_BACK
  }

  /** Commits records with their offsets. */
  private CommitOutcome tryCommit(List<PendingRecord> records, Retry retry)
      throws BatchRejectedException, InterruptedException {
    List<Event> events = eventsOf(records);
    long now = System.nanoTime();
    boolean checksAll = now - checkAt >= 0;
    Map<AssignedPartition, OffsetMove> moves = offsets.moves(records, checksAll);
    monitor.writing(events);
    try {
      boolean large = records.size() > MOST_FOR_SOLE_WRITER;
      OffsetAdvance advance =
          database
              .call(
                  retry,
                  connection -> store(connection, events, List.copyOf(moves.values()), large))
              .orElse(null);
      if (advance == null) {
        return CommitOutcome.TOO_LARGE;
      }
      monitor.marked(advance.marked());
      countSuspects();
      offsets.written(records, moves, advance.reached());
      checkAt = checksAll ? now + CHECK_INTERVAL.toNanos() : checkAt;
      return CommitOutcome.COMMITTED;
    } catch (LostCommitsException e) {
      for (Checkpoint left : database.fallBack(retry, offsets.checkpoints())) {
        monitor.fellBack(left);
        offsets.fallBackTo(left);
      }
      return CommitOutcome.FELL_BACK;
    }
  }

  private Optional<OffsetAdvance> store(
      OpenConnection connection, List<Event> events, List<OffsetMove> moves, boolean large)
      throws SQLException {
    // First, since a failure after the store's commit would have its changes counted twice.
    monitor.heard(connection.heartbeats().record(events));
    long start = System.nanoTime();
    Store store = connection.store();
    Optional<BatchResult> result =
        large ? store.writeBesideOthers(events, moves) : Optional.of(store.write(events, moves));
    result.ifPresent(each -> monitor.committed(each, Duration.ofNanos(System.nanoTime() - start)));
    return result.map(BatchResult::offsets);
  }

  private static List<Event> eventsOf(List<PendingRecord> records) throws BatchRejectedException {
    List<Event> events = new ArrayList<>(records.size());
    for (PendingRecord record : records) {
      if (record.unreadable != null) {
        throw new BatchRejectedException(record.unreadable, false);
      }
      events.addAll(record.events);
    }
    return events;
  }

  private void countSuspects() throws InterruptedException {
    if (monitor.wantsSuspects()) {
      database.tryOnce(
          session -> monitor.suspected(session.inSnapshot(() -> SuspectSummary.read(session))));
    }
  }

  private Supply supply(List<PendingRecord> batch, boolean atEnd) {
    if (!batch.isEmpty() || offsets.isRewinding()) {
      return Supply.FLOWING;
    } else if (atEnd) {
      return Supply.ENDED;
    }
    return System.nanoTime() - lastRecordAt < CAUGHT_UP_AFTER.toNanos()
        ? Supply.FLOWING
        : Supply.CAUGHT_UP;
  }

  private void idle() throws BatchRejectedException, InterruptedException {
    if (atomic) {
      // An operator may have released a staged transaction.
      commitOffsetsUnlessLocked();
      return;
    }
    try {
      commitOffsets(Retry.NEVER);
    } catch (ConnectException | BatchRejectedException e) {
      // With nothing to write, an outage is no reason to fail.
      monitor.blocked(e);
    }
  }

  @Override
  public void checkDatabase() throws InterruptedException {
    checkAt = System.nanoTime();
    try {
      commitOffsetsUnlessLocked();
    } catch (TableWriteException | BatchRejectedException general) {
      throw new ConnectException(general.getMessage());
    }
  }

  /** False if another session's lock is in the way. */
  private boolean commitOffsetsUnlessLocked() throws BatchRejectedException, InterruptedException {
    try {
      commitOffsets(Retry.WITH_BACKOFF);
      return true;
    } catch (TableWriteException fault) {
      if (!fault.blocked) {
        throw fault;
      }
      monitor.blocked(fault);
      return false;
    }
  }

  /** Stores and checks how far the partitions have come. */
  private void commitOffsets(Retry retry) throws BatchRejectedException, InterruptedException {
    CommitOutcome outcome;
    do {
      outcome = tryCommit(List.of(), retry);
    } while (outcome != CommitOutcome.COMMITTED);
  }
}
