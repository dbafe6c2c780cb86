package io.afterimage.cli.replay;

import io.afterimage.util.LruCache;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.sink.SinkRecord;

/** Adds the file and line to the task's errors, which name a record only by its Kafka offset. */
final class EventLocations {
  /** More records than a task holds unwritten, by default. */
  private static final int REMEMBERED = 200_000;

  private static final Pattern RECORD =
      Pattern.compile("topic (.+?), partition (\\d{1,9}), offset (\\d{1,18})");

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

  String locate(String message) {
    Matcher named = RECORD.matcher(message);
    if (!named.find()) {
      return message;
    }
    var id =
        new RecordId(
            named.group(1), Integer.parseInt(named.group(2)), Long.parseLong(named.group(3)));
    return locate(id, message);
  }

  private synchronized String locate(RecordId id, String message) {
    String location = recent.find(id);
    return location == null ? message : location + ": " + message;
  }
}
