package io.afterimage.decode.format;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.change.TransactionEnd;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The records that Debezium sends beside changes: heartbeats, DDL and transaction boundaries. */
public final class ControlRecordFormat {
  private static final int LONGEST_ID = 250;

  private ControlRecordFormat() {}

  /** Null if the value is none of them. */
  public static @Nullable Event read(Object value, @Nullable Schema schema, SinkRecord record) {
    if (Fields.hasAll(value, "status", "event_count", "data_collections")
        || isBeginWithoutNulls(value, record)) {
      return "END".equals(Fields.get(value, "status"))
          ? end(value, record)
          : notice(ControlEvent.Subject.TRANSACTION_BEGIN, value, record);
    }
    if ((Fields.has(value, "ddl") || Fields.has(value, "tableChanges"))
        && Fields.isObject(Fields.get(value, "source"))) {
      return notice(Cascades.topicOf(value), value, record);
    }
    if (Fields.has(value, "ts_ms") && isHeartbeat(value, schema, record)) {
      return notice(ControlEvent.Subject.HEARTBEAT, value, record);
    }
    if (Fields.has(value, "specversion") && Fields.has(value, "iodebeziumop")) {
      throw new BadRecordException(
          "CloudEvents are not read. Have the source connector write its plain envelopes.");
    }
    return null;
  }

  public static ControlEvent notice(
      ControlEvent.Subject about, @Nullable Object value, SinkRecord record) {
    return new ControlEvent(about, tsMs(value), SinkRecords.of(record, 0));
  }

  private static @Nullable Long tsMs(@Nullable Object value) {
    return Fields.get(value, "ts_ms") instanceof Number millis ? millis.longValue() : null;
  }

  /** The part of an id that is the same throughout a transaction. */
  public static String transactionId(String id) {
    int colon = postgresColon(id);
    if (colon >= 0) {
      return id.substring(0, colon);
    }
    // Vitess's ids list every shard, and outgrow the column that holds them.
    return id.length() > LONGEST_ID
        ? UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8)).toString()
        : id;
  }

  /** The position in an id of the form {@code xid:lsn}. */
  public static @Nullable Long lsnOf(String id) {
    int colon = postgresColon(id);
    return colon < 0 ? null : Long.parseUnsignedLong(id.substring(colon + 1));
  }

  private static boolean isBeginWithoutNulls(Object value, SinkRecord record) {
    return "BEGIN".equals(Fields.get(value, "status"))
        && record.originalTopic().endsWith(".transaction")
        && Fields.hasOnly(value, Set.of("status", "id", "ts_ms"));
  }

  /** ProtobufConverter keeps only the last part of a schema's name, which a table may share. */
  private static boolean isHeartbeat(Object value, @Nullable Schema schema, SinkRecord record) {
    String name = schema == null ? null : schema.name();
    if (name != null && name.endsWith("connector.common.Heartbeat")) {
      return true;
    }
    return Fields.names(value).size() == 1
        && (Fields.has(record.key(), "serverName")
            || (name == null
                ? record.originalTopic().contains("heartbeat")
                : name.endsWith("Heartbeat")));
  }

  private static TransactionEnd end(Object value, SinkRecord record) {
    String id = Fields.text(value, "id");
    if (id == null) {
      throw new BadRecordException("The transaction's END has no id. Check the producer.");
    }
    Map<String, Long> counts = new LinkedHashMap<>();
    if (Fields.get(value, "data_collections") instanceof List<?> collections) {
      for (Object collection : collections) {
        String name = Fields.text(collection, "data_collection");
        Long count = Fields.number(collection, "event_count");
        if (name == null || count == null) {
          throw new BadRecordException(
              "The transaction's END lacks a collection's name or count. Check the producer.");
        }
        counts.put(name, count);
      }
    }
    return new TransactionEnd(
        transactionId(id),
        lsnOf(id),
        tsMs(value),
        counts,
        SinkRecords.of(record, 128L * counts.size()));
  }

  /** Where the colon of an id in PostgreSQL's form {@code xid:lsn} is, or -1 for any other id. */
  private static int postgresColon(String id) {
    int colon = id.indexOf(':');
    if (colon < 1 || colon == id.length() - 1 || id.length() - colon > 20) {
      return -1;
    }
    for (int i = 0; i < id.length(); i++) {
      if (i != colon && (id.charAt(i) < '0' || id.charAt(i) > '9')) {
        return -1;
      }
    }
    return colon;
  }
}
