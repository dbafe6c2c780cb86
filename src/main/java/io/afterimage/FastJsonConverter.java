package io.afterimage;

import io.afterimage.config.Version;
import io.afterimage.json.JsonOptions;
import io.afterimage.json.RecordReader;
import io.afterimage.json.RecordWriter;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JsonConverter's format, but parses a schema only the first time it sees it.
 *
 * <p>It yields the same data as JsonConverter with {@code replace.null.with.default=false}, except
 * where that one alters a value in silence: NaN, the infinities, negative zero and long numbers
 * without a schema are kept, and a value that does not fit its schema is refused. A change event
 * whose schema lists only a part of its envelope is given whole, as a map of schema and payload.
 */
public final class FastJsonConverter implements Converter, Versioned {
  private JsonOptions options = JsonOptions.of(Map.of());
  private RecordReader reader = new RecordReader(options);

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return JsonOptions.definition();
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {
    options = JsonOptions.of(settings);
    reader = new RecordReader(options);
  }

  @Override
  public SchemaAndValue toConnectData(String topic, byte @Nullable [] value) {
    return value == null ? SchemaAndValue.NULL : reader.read(topic, value);
  }

  @Override
  public byte @Nullable [] fromConnectData(
      String topic, @Nullable Schema schema, @Nullable Object value) {
    return schema == null && value == null ? null : RecordWriter.write(options, schema, value);
  }
}
