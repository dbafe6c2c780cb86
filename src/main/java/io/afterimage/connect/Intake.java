package io.afterimage.connect;

import io.afterimage.change.Change;
import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.TransactionEnd;
import io.afterimage.config.Settings;
import io.afterimage.connect.errors.DeadLetterQueue;
import io.afterimage.connect.errors.TableWriteException;
import io.afterimage.connect.CaptureGapWarnings;
import io.afterimage.connect.TaskMonitor;
import io.afterimage.connect.offsets.OffsetTracker;
import io.afterimage.connect.offsets.PendingRecord;
import io.afterimage.decode.Decoder;
import io.afterimage.error.BadRecordException;
import io.afterimage.error.OperatorException;
import io.afterimage.text.Log;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.sink.SinkRecord;

/** Decodes records on Connect's thread, and picks out those that the writer must see. */
final class Intake {
  private final Settings settings;
  private final OffsetTracker partitions;
  private final DeadLetterQueue deadLetters;
  private final TaskMonitor monitor;
  private final Decoder decoder;
  private final boolean atomic;
  private final boolean tolerant;
  private final CaptureGapWarnings blindSpots =
      new CaptureGapWarnings(Log.of(CaptureGapWarnings.class)::warn);

  Intake(
      Settings settings,
      OffsetTracker partitions,
      DeadLetterQueue deadLetters,
      TaskMonitor monitor) {
    this.settings = settings;
    this.partitions = partitions;
    this.deadLetters = deadLetters;
    this.monitor = monitor;
    decoder = new Decoder(settings);
    atomic = settings.writeOptions().atomic();
    tolerant = settings.toleratesErrors();
  }

  /**
   * Adds the record's parcel, if it has one.
   *
   * @throws TableWriteException if it cannot be read, and that fails the task
   */
  void read(SinkRecord record, List<PendingRecord> records) {
    List<Event> events;
    try {
      events = decoder.decodeAll(record);
    } catch (BadRecordException | OperatorException e) {
      unreadable(record, e, records);
      return;
    }
    Event first = events.get(0);
    blindSpots.see(first);
    if (first instanceof Change
        || (atomic && first instanceof TransactionEnd)
        || (first instanceof ControlEvent event && event.isHeartbeat())) {
      PendingRecord pending = PendingRecord.of(events, tolerant ? record : null);
      if (partitions.receive(pending.coordinates, pending)) {
        records.add(pending);
      }
    } else if (partitions.receive(first.coordinates(), null)) {
      monitor.passedOver();
    }
  }

  private void unreadable(SinkRecord record, RuntimeException error, List<PendingRecord> records) {
    int number = Objects.requireNonNullElse(record.originalKafkaPartition(), 0);
    KafkaCoordinates at =
        new KafkaCoordinates(record.originalTopic(), number, record.originalKafkaOffset(), null, 0);
    boolean bad = error instanceof BadRecordException;
    String cause = (bad ? "Cannot read the record at " + at + ": " : "") + error.getMessage();
    PendingRecord pending = PendingRecord.unreadable(at, tableOf(record, at), cause);
    if (!partitions.receive(at, pending)) {
      return;
    }
    if (bad && tolerant) {
      deadLetters.add(pending, record, cause);
    } else if (settings.parksTables()) {
      records.add(pending);
    } else {
      throw new TableWriteException(cause);
    }
  }

  /** The best guess that there is without the record's own word. */
  private String tableOf(SinkRecord record, KafkaCoordinates at) {
    return settings
        .tableFor(record.topic())
        .or(() -> partitions.tablesOf(at.topic(), at.partition()).stream().sorted().findFirst())
        .orElse(record.topic());
  }
}
