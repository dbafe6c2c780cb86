package io.afterimage.decode.format;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.KafkaCoordinates;
import io.afterimage.decode.value.RecordLimits;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** What a record says of itself: its coordinates in Kafka before any transform, and its headers. */
public final class SinkRecords {
  public static final String DEBEZIUM_HEADERS = "__debezium.";

  /** What a change weighs in memory without its rows. */
  private static final int EVENT_BYTES = 400;

  private SinkRecords() {}

  public static KafkaCoordinates coordinates(SinkRecord record, long rowBytes) {
    RecordLimits.checkBytes(rowBytes);
    Header header = record.headers().lastWithName("__debezium.context.runId");
    Object run = header == null ? null : valueOf(header);
    return new KafkaCoordinates(
        record.originalTopic(),
        partition(record),
        record.originalKafkaOffset(),
        run == null ? null : run.toString(),
        EVENT_BYTES + (int) rowBytes);
  }

  public static int partition(SinkRecord record) {
    return requireNonNullElse(record.originalKafkaPartition(), 0);
  }

  public static boolean isHalfOfKeyChange(SinkRecord record) {
    return record.headers().lastWithName("__debezium.newkey") != null
        || record.headers().lastWithName("__debezium.oldkey") != null;
  }

  /** Bytes are read as text, which is what Debezium puts in headers. */
  static @Nullable Object valueOf(Header header) {
    return header.value() instanceof byte[] bytes
        ? new String(bytes, StandardCharsets.UTF_8)
        : header.value();
  }
}
