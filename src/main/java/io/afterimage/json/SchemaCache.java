package io.afterimage.json;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compiled schemas by their bytes, least recently used out first, bounded by count and by size. It
 * also remembers how each topic's last record began, since the next nearly always begins the same.
 */
final class SchemaCache {
  static final int MAX_BYTES = 16 << 20;

  /** All the bytes of a record in front of its payload, and the schema that they describe. */
  static final class Opening {
    final byte[] bytes;
    final CompiledSchema schema;

    private Opening(byte[] bytes, CompiledSchema schema) {
      this.bytes = bytes;
      this.schema = schema;
    }
  }

  private final int maxSchemas;
  private final boolean nullIsDefault;
  private final Map<ByteBuffer, Opening> byBytes = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, Opening> lastOfTopic = new HashMap<>();
  private long bytes;

  SchemaCache(int maxSchemas, boolean nullIsDefault) {
    this.maxSchemas = maxSchemas;
    this.nullIsDefault = nullIsDefault;
  }

  /** The opening of the topic's last record, if this record has it too. */
  synchronized @Nullable Opening recognise(String topic, byte[] json) {
    Opening last = lastOfTopic.get(topic);
    if (last == null || json.length <= last.bytes.length) {
      return null;
    }
    int length = last.bytes.length;
    return Arrays.equals(json, 0, length, last.bytes, 0, length) ? last : null;
  }

  synchronized CompiledSchema get(String topic, byte[] json, Envelope envelope) throws IOException {
    boolean schemaFirst = envelope.schemaStart() < envelope.payloadStart();
    byte[] key =
        schemaFirst
            ? Arrays.copyOf(json, envelope.payloadStart())
            : Arrays.copyOfRange(json, envelope.schemaStart(), envelope.schemaEnd());
    Opening opening = byBytes.get(ByteBuffer.wrap(key));
    if (opening == null) {
      opening =
          new Opening(
              key,
              CompiledSchema.of(json, envelope.schemaStart(), envelope.schemaEnd(), nullIsDefault));
      byBytes.put(ByteBuffer.wrap(key), opening);
      bytes += key.length;
    }
    if (schemaFirst) {
      lastOfTopic.put(topic, opening);
    }
    evict();
    return opening.schema;
  }

  private void evict() {
    var oldestFirst = byBytes.values().iterator();
    while (byBytes.size() > maxSchemas || bytes > MAX_BYTES) {
      Opening oldest = oldestFirst.next();
      oldestFirst.remove();
      bytes -= oldest.bytes.length;
      lastOfTopic.values().removeIf(oldest::equals);
    }
    // Topics may share a schema, so there can be many more of them than schemas.
    if (lastOfTopic.size() > 16L * maxSchemas) {
      lastOfTopic.clear();
    }
  }
}
