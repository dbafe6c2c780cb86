package io.afterimage.decode;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.FastJsonConverter;
import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.TestSink;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Builds records and decoders in a line each. JSON here may use single quotes. */
final class Records {
  static final String TOPIC = "shop.public.t";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Converter CONVERTER = new FastJsonConverter();

  private Records() {}

  /** Takes settings as {@code name=value}. */
  static Decoder decoder(String... settings) {
    return new Decoder(TestSink.settings("jdbc:sqlite:unused", settings));
  }

  /** Takes headers as {@code name=value}. */
  static SinkRecord json(String key, String value, String... headers) {
    SchemaAndValue k = convert(key);
    SchemaAndValue v = convert(value);
    SinkRecord record = new SinkRecord(TOPIC, 2, k.schema(), k.value(), v.schema(), v.value(), 40);
    for (String header : headers) {
      String[] parts = header.split("=", 2);
      addHeader(record, parts[0], parts[1]);
    }
    return record;
  }

  static SinkRecord of(Object key, Object value) {
    return new SinkRecord(TOPIC, 2, schemaOf(key), key, schemaOf(value), value, 40);
  }

  /** An update of key 1 with the given source block. */
  static SinkRecord from(String op, String source) {
    return json(
        "{'id':1}", "{'op':'" + op + "','before':null,'after':{'id':1},'source':{" + source + "}}");
  }

  /**
   * An envelope of key 1 with a schema. The images and the source block are given without braces.
   */
  static SinkRecord typed(String fields, String op, String before, String after, String source) {
    String row =
        "'type':'struct','optional':true,'fields':[{'field':'id','type':'int32'}," + fields + "]";
    return json(
        "{'schema':{'type':'struct','fields':[{'field':'id','type':'int32'}]},'payload':{'id':1}}",
        "{'schema':{'type':'struct','fields':[{'field':'before',"
            + row
            + "},{'field':'after',"
            + row
            + "},"
            + "{'field':'op','type':'string'},{'field':'source','type':'struct','fields':["
            + "{'field':'connector','type':'string','optional':true},{'field':'lsn','type':'int64','optional':true}]}]},"
            + "'payload':{'op':'"
            + op
            + "','before':"
            + image(before)
            + ",'after':"
            + image(after)
            + ",'source':{"
            + source
            + "}}}");
  }

  static Change change(SinkRecord record, String... settings) {
    return (Change) only(decoder(settings), record);
  }

  static Event only(Decoder decoder, SinkRecord record) {
    List<Event> events = decoder.decodeAll(record);
    assertThat(events).hasSize(1);
    return events.get(0);
  }

  static List<String> columns(Change change) {
    return change.schema().columns().stream().map(Column::name).toList();
  }

  static Map<String, Object> named(Change change, Row row) {
    Map<String, Object> values = new LinkedHashMap<>();
    columns(change).forEach(name -> values.put(name, row.get(values.size())));
    return values;
  }

  static List<SinkRecord> captured(Corpus corpus, Converter converter) {
    List<SinkRecord> records = new ArrayList<>();
    for (String line : corpus.eventLines()) {
      JsonNode event = parse(line);
      String topic = event.get("topic").asText();
      SchemaAndValue key = converter.toConnectData(topic, bytes(event.get("key")));
      SchemaAndValue value = converter.toConnectData(topic, bytes(event.get("value")));
      SinkRecord record =
          new SinkRecord(
              topic,
              event.get("partition").asInt(),
              key.schema(),
              key.value(),
              value.schema(),
              value.value(),
              event.get("offset").asLong());
      event
          .path("headers")
          .properties()
          .forEach(h -> addHeader(record, h.getKey(), h.getValue().asText()));
      records.add(record);
    }
    return records;
  }

  static List<Event> decodeAll(List<SinkRecord> records) {
    Decoder decoder = decoder();
    return records.stream().flatMap(record -> decoder.decodeAll(record).stream()).toList();
  }

  static List<Change> changes(String capture) {
    return decodeAll(captured(Corpus.of(capture), CONVERTER)).stream()
        .filter(Change.class::isInstance)
        .map(Change.class::cast)
        .toList();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] bytes(JsonNode node) {
    return node.isNull() ? null : node.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static String image(String fields) {
    return fields == null ? "null" : "{'id':1," + fields + "}";
  }

  private static void addHeader(SinkRecord record, String name, String value) {
    byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
    record.headers().add(name, new SimpleHeaderConverter().toConnectHeader(TOPIC, name, bytes));
  }

  private static SchemaAndValue convert(String json) {
    byte[] bytes = json == null ? null : json.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
    return CONVERTER.toConnectData(TOPIC, bytes);
  }

  private static Schema schemaOf(Object value) {
    if (value instanceof Struct struct) {
      return struct.schema();
    }
    return value instanceof String
        ? Schema.STRING_SCHEMA
        : value instanceof byte[] ? Schema.BYTES_SCHEMA : null;
  }
}
