package io.afterimage.decode.format;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A key or a value with its schema. Under a schema the value may still be in its JSON form. */
public record Payload(@Nullable Schema schema, @Nullable Object value) {
  public static final Payload NONE = new Payload(null, null);
}
