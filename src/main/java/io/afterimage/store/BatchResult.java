package io.afterimage.store;

import io.afterimage.store.table.TableStats;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one write did, once it is committed.
 *
 * @param passedOver events that change no row
 * @param waiting null if the write did not look at staged transactions
 */
public record BatchResult(
    Map<String, TableStats> tables, long passedOver, @Nullable Waiting waiting) {

  /**
   * The transactions that are still staged.
   *
   * @param reasons what the first few wait for, in commit order
   * @param byTable how many hold changes of each table, among the first few thousand
   */
  public record Waiting(long count, List<String> reasons, Map<String, Long> byTable) {}
}
