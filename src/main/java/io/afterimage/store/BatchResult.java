package io.afterimage.store;

import io.afterimage.store.staging.StagedBacklog;
import io.afterimage.store.table.TableStats;
import io.afterimage.store.task.Checkpoints;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one write did, once it is committed.
 *
 * @param passedOver how many events changed no row
 * @param waiting null if the write did not look at staged transactions
 */
public record BatchResult(
    Map<String, TableStats> tables,
    long passedOver,
    @Nullable StagedBacklog waiting,
    Checkpoints.OffsetAdvance offsets) {
  BatchResult waitingFor(StagedBacklog backlog) {
    return new BatchResult(tables, passedOver, backlog, offsets);
  }
}
