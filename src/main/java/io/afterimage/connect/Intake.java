package io.afterimage.connect;

import io.afterimage.change.BadRecordException;
import io.afterimage.change.Change;
import io.afterimage.change.Delivery;
import io.afterimage.change.Event;
import io.afterimage.change.Notice;
import io.afterimage.change.OperatorException;
import io.afterimage.change.TransactionEnd;
import io.afterimage.config.Settings;
import io.afterimage.decode.Decoder;
import io.afterimage.text.Log;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.sink.SinkRecord;

/** Decodes records on Connect's thread, and picks out those that the writer must see. */
final class Intake {
  private final Settings settings;
  private final Partitions partitions;
  private final DeadLetters deadLetters;
  private final Monitor monitor;
  private final Decoder decoder;
  private final boolean atomic;
  private final boolean tolerant;
  private final BlindSpots blindSpots = new BlindSpots(Log.of(BlindSpots.class)::warn);

  Intake(Settings settings, Partitions partitions, DeadLetters deadLetters, Monitor monitor) {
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
   * @throws TableFault if it cannot be read, and that fails the task
   */
  void read(SinkRecord record, List<Parcel> parcels) {
    List<Event> events;
    try {
      events = decoder.decodeAll(record);
    } catch (BadRecordException | OperatorException e) {
      unreadable(record, e, parcels);
      return;
    }
    Event first = events.get(0);
    blindSpots.see(first);
    if (first instanceof Change
        || (atomic && first instanceof TransactionEnd)
        || (first instanceof Notice notice && notice.isHeartbeat())) {
      Parcel parcel = Parcel.of(events, tolerant ? record : null);
      if (partitions.receive(parcel.delivery, parcel)) {
        parcels.add(parcel);
      }
    } else if (partitions.receive(first.delivery(), null)) {
      monitor.passedOver();
    }
  }

  private void unreadable(SinkRecord record, RuntimeException error, List<Parcel> parcels) {
    int number = Objects.requireNonNullElse(record.originalKafkaPartition(), 0);
    Delivery at =
        new Delivery(record.originalTopic(), number, record.originalKafkaOffset(), null, 0);
    boolean bad = error instanceof BadRecordException;
    String cause = (bad ? "Cannot read the record at " + at + ": " : "") + error.getMessage();
    Parcel parcel = Parcel.unreadable(at, tableOf(record, at), cause);
    if (!partitions.receive(at, parcel)) {
      return;
    }
    if (bad && tolerant) {
      deadLetters.add(parcel, record, cause);
    } else if (settings.parksTables()) {
      parcels.add(parcel);
    } else {
      throw new TableFault(cause);
    }
  }

  /** The best guess that there is without the record's own word. */
  private String tableOf(SinkRecord record, Delivery at) {
    return settings
        .tableFor(record.topic())
        .or(() -> partitions.tablesOf(at.topic(), at.partition()).stream().sorted().findFirst())
        .orElse(record.topic());
  }
}
