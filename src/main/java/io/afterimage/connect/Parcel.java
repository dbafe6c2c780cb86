package io.afterimage.connect;

import io.afterimage.change.Change;
import io.afterimage.change.Delivery;
import io.afterimage.change.Event;
import io.afterimage.change.Row;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** One record's events on their way to the database. */
final class Parcel {
  final List<Event> events;
  final Delivery delivery;

  /** Kept only where it may be needed as a dead letter, since it weighs more than its events. */
  final @Nullable SinkRecord record;

  /** Whether its offset may be committed: it is written, or set aside. */
  volatile boolean done;

  /** When a constraint first turned it away, by {@link System#nanoTime}. */
  @Nullable Long refusedAt;

  Parcel(List<Event> events, @Nullable SinkRecord record) {
    this.events = events;
    this.delivery = events.get(0).delivery();
    this.record = record;
  }

  /** Parcels with equal subjects must be written in their order of arrival. */
  Object subject() {
    return events.get(0) instanceof Change change && change.key().size() > 0
        ? Row.of(change.table(), change.key())
        : this;
  }

  @Nullable String table() {
    return events.get(0) instanceof Change change ? change.table() : null;
  }
}
