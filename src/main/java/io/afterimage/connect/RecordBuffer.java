package io.afterimage.connect;

import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.text.Printable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The records between Connect's thread and the writer's. The writer takes all that has gathered
 * while it wrote, so batches are small and prompt at low rates and large under load.
 */
final class RecordBuffer {
  private final int maxRecords;
  private final long maxBytes;
  private final Deque<PendingRecord> queued = new ArrayDeque<>();
  private long queuedBytes;

  /** Until the writer first asks for records, it is still opening the database. */
  private boolean writing = true;

  /** Whether the writer holds records back that it will try again. */
  private boolean holding;

  /** Whether somebody waits for a round with no records, which stores how far the task has come. */
  private boolean asked;

  private boolean flushing;
  private boolean stopped;
  private @Nullable ConnectException failure;

  RecordBuffer(int maxRecords, long maxBytes) {
    this.maxRecords = maxRecords;
    this.maxBytes = maxBytes;
  }

  synchronized void add(List<PendingRecord> records) {
    for (PendingRecord pending : records) {
      queued.add(pending);
      queuedBytes += pending.bytes;
    }
    notifyAll();
  }

  /** Ends the writer's round, and gives it what has gathered. Waits a while for a first record. */
  synchronized List<PendingRecord> take(boolean holdsSome, Duration patience)
      throws InterruptedException {
    writing = false;
    holding = holdsSome;
    notifyAll();
    await(() -> !queued.isEmpty() || asked, patience);
    writing = true;
    List<PendingRecord> batch = new ArrayList<>();
    long bytes = 0;
    while (batch.size() < maxRecords && bytes < maxBytes && !queued.isEmpty()) {
      PendingRecord pending = queued.remove();
      batch.add(pending);
      bytes += pending.bytes;
    }
    queuedBytes -= bytes;
    asked &= !batch.isEmpty();
    notifyAll();
    return batch;
  }

  synchronized boolean hasRoom() {
    return queued.size() < maxRecords && queuedBytes < maxBytes;
  }

  /** Asks for a round with no records, once those that are queued have had theirs. */
  synchronized void ask() {
    asked = true;
    notifyAll();
  }

  /** Whether the writer has done what it can for now. */
  synchronized boolean isSettled() {
    return !writing && !asked && queued.isEmpty();
  }

  synchronized boolean isEmpty() {
    return isSettled() && !holding;
  }

  /** While the task is flushing, no more records come. */
  synchronized void flushing(boolean now) {
    flushing = now;
  }

  /** Whether somebody waits for the end, and the writer has been given all that there is. */
  synchronized boolean isAtEnd() {
    return flushing && queued.isEmpty();
  }

  /** The first failure counts. The worker will log its message. */
  synchronized void fail(ConnectException cause) {
    if (failure == null) {
      failure = printable(cause);
    }
    notifyAll();
  }

  private static ConnectException printable(ConnectException cause) {
    String message = Printable.message(cause.getMessage());
    if (message.equals(cause.getMessage())) {
      return cause;
    }
    return cause instanceof TableWriteException write
        ? new TableWriteException(message, write.culprit)
        : new ConnectException(message, cause.getCause());
  }

  /** Whatever goes wrong from here on is no failure of the task. */
  synchronized void stop() {
    stopped |= failure == null;
    fail(new ConnectException("The task has stopped."));
  }

  synchronized boolean wasStopped() {
    return stopped;
  }

  synchronized @Nullable ConnectException failure() {
    return failure;
  }

  synchronized void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Waits for a state of this buffer, and says whether it came. A failure ends the wait. */
  synchronized boolean await(BooleanSupplier condition, Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!condition.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (left <= 0 || failure != null) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
