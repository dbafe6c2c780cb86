package io.afterimage.demo;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for something that another thread or process does. */
final class Wait {
  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private Wait() {}

  static void until(String what, BooleanSupplier happened) {
    long start = System.nanoTime();
    while (!happened.getAsBoolean()) {
      if (System.nanoTime() - start > TIMEOUT.toNanos()) {
        throw new IllegalStateException(
            "Gave up waiting for " + what + " after " + TIMEOUT.toMinutes() + " minutes.");
      }
      try {
        Thread.sleep(100);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting for " + what + ".", e);
      }
    }
  }
}
