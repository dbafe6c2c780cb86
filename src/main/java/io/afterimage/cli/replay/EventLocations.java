package io.afterimage.cli.replay;

import io.afterimage.change.KafkaCoordinates;
import io.afterimage.cli.output.ErrorLine;
import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.util.LruCache;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;

/** Adds the file and line to the task's errors, which name a record only by its Kafka offset. */
final class EventLocations {
  /** More records than a task holds unwritten, by default. */
  private static final int REMEMBERED = 200_000;

  private record RecordId(String topic, int partition, long offset) {
    static RecordId of(SinkRecord record) {
      return new RecordId(
          record.originalTopic(), record.originalKafkaPartition(), record.originalKafkaOffset());
    }
  }

  private final LruCache<RecordId, String> recent = new LruCache<>(REMEMBERED);

  synchronized void remember(SinkRecord record, String location) {
    recent.put(RecordId.of(record), location);
  }

  String locate(SinkRecord record, String message) {
    return locate(RecordId.of(record), message);
  }

  /** The task's failure as one line, with the file and line of the record that caused it. */
  String describe(ConnectException failure) {
    String message = ErrorLine.of(failure);
    KafkaCoordinates culprit = failure instanceof TableWriteException write ? write.culprit : null;
    return culprit == null
        ? message
        : locate(new RecordId(culprit.topic(), culprit.partition(), culprit.offset()), message);
  }

  private synchronized String locate(RecordId id, String message) {
    String location = recent.find(id);
    return location == null ? message : location + ": " + message;
  }
}
