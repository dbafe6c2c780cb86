package io.afterimage.metrics;

import io.afterimage.change.SourceMetadata;
import org.jspecify.annotations.Nullable;

/**
 * How long a change took from the source's commit. Three machines read the times, so a lag can be
 * negative. It keeps its sign, since zero would pass a wrong clock off as perfect freshness.
 *
 * @param captureMs until the source connector saw it
 * @param endToEndMs until it was written here
 * @param deliveryMs from the one to the other
 */
public record Lag(@Nullable Long captureMs, @Nullable Long endToEndMs, @Nullable Long deliveryMs) {
  public static final Lag UNKNOWN = new Lag(null, null, null);

  public static Lag of(SourceMetadata source, long writtenTsMs) {
    return new Lag(
        between(source.tsMs(), source.capturedTsMs()),
        between(source.tsMs(), writtenTsMs),
        between(source.capturedTsMs(), writtenTsMs));
  }

  /** How far, at the least, a clock is behind one that the change passed earlier; else zero. */
  public long clockBehindMs() {
    return Math.max(behind(captureMs), Math.max(behind(endToEndMs), behind(deliveryMs)));
  }

  /** Which two clocks {@link #clockBehindMs} is about, or null where none is behind. */
  public @Nullable String clockBehind() {
    long most = clockBehindMs();
    if (most == 0) {
      return null;
    }
    if (most == behind(captureMs)) {
      return "the source connector's clock is behind the source database's";
    }
    return most == behind(deliveryMs)
        ? "the sink worker's clock is behind the source connector's"
        : "the sink worker's clock is behind the source database's";
  }

  private static long behind(@Nullable Long lag) {
    return lag == null ? 0 : Math.max(0, -lag);
  }

  private static @Nullable Long between(@Nullable Long from, @Nullable Long to) {
    return from == null || to == null ? null : to - from;
  }
}
