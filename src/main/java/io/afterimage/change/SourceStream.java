package io.afterimage.change;

import java.util.List;

/**
 * Where events come from. Several origins feed one table when shards are routed into it.
 *
 * @param log names the log and its way of numbering; only positions of one log are compared, and
 *     changes of a key from different logs are taken in order of arrival
 * @param table the source's own table, whose rows a truncate ends
 * @param deletesByTombstone whether a tombstone is the only sign of a delete
 */
public record SourceStream(String log, String table, boolean deletesByTombstone) {
  private static final String KAFKA = "kafka ";
  private static final List<String> CHAINING = List.of("lsn:", "binlog:", "commit_lsn:", "scn:");

  /** The log of records that have no position but their offset in this partition. */
  public static String partitionLog(String topic, int partition) {
    return KAFKA + topic + " " + partition;
  }

  /** Whether positions are Kafka offsets. */
  public boolean ordersByOffset() {
    return log.startsWith(KAFKA);
  }

  /** Whether positions are the times of AWS DMS messages. */
  public boolean ordersByDmsTime() {
    return log.startsWith("timestamp:");
  }

  /**
   * Whether its changes come once each and as they were made, so that a break in the chain of their
   * images means a loss. Rows without a position repeat, and MongoDB looks its documents up later.
   */
  public boolean chains() {
    return CHAINING.stream().anyMatch(log::startsWith);
  }
}
