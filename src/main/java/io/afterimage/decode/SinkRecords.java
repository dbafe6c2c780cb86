package io.afterimage.decode;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.KafkaCoordinates;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** What a record says of itself: its place in Kafka before any transform, and its headers. */
final class SinkRecords {
  static final String DEBEZIUM_HEADERS = "__debezium.";

  /** A change, with its position, stamp and delivery, before any row is counted. */
  private static final int EVENT_BYTES = 400;

  private SinkRecords() {}

  static KafkaCoordinates of(SinkRecord record, long rowBytes) {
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

  static int partition(SinkRecord record) {
    return requireNonNullElse(record.originalKafkaPartition(), 0);
  }

  static boolean isHalfOfKeyChange(SinkRecord record) {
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
