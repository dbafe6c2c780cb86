package io.afterimage.store.staging;

import java.util.List;
import java.util.Map;

/**
 * The transactions that are still staged.
 *
 * @param reasons what the first few wait for, in commit order
 * @param byTable how many hold changes of each table, among the first few thousand
 */
public record StagedBacklog(long count, List<String> reasons, Map<String, Long> byTable) {}
