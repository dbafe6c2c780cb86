package io.afterimage.change;

import org.jspecify.annotations.Nullable;

/**
 * What the source says about a change, kept in the changelog. It orders nothing that a position
 * can.
 *
 * @param lsn the source's own number, where it has one
 * @param tsMs when the source committed; for rows that do not say, the Kafka record's time
 * @param capturedTsMs when the source connector saw the change
 * @param txid the source's transaction: PostgreSQL's xid, a GTID, or the like
 */
public record SourceMetadata(
    @Nullable Long lsn, @Nullable Long tsMs, @Nullable Long capturedTsMs, @Nullable String txid) {
  public static final SourceMetadata NONE = new SourceMetadata(null, null, null, null);

  /** The time that history shows: the commit's, else the capture's, else the start of 1970. */
  public long millis() {
    return tsMs != null ? tsMs : capturedTsMs != null ? capturedTsMs : 0;
  }

  public boolean sameCommitTime(SourceMetadata other) {
    return tsMs != null && tsMs.equals(other.tsMs);
  }

  public boolean sameTransaction(SourceMetadata other) {
    return txid != null && txid.equals(other.txid);
  }

  public boolean isLaterThan(SourceMetadata other) {
    return tsMs != null && other.tsMs != null && tsMs > other.tsMs;
  }

  public boolean wasCapturedAfter(SourceMetadata other) {
    return capturedTsMs != null && other.capturedTsMs != null && capturedTsMs > other.capturedTsMs;
  }
}
