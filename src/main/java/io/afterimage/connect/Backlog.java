package io.afterimage.connect;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The records between Connect's thread and the writer's. The writer takes all that has gathered
 * while it wrote, so batches are small and prompt at low rates and large under load.
 */
final class Backlog {
  private final int maxRecords;
  private final long maxBytes;
  private final Deque<Parcel> queued = new ArrayDeque<>();
  private long queuedBytes;

  /** What the writer has in hand. Some of it may be done. */
  private List<Parcel> taken = List.of();

  /** Until the writer first asks for records, it is still opening the database. */
  private boolean opened;

  private boolean flushing;
  private @Nullable ConnectException failure;

  Backlog(int maxRecords, long maxBytes) {
    this.maxRecords = maxRecords;
    this.maxBytes = maxBytes;
  }

  synchronized void add(List<Parcel> parcels) {
    for (Parcel parcel : parcels) {
      queued.add(parcel);
      queuedBytes += parcel.delivery.bytes();
    }
    notifyAll();
  }

  /**
   * The next batch: those held over from the last, and then what has gathered. Waits a while for a
   * first record.
   */
  synchronized List<Parcel> take(List<Parcel> heldOver, Duration patience)
      throws InterruptedException {
    taken = heldOver;
    opened = true;
    notifyAll();
    await(() -> !queued.isEmpty() || (flushing && !heldOver.isEmpty()), patience);
    List<Parcel> batch = new ArrayList<>(heldOver);
    long bytes = 0;
    for (int count = 0; count < maxRecords && bytes < maxBytes && !queued.isEmpty(); count++) {
      Parcel parcel = queued.remove();
      batch.add(parcel);
      bytes += parcel.delivery.bytes();
    }
    queuedBytes -= bytes;
    taken = batch;
    notifyAll();
    return batch;
  }

  /** Whether these are as many as a batch may hold. */
  boolean fillsBatch(List<Parcel> parcels) {
    return parcels.size() >= Math.max(maxRecords, 10_000)
        || parcels.stream().mapToLong(parcel -> parcel.delivery.bytes()).sum() >= maxBytes;
  }

  synchronized boolean awaitRoom(Duration patience) throws InterruptedException {
    return await(() -> queued.size() < maxRecords && queuedBytes < maxBytes, patience);
  }

  synchronized boolean awaitEmpty(Duration patience) throws InterruptedException {
    return await(this::isEmpty, patience);
  }

  /** Says that no more records are coming for now, and waits until all are done. */
  synchronized void flush() throws InterruptedException {
    flushing = true;
    notifyAll();
    while (failure == null && !isEmpty()) {
      wait();
    }
    flushing = false;
  }

  /** Whether somebody waits for the end, and the writer has been given all that there is. */
  synchronized boolean isAtEnd() {
    return flushing && queued.isEmpty();
  }

  synchronized boolean isEmpty() {
    return opened && queued.isEmpty() && taken.isEmpty();
  }

  /** For each partition with records that are not done, the lowest of their offsets. */
  synchronized Map<TopicPartition, Long> firstPending() {
    Map<TopicPartition, Long> first = new HashMap<>();
    Stream.concat(taken.stream(), queued.stream())
        .filter(parcel -> !parcel.done)
        .map(parcel -> parcel.delivery)
        .forEach(
            at ->
                first.merge(
                    new TopicPartition(at.topic(), at.partition()), at.offset(), Math::min));
    return first;
  }

  synchronized void fail(ConnectException cause) {
    failure = failure == null ? cause : failure;
    notifyAll();
  }

  synchronized void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private boolean await(BooleanSupplier condition, Duration patience) throws InterruptedException {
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
