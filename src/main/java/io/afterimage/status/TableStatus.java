package io.afterimage.status;

import io.afterimage.metrics.Activity;
import io.afterimage.metrics.Lag;
import io.afterimage.store.bookkeeping.TableProgress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How large and how fresh one table is.
 *
 * @param rows null if the state table has been dropped
 * @param changelogRows null where no history is kept
 * @param changes null for a changelog too large to read through
 * @param progress null until a change is written
 */
public record TableStatus(
    String table,
    @Nullable RowCount rows,
    @Nullable RowCount changelogRows,
    @Nullable ChangeCounts changes,
    @Nullable TableProgress progress,
    Activity activity,
    long waitingTransactions,
    List<SuspectReport> suspects) {

  /** What the changelog holds. */
  public record ChangeCounts(Map<String, Long> byOp, long restoredBefores, long unknownBefores) {}

  /** Whether nothing says that it is wrong or cut off from its source. */
  public boolean isHealthy() {
    return suspects.isEmpty() && activity != Activity.STALLED;
  }

  /** The lag of the change that was captured last. */
  public Lag lag() {
    return progress == null ? Lag.UNKNOWN : Lag.of(progress.latest(), progress.writtenTsMs());
  }
}
