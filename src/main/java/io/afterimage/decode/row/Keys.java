package io.afterimage.decode.row;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.format.Payload;
import io.afterimage.decode.format.Payloads;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.value.Fields;
import io.afterimage.util.LruCache;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Finds the part of a record that the key mode names. */
public final class Keys {
  private static final int MAX_SCHEMAS = 4096;
  private static final List<String> COORDINATES =
      List.of("__connect_topic", "__connect_partition", "__connect_offset");
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,17}");

  private final DecodeOptions options;
  private final Payloads payloads;
  private final LruCache<Map<String, Schema>, Schema> structs = new LruCache<>(MAX_SCHEMAS);

  public Keys(DecodeOptions options, Payloads payloads) {
    this.options = options;
    this.payloads = payloads;
  }

  /** Takes the entries of {@code primary.key.fields} that apply to the change's table. */
  public RecordKey find(RawChange raw, List<String> configured, SinkRecord record) {
    List<String> wanted = configured.isEmpty() ? raw.rowKey() : configured;
    return switch (options.keyMode()) {
      case NONE -> new RecordKey(Payload.NONE, List.of(), false);
      case RECORD_VALUE -> new RecordKey(raw.format().keyFields(objectIn(record)), wanted, false);
      case RECORD_HEADER -> new RecordKey(headers(record), wanted, false);
      case KAFKA -> coordinates(record);
      case RECORD_KEY -> recordKey(raw, wanted, record);
    };
  }

  private Payload objectIn(SinkRecord record) {
    Payload key = payloads.unwrapKey(record, true);
    return Fields.isObject(key.value()) ? key : Payload.NONE;
  }

  private RecordKey recordKey(RawChange raw, @Nullable List<String> wanted, SinkRecord record) {
    boolean single = wanted != null && wanted.size() == 1;
    boolean interprets = options.compatibility().usesOwnRules();
    // The other sinks store a text key whole, even if it is JSON.
    Payload key = raw.format().keyFields(payloads.unwrapKey(record, interprets || !single));
    Object value = key.value();
    if (value == null || Fields.isObject(value)) {
      return new RecordKey(key, wanted, false);
    }
    if (wanted == null || !single || !raw.format().recordKeyIsRowKey()) {
      return new RecordKey(Payload.NONE, wanted, true);
    }
    String name = wanted.get(0);
    if (raw.image() == null && interprets && value instanceof String text) {
      // The rows may hold this key as a number. If they hold text, a number converts to it.
      Object typed = INTEGER.matcher(text).matches() ? (Object) Long.parseLong(text) : text;
      return new RecordKey(new Payload(null, Map.of(name, typed)), wanted, true);
    }
    Schema schema = key.schema() == null ? null : struct(Map.of(name, key.schema()));
    return new RecordKey(new Payload(schema, Map.of(name, value)), wanted, true);
  }

  private Payload headers(SinkRecord record) {
    Map<String, Schema> schemas = new LinkedHashMap<>();
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Header header : record.headers()) {
      if (!header.key().startsWith(SinkRecords.DEBEZIUM_HEADERS)) {
        schemas.put(
            header.key(), requireNonNullElse(header.schema(), Schema.OPTIONAL_STRING_SCHEMA));
        values.put(header.key(), header.value());
      }
    }
    return values.isEmpty() ? Payload.NONE : new Payload(struct(schemas), values);
  }

  private RecordKey coordinates(SinkRecord record) {
    boolean renamed = options.compatibility().renamesKafkaKey() && !options.keyFields().isEmpty();
    List<String> names = renamed ? options.keyFields() : COORDINATES;
    Map<String, Schema> schemas = new LinkedHashMap<>();
    schemas.put(names.get(0), Schema.STRING_SCHEMA);
    schemas.put(names.get(1), Schema.INT32_SCHEMA);
    schemas.put(names.get(2), Schema.INT64_SCHEMA);
    Map<String, Object> values =
        Map.of(
            names.get(0),
            record.topic(),
            names.get(1),
            SinkRecords.partition(record),
            names.get(2),
            record.originalKafkaOffset());
    return new RecordKey(new Payload(struct(schemas), values), names, false);
  }

  private Schema struct(Map<String, Schema> fields) {
    return structs.get(
        fields,
        unseen -> {
          SchemaBuilder struct = SchemaBuilder.struct();
          fields.forEach(struct::field);
          return struct.build();
        });
  }
}
