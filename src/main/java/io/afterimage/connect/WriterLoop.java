package io.afterimage.connect;

import static io.afterimage.connect.offsets.PendingRecord.pending;
import io.afterimage.change.Event;
import io.afterimage.config.Settings;
import io.afterimage.connect.errors.BatchBisector;
import io.afterimage.connect.errors.BatchRejectedException;
import io.afterimage.connect.errors.DeadLetterQueue;
import io.afterimage.connect.errors.OrphanRecords;
import io.afterimage.connect.errors.OrphanRecords.Supply;
import io.afterimage.connect.errors.ParkedTables;
import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.connect.TaskMonitor;
import io.afterimage.connect.offsets.AssignedPartition;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.error.OperatorException;
import io.afterimage.store.task.Checkpoint;
import io.afterimage.store.task.Checkpoints.Move;
import io.afterimage.store.task.LostCommitsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/** The thread that writes, so that Connect's can decode the next batch and keep polling. */
final class WriterLoop implements Runnable {
  private static final Duration IDLE_TICK = Duration.ofSeconds(1);

  /** Longer than it takes to fetch and decode the largest poll. */
  private static final Duration LULL = Duration.ofSeconds(3);

  /** How often the database is asked whether it still holds what idle partitions wrote. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

  private final boolean atomic;
  private final RecordBuffer buffer;
  private final OffsetTracker partitions;
  private final RetryingWriter destination;
  private final DeadLetterQueue deadLetters;
  private final TaskMonitor monitor;
  private final ParkedTables parked;
  private final BatchBisector bisector;
  private final OrphanRecords orphans;
  private final RetentionScheduler retention;
  private final TaskStateReporter lastWord;
  private long lastRecordAt = System.nanoTime();
  private long checkAt = lastRecordAt;

  WriterLoop(
      Settings settings,
      RecordBuffer buffer,
      OffsetTracker partitions,
      RetryingWriter destination,
      DeadLetterQueue deadLetters,
      TaskMonitor monitor) {
    atomic = settings.writeOptions().atomic();
    this.buffer = buffer;
    this.partitions = partitions;
    this.destination = destination;
    this.deadLetters = deadLetters;
    this.monitor = monitor;
    parked = new ParkedTables(settings, partitions, monitor);
    bisector = new BatchBisector(this::writeOrFail, deadLetters, parked);
    orphans = new OrphanRecords(settings, bisector, parked, partitions);
    retention = new RetentionScheduler(settings, destination, parked);
    lastWord = new TaskStateReporter(settings, destination);
  }

  @Override
  public void run() {
    try (destination) {
      try {
        start();
        while (!Thread.interrupted()) {
          boolean holding = !parked.isEmpty() || (!orphans.isEmpty() && !partitions.isRewinding());
          round(buffer.take(holding, IDLE_TICK));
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
      lastWord.ended(buffer.wasStopped() ? null : buffer.failure());
    } finally {
      buffer.stop();
    }
  }

  private void start() throws BatchRejectedException, InterruptedException {
    while (!writeNothing()) {
      Thread.sleep(IDLE_TICK.toMillis());
    }
  }

  private void round(List<PendingRecord> batch)
      throws BatchRejectedException, InterruptedException {
    buffer.throwIfFailed();
    for (List<PendingRecord> ofOneTable : parked.release()) {
      land(ofOneTable);
    }
    land(batch);
    boolean atEnd = batch.isEmpty() && buffer.isAtEnd();
    orphans.retry(supply(batch, atEnd));
    parked.publish();
    deadLetters.awaitSent();
    if (batch.isEmpty()) {
      idle();
    }
    if (atEnd) {
      parked.throwIfAnyFailed();
    }
    lastWord.running(partitions.tables(), parked.list());
    retention.after(batch);
    lastRecordAt = batch.isEmpty() ? lastRecordAt : System.nanoTime();
  }

  private void land(List<PendingRecord> records) throws InterruptedException {
    List<PendingRecord> free = orphans.keepFollowers(parked.keep(records));
    bisector.write(free, OrphanRecords.AT_A_TIME);
    List<PendingRecord> left = pending(free);
    if (!left.isEmpty()) {
      orphans.tidy();
      pending(parked.keep(left)).forEach(orphans::keep);
    }
  }

  private Supply supply(List<PendingRecord> batch, boolean atEnd) {
    if (!batch.isEmpty() || partitions.isRewinding()) {
      return Supply.FLOWING;
    } else if (atEnd) {
      return Supply.ENDED;
    }
    return System.nanoTime() - lastRecordAt < LULL.toNanos() ? Supply.FLOWING : Supply.CAUGHT_UP;
  }

  /** With nothing to write, an outage is no reason to fail. */
  private void idle() throws BatchRejectedException, InterruptedException {
    if (atomic) {
      // An operator may have released a staged transaction.
      writeNothing();
    } else {
      destination.ifReachable(() -> write(List.of()));
    }
  }

  /** Stores and checks how far the partitions have come. False if a lock is in the way. */
  private boolean writeNothing() throws BatchRejectedException, InterruptedException {
    try {
      write(List.of());
      return true;
    } catch (TableWriteException fault) {
      if (!fault.blocked) {
        throw fault;
      }
      monitor.blocked(String.valueOf(fault.getMessage()));
      return false;
    }
  }

  /** A fault is no table's if a write with no record meets it too. */
  private void writeOrFail(List<PendingRecord> records)
      throws BatchRejectedException, InterruptedException {
    try {
      write(records);
    } catch (TableWriteException fault) {
      parked.requireTolerable(fault);
      checkAt = System.nanoTime();
      try {
        writeNothing();
      } catch (TableWriteException | BatchRejectedException general) {
        throw new ConnectException(general.getMessage());
      }
      throw fault;
    }
  }

  private void write(List<PendingRecord> wanted)
      throws BatchRejectedException, InterruptedException {
    while (true) {
      List<PendingRecord> records = pending(wanted);
      if (records.isEmpty() && !wanted.isEmpty()) {
        return;
      }
      List<Event> events = new ArrayList<>(records.size());
      records.forEach(pending -> events.addAll(pending.events));
      long now = System.nanoTime();
      boolean checksAll = now - checkAt >= 0;
      Map<AssignedPartition, Move> moves = partitions.moves(records, checksAll);
      try {
        partitions.written(records, moves, destination.write(events, List.copyOf(moves.values())));
        checkAt = checksAll ? now + CHECK_INTERVAL.toNanos() : checkAt;
        return;
      } catch (LostCommitsException e) {
        for (Checkpoint left : destination.fallBack(partitions.checkpoints())) {
          monitor.fellBack(left);
          partitions.fallBackTo(left);
        }
      }
    }
  }
}
