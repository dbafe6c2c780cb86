package io.afterimage.connect.offsets;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** About how much of the heap a record holds, with the fields that are left out of its events. */
final class RecordSize {
  private static final int OF_AN_OBJECT = 40;

  /** Deeper than this a value is refused if it is kept, and the stack is safe if it is not. */
  private static final int DEPTH = 100;

  private RecordSize() {}

  /** Twice its values, since the worker keeps the bytes that it made them from. */
  static long of(SinkRecord record) {
    long bytes = of(record.key(), 0) + of(record.value(), 0);
    for (Header header : record.headers()) {
      bytes += of(header.value(), 0);
    }
    return 2 * bytes;
  }

  private static long of(@Nullable Object value, int depth) {
    long bytes = OF_AN_OBJECT;
    if (depth > DEPTH) {
      return bytes;
    } else if (value instanceof String text) {
      bytes += text.length();
    } else if (value instanceof byte[] array) {
      bytes += array.length;
    } else if (value instanceof ByteBuffer buffer) {
      bytes += buffer.remaining();
    } else if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        bytes += of(struct.get(field), depth + 1);
      }
    } else if (value instanceof Map<?, ?> map) {
      bytes += of(map.keySet(), depth) + of(map.values(), depth);
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        bytes += of(element, depth + 1);
      }
    }
    return bytes;
  }
}
