package io.afterimage.metrics;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The figures that a task has as a whole and again for each of its tables. */
final class Writes {
  final AtomicLong retries;
  final AtomicLong deadLetters;
  final AtomicLong waitingTransactions;

  private final AtomicLong flushes;
  private final AtomicLong lastFlushMs;
  private final AtomicLong flushNanos = new AtomicLong();

  Writes(Bean bean) {
    retries = bean.number("retries_total", "Writes tried again after a passing fault.");
    deadLetters = bean.number("dead_letters_total", "Records set aside as bad.");
    waitingTransactions = bean.number("waiting_transactions", "Source transactions now staged.");
    flushes = bean.number("flushes_total", "Batches committed.");
    lastFlushMs = bean.number("last_flush_ms", "How long the last batch took.");
    bean.gauge(
        "flush_ms_total",
        "How long all batches took.",
        () -> TimeUnit.NANOSECONDS.toMillis(flushNanos.get()));
  }

  void flushed(Duration took) {
    flushes.incrementAndGet();
    flushNanos.addAndGet(took.toNanos());
    lastFlushMs.set(took.toMillis());
  }
}
