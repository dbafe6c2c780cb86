package io.afterimage.decode;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.config.DecodeOptions;
import io.afterimage.config.Settings;
import io.afterimage.decode.format.ControlRecordFormat;
import io.afterimage.decode.format.DebeziumFormat;
import io.afterimage.decode.format.DmsFormat;
import io.afterimage.decode.format.FlatRowFormat;
import io.afterimage.decode.format.Payload;
import io.afterimage.decode.format.Payloads;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.RefusedFormats;
import io.afterimage.error.BadRecordException;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Recognises a record's form and reads it. It keeps caches, so one thread uses it. */
public final class Decoder {
  private final FlatRowFormat flatRows;
  private final DmsFormat dms;
  private final Payloads payloads = new Payloads();
  private final ChangeBuilder changes;
  private final boolean refusesForeign;

  public Decoder(Settings settings) {
    DecodeOptions options = settings.decodeOptions();
    flatRows = new FlatRowFormat(options);
    dms = new DmsFormat(options);
    changes = new ChangeBuilder(options, payloads);
    refusesForeign = options.foreign() == DecodeOptions.Foreign.REFUSE;
  }

  /**
   * What the record means: one event, or a delete and a create where an update changed the key.
   *
   * @throws BadRecordException if the record cannot be read, or is past a limit
   */
  public List<Event> decodeAll(SinkRecord record) {
    try {
      return read(record);
    } catch (DataException e) {
      // Connect's own message may quote a value.
      throw new BadRecordException(
          "The record does not match its own schema. Check the converter and the transforms.");
    }
  }

  private List<Event> read(SinkRecord record) {
    Payload payload = payloads.ofValue(record);
    Object value = payload.value();
    if (value == null) {
      return changes.of(flatRows.withoutValue(record), record);
    }
    if (DebeziumFormat.isEnvelope(payload.schema(), value)) {
      return orNotice(
          DebeziumFormat.read(value, payload.schema()),
          ControlEvent.Subject.LOGICAL_MESSAGE,
          value,
          record);
    }
    if (DmsFormat.isMessage(value)) {
      return orNotice(
          dms.read(value, record.topic()), ControlEvent.Subject.SCHEMA_CHANGE, value, record);
    }
    Event aside = ControlRecordFormat.read(value, payload.schema(), record);
    if (aside != null) {
      return List.of(aside);
    }
    if (value instanceof Struct struct && struct.schema().fields().isEmpty()) {
      throw new BadRecordException(
          "The value's schema lists no fields, so the converter has left nothing of it. Set"
              + " value.converter to io.afterimage.FastJsonConverter.");
    }
    if (refusesForeign) {
      RefusedFormats.refuse(requireNonNullElse(Payloads.inside(payload), payload).value());
    }
    return changes.of(flatRows.read(value, payload.schema(), record), record);
  }

  private List<Event> orNotice(
      @Nullable RawChange raw, ControlEvent.Subject about, Object value, SinkRecord record) {
    return raw == null
        ? List.of(ControlRecordFormat.notice(about, value, record))
        : changes.of(raw, record);
  }
}
