package io.afterimage.decode.format;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.decode.value.Fields;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** What a format finds in a record: a change whose decoding goes on, or a finished event. */
public sealed interface RecordContent permits RawChange, RecordContent.NoChange {
  /** A record that changes no row, such as a heartbeat or the end of a transaction. */
  record NoChange(Event event) implements RecordContent {
    static NoChange about(ControlEvent.Subject subject, @Nullable Object value, SinkRecord record) {
      return new NoChange(
          new ControlEvent(subject, tsMs(value), SinkRecords.coordinates(record, 0)));
    }

    static @Nullable Long tsMs(@Nullable Object value) {
      return Fields.get(value, "ts_ms") instanceof Number millis ? millis.longValue() : null;
    }
  }
}
