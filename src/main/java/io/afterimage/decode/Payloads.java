package io.afterimage.decode;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.BadRecordException;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Opens keys and values that arrive as JSON text, or still wrapped with their schema. */
final class Payloads {
  private final Cache<Object, Schema> schemas = new Cache<>(256);

  /** The record's value: null, a struct or a map. */
  Payload ofValue(SinkRecord record) {
    Object value = record.value();
    Payload payload =
        JsonText.isText(value)
            ? unwrap(null, JsonText.parse(requireNonNull(value)))
            : unwrap(record.valueSchema(), value);
    if (payload.value() != null && !Fields.isObject(payload.value())) {
      throw new BadRecordException(
          "The value is neither a change event nor a row: it is not an object with fields. Check"
              + " value.converter, and that this topic is meant for this connector.");
    }
    return payload;
  }

  /** The record's key. Text that is not a JSON object stays as it is. */
  Payload ofKey(SinkRecord record, boolean parseText) {
    Object key = record.key();
    if (parseText && key != null && JsonText.startsAnObject(key)) {
      return unwrap(null, JsonText.parseOr(key, key));
    }
    return unwrap(record.keySchema(), key);
  }

  private Payload unwrap(@Nullable Schema schema, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      if (map.size() != 2 || !map.containsKey("schema") || !map.containsKey("payload")) {
        return new Payload(null, map);
      }
      Object json = map.get("schema");
      if (json == null) {
        return new Payload(null, map.get("payload"));
      }
      return json instanceof Map<?, ?> described && described.containsKey("type")
          ? new Payload(schemas.get(json, JsonSchemas::read), map.get("payload"))
          : new Payload(null, map);
    }
    return new Payload(value instanceof Struct struct ? struct.schema() : schema, value);
  }
}
