package io.afterimage.metrics;

import io.afterimage.change.SourceMetadata;
import org.jspecify.annotations.Nullable;

/**
 * How long a change took from its commit at the source. The times come from three machines' clocks,
 * so a lag can be negative. It keeps its sign, since zero would make a wrong clock look like
 * perfect freshness.
 *
 * @param captureMs from the commit until the source connector read it
 * @param endToEndMs from the commit until it was written here
 * @param deliveryMs from the source connector until it was written here
 */
public record Lag(@Nullable Long captureMs, @Nullable Long endToEndMs, @Nullable Long deliveryMs) {
  public static final Lag UNKNOWN = new Lag(null, null, null);

  public static Lag of(SourceMetadata source, long writtenTsMs) {
    return new Lag(
        between(source.tsMs(), source.capturedTsMs()),
        between(source.tsMs(), writtenTsMs),
        between(source.capturedTsMs(), writtenTsMs));
  }

  /**
   * The least by which a clock must be behind one that the change passed earlier, or zero. A
   * capture lag of -300 ms means that the source connector's clock is at least 300 ms behind the
   * source database's.
   */
  public long clockBehindMs() {
    return Math.max(behind(captureMs), Math.max(behind(endToEndMs), behind(deliveryMs)));
  }

  /** Says which clock is behind which, or null where none is. */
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
