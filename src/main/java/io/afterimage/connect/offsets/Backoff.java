package io.afterimage.connect.offsets;

import java.time.Duration;

/** When to try again something that waits for others. The pause grows with the wait so far. */
public final class Backoff {
  private static final long SHORTEST = Duration.ofSeconds(1).toNanos();
  private static final long LONGEST = Duration.ofSeconds(15).toNanos();

  /** Trying holds up all else, so it gets at most a fifth of the time. */
  public static final int REST_PER_TRY = 4;

  private final long since = System.nanoTime();
  private long dueAt = since;

  public Duration waited() {
    return Duration.ofNanos(System.nanoTime() - since);
  }

  public boolean isDue() {
    return System.nanoTime() - dueAt >= 0;
  }

  /** Notes an attempt that took that long, and failed. */
  public void failed(long tookNanos) {
    long now = System.nanoTime();
    long pause = Math.min(Math.max(now - since, SHORTEST), LONGEST);
    dueAt = now + Math.max(pause, REST_PER_TRY * tookNanos);
  }
}
