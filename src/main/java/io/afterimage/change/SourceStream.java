package io.afterimage.change;

import java.util.regex.Pattern;

/**
 * One source table as it appears in one log. Several streams feed a table when shards are routed
 * into it. This class alone builds and parses the names of logs, which are stored:
 *
 * <ul>
 *   <li>{@code lsn:shop:inventory} is the database {@code inventory} on the server {@code shop};
 *   <li>{@code lsn:shop.public.orders} is a topic whose records have positions but name no server;
 *   <li>{@code kafka shop.public.orders 2} is a partition whose records have no positions.
 * </ul>
 *
 * @param log only positions of one log are compared. A key's changes from different logs are taken
 *     in order of arrival.
 * @param table the source's own table, whose rows a truncate ends
 * @param deletesByTombstone whether a tombstone is the only sign of a delete
 */
public record SourceStream(LogKind kind, String log, String table, boolean deletesByTombstone) {
  private static final String KAFKA = "kafka ";

  /** Takes the kind of log from its name. */
  public SourceStream(String log, String table, boolean deletesByTombstone) {
    this(kindOf(log), log, table, deletesByTombstone);
  }

  public static String databaseLog(LogKind kind, String server, String database) {
    return kind.label() + ":" + server + ":" + database;
  }

  public static String topicLog(LogKind kind, String topic) {
    return kind.label() + ":" + topic;
  }

  public static String partitionLog(String topic, int partition) {
    return KAFKA + topic + " " + partition;
  }

  public static LogKind kindOf(String log) {
    if (log.startsWith(KAFKA)) {
      return LogKind.OFFSET;
    }
    for (LogKind kind : LogKind.values()) {
      if (log.startsWith(kind.label() + ":")) {
        return kind;
      }
    }
    // An unknown log is trusted no further than one that the user has described.
    return LogKind.NAMED;
  }

  /** Whether positions are Kafka offsets. */
  public boolean ordersByOffset() {
    return kind == LogKind.OFFSET;
  }

  /** Whether positions are the times of AWS DMS messages. */
  public boolean ordersByDmsTime() {
    return kind == LogKind.TIMESTAMP;
  }

  /** Whether a break in the chain of a key's images means that a change was lost. */
  public boolean chains() {
    return kind.beforeImages() != LogKind.BeforeImages.UNCHAINED;
  }

  /** Whether the log is that of the Debezium source with this {@code topic.prefix}. */
  public boolean isFromServer(String server) {
    return log.matches("\\w+[: ]" + Pattern.quote(server) + "[:.].*");
  }

  /** The source's {@code topic.prefix}, as far as the log's name tells. */
  public String server() {
    String name = log.substring(ordersByOffset() ? KAFKA.length() : log.indexOf(':') + 1);
    return name.split(name.contains(":") ? ":" : "[. ]", -1)[0];
  }

  /** The database that its events name. Empty if they name none. */
  public String database() {
    String[] parts = log.split(":", 3);
    return parts.length < 3 ? "" : parts[2];
  }

  /** Flat rows name no table, so their topic stands for the table and for the log. */
  public boolean isNamedByTopic() {
    return log.endsWith(":" + table) || log.contains(" " + table + " ");
  }
}
