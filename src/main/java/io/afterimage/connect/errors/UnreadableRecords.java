package io.afterimage.connect.errors;

import io.afterimage.change.KafkaCoordinates;
import io.afterimage.config.Settings;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.error.BadRecordException;
import java.util.Objects;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a record that cannot be decoded. It runs on Connect's thread. */
public final class UnreadableRecords {
  private final Settings settings;
  private final OffsetTracker offsets;
  private final DeadLetterQueue deadLetters;

  public UnreadableRecords(Settings settings, OffsetTracker offsets, DeadLetterQueue deadLetters) {
    this.settings = settings;
    this.offsets = offsets;
    this.deadLetters = deadLetters;
  }

  /**
   * Sends the record to the dead letter queue, or gives it back for the writer to park its table
   * at.
   *
   * @throws TableWriteException if the settings allow neither, which fails the task
   */
  public @Nullable PendingRecord handle(SinkRecord record, RuntimeException error) {
    int partition = Objects.requireNonNullElse(record.originalKafkaPartition(), 0);
    KafkaCoordinates at =
        new KafkaCoordinates(
            record.originalTopic(), partition, record.originalKafkaOffset(), null, 0);
    boolean bad = error instanceof BadRecordException;
    String cause = (bad ? "Cannot read the record at " + at + ": " : "") + error.getMessage();
    PendingRecord pending = PendingRecord.unreadable(at, tableOf(record, at), cause);
    if (!offsets.receive(at, pending)) {
      return null;
    } else if (bad && settings.toleratesErrors()) {
      deadLetters.add(pending, record, cause);
      return null;
    } else if (settings.parksTables()) {
      return pending;
    }
    throw new TableWriteException(cause, bad ? at : null);
  }

  /** The record cannot say which table it is for, so its topic or its partition must. */
  private String tableOf(SinkRecord record, KafkaCoordinates at) {
    return settings
        .tableFor(record.topic())
        .or(() -> offsets.tablesOf(at.topic(), at.partition()).stream().sorted().findFirst())
        .orElse(record.topic());
  }
}
