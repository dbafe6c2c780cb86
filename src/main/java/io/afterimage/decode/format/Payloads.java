package io.afterimage.decode.format;

import static java.util.Objects.requireNonNull;

import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.error.BadRecordException;
import io.afterimage.util.LruCache;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Opens keys and values that arrive as JSON text, or still wrapped with their schema. */
public final class Payloads {
  private static final Set<String> WRAPPER = Set.of("schema", "payload");

  private final LruCache<Object, Schema> schemas = new LruCache<>(256);

  /** The topics whose messages come in a {@code payload} with no usable schema beside it. */
  private final LruCache<String, Boolean> wrapping = new LruCache<>(RecordLimits.CACHED);

  /** The record's value: null, a struct or a map. */
  public Payload ofValue(SinkRecord record) {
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
    Payload inner = inside(payload);
    if (inner == null) {
      return payload;
    }
    // A row may have one column of that name, so only a message shows that it is a wrapper.
    if (inner.value() != null && isMessage(inner.value(), inner.schema(), record)) {
      wrapping.put(record.topic(), true);
      return inner;
    }
    return inner.value() == null && wraps(record) ? inner : payload;
  }

  /** What an object with nothing but a {@code payload} holds; null for any other. */
  public static @Nullable Payload inside(Payload outer) {
    Object value = outer.value();
    return Fields.has(value, "payload") && Fields.hasOnly(value, WRAPPER)
        ? new Payload(Fields.structSchema(outer.schema(), "payload"), Fields.get(value, "payload"))
        : null;
  }

  private static boolean isMessage(Object value, @Nullable Schema schema, SinkRecord record) {
    return DebeziumFormat.isEnvelope(schema, value)
        || DmsFormat.isMessage(value)
        || ControlRecordFormat.read(value, schema, record) != null;
  }

  private boolean wraps(SinkRecord record) {
    return wrapping.find(record.topic()) != null;
  }

  /** The record's key. Text that is not a JSON object stays as it is. */
  public Payload ofKey(SinkRecord record, boolean parseText) {
    Object key = record.key();
    Payload payload =
        parseText && key != null && JsonText.startsAnObject(key)
            ? unwrap(null, JsonText.parseOr(key, key))
            : unwrap(record.keySchema(), key);
    Payload inner = inside(payload);
    return inner != null && Fields.isObject(inner.value()) && wraps(record) ? inner : payload;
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
