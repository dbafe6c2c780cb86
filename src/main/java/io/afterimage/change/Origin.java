package io.afterimage.change;

/**
 * Where events come from. Several origins feed one table when shards are routed into it.
 *
 * @param log names the log and its way of numbering; only positions of one log are compared, and
 *     changes of a key from different logs are taken in order of arrival
 * @param table the source's own table, whose rows a truncate ends
 * @param deletesByTombstone whether a tombstone is the only sign of a delete
 */
public record Origin(String log, String table, boolean deletesByTombstone) {
  private static final String KAFKA = "kafka ";

  /** The log of records that have no position but their offset in this partition. */
  public static String partitionLog(String topic, int partition) {
    return KAFKA + topic + " " + partition;
  }

  /** Whether positions are Kafka offsets. */
  public boolean ordersByOffset() {
    return log.startsWith(KAFKA);
  }
}
