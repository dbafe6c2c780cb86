package io.afterimage.decode.format;

import io.afterimage.decode.value.Fields;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A key or a value with its schema. Under a schema the value may still be in its JSON form. */
public record Payload(@Nullable Schema schema, @Nullable Object value) {
  public static final Payload NONE = new Payload(null, null);

  private static final Set<String> WRAPPER = Set.of("schema", "payload");

  /** What an object with nothing but a {@code payload} holds; null for any other value. */
  @Nullable Payload inside() {
    return Fields.has(value, "payload") && Fields.hasOnly(value, WRAPPER)
        ? new Payload(Fields.structSchema(schema, "payload"), Fields.get(value, "payload"))
        : null;
  }
}
