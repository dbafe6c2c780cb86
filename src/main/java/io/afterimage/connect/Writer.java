package io.afterimage.connect;

import static io.afterimage.connect.Parcel.pending;

import io.afterimage.change.Event;
import io.afterimage.change.OperatorException;
import io.afterimage.config.Settings;
import io.afterimage.connect.Orphans.Supply;
import io.afterimage.store.Checkpoint;
import io.afterimage.store.Checkpoints.Move;
import io.afterimage.store.LostCommitsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/** The thread that writes, so that Connect's can decode the next batch and keep polling. */
final class Writer implements Runnable {
  private static final Duration IDLE_TICK = Duration.ofSeconds(1);

  /** Longer than it takes to fetch and decode the largest poll. */
  private static final Duration LULL = Duration.ofSeconds(3);

  /** How often the database is asked whether it still holds what idle partitions wrote. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

  private final boolean atomic;
  private final Backlog backlog;
  private final Partitions partitions;
  private final Destination destination;
  private final DeadLetters deadLetters;
  private final Monitor monitor;
  private final ParkedTables parked;
  private final Sieve sieve;
  private final Orphans orphans;
  private final Retention retention;
  private final LastWord lastWord;
  private long lastRecordAt = System.nanoTime();
  private long checkAt = lastRecordAt;

  Writer(
      Settings settings,
      Backlog backlog,
      Partitions partitions,
      Destination destination,
      DeadLetters deadLetters,
      Monitor monitor) {
    atomic = settings.writeOptions().atomic();
    this.backlog = backlog;
    this.partitions = partitions;
    this.destination = destination;
    this.deadLetters = deadLetters;
    this.monitor = monitor;
    parked = new ParkedTables(settings, partitions, monitor);
    sieve = new Sieve(this::writeOrFail, deadLetters, parked);
    orphans = new Orphans(settings, sieve, parked, partitions);
    retention = new Retention(settings, destination, parked);
    lastWord = new LastWord(settings, destination);
  }

  @Override
  public void run() {
    try (destination) {
      try {
        start();
        while (!Thread.interrupted()) {
          boolean holding = !parked.isEmpty() || (!orphans.isEmpty() && !partitions.isRewinding());
          round(backlog.take(holding, IDLE_TICK));
        }
      } catch (InterruptedException e) {
        // The task is stopping, and Kafka keeps what was not written.
      } catch (ConnectException e) {
        backlog.fail(e);
      } catch (OperatorException | Refusal e) {
        backlog.fail(new ConnectException(e.getMessage()));
      } catch (RuntimeException | Error e) {
        backlog.fail(new ConnectException("The writer failed unexpectedly: " + e, e));
      }
      lastWord.ended(backlog.wasStopped() ? null : backlog.failure());
    } finally {
      backlog.stop();
    }
  }

  private void start() throws Refusal, InterruptedException {
    while (!writeNothing()) {
      Thread.sleep(IDLE_TICK.toMillis());
    }
  }

  private void round(List<Parcel> batch) throws Refusal, InterruptedException {
    backlog.throwIfFailed();
    for (List<Parcel> ofOneTable : parked.release()) {
      land(ofOneTable);
    }
    land(batch);
    boolean atEnd = batch.isEmpty() && backlog.isAtEnd();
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

  private void land(List<Parcel> parcels) throws InterruptedException {
    List<Parcel> free = orphans.keepFollowers(parked.keep(parcels));
    sieve.land(free, Orphans.AT_A_TIME);
    List<Parcel> left = pending(free);
    if (!left.isEmpty()) {
      orphans.tidy();
      pending(parked.keep(left)).forEach(orphans::keep);
    }
  }

  private Supply supply(List<Parcel> batch, boolean atEnd) {
    if (!batch.isEmpty() || partitions.isRewinding()) {
      return Supply.FLOWING;
    } else if (atEnd) {
      return Supply.ENDED;
    }
    return System.nanoTime() - lastRecordAt < LULL.toNanos() ? Supply.FLOWING : Supply.CAUGHT_UP;
  }

  /** With nothing to write, an outage is no reason to fail. */
  private void idle() throws Refusal, InterruptedException {
    if (atomic) {
      // An operator may have released a staged transaction.
      writeNothing();
    } else {
      destination.ifReachable(() -> write(List.of()));
    }
  }

  /** Stores and checks how far the partitions have come. False if a lock is in the way. */
  private boolean writeNothing() throws Refusal, InterruptedException {
    try {
      write(List.of());
      return true;
    } catch (TableFault fault) {
      if (!fault.blocked) {
        throw fault;
      }
      monitor.blocked(String.valueOf(fault.getMessage()));
      return false;
    }
  }

  /** A fault is no table's if a write with no record meets it too. */
  private void writeOrFail(List<Parcel> parcels) throws Refusal, InterruptedException {
    try {
      write(parcels);
    } catch (TableFault fault) {
      parked.requireTolerable(fault);
      checkAt = System.nanoTime();
      try {
        writeNothing();
      } catch (TableFault | Refusal general) {
        throw new ConnectException(general.getMessage());
      }
      throw fault;
    }
  }

  private void write(List<Parcel> wanted) throws Refusal, InterruptedException {
    while (true) {
      List<Parcel> parcels = pending(wanted);
      if (parcels.isEmpty() && !wanted.isEmpty()) {
        return;
      }
      List<Event> events = new ArrayList<>(parcels.size());
      parcels.forEach(parcel -> events.addAll(parcel.events));
      long now = System.nanoTime();
      boolean checksAll = now - checkAt >= 0;
      Map<OwnedPartition, Move> moves = partitions.moves(parcels, checksAll);
      try {
        partitions.written(parcels, moves, destination.write(events, List.copyOf(moves.values())));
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
