package io.afterimage.decode.format;

import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.error.BadRecordException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the schema that JsonConverter writes beside a payload. */
final class JsonSchemas {
  private JsonSchemas() {}

  static Schema read(Object json) {
    return read(json, 0);
  }

  private static Schema read(@Nullable Object json, int depth) {
    RecordLimits.checkDepth(depth);
    Schema.Type type = typeOf(Fields.text(json, "type"));
    Map<String, String> parameters = new HashMap<>();
    if (Fields.get(json, "parameters") instanceof Map<?, ?> given) {
      given.forEach((name, value) -> parameters.put(String.valueOf(name), String.valueOf(value)));
    }
    Object elements = Fields.get(json, type == Schema.Type.MAP ? "values" : "items");
    // A builder would refuse the default, which stays in its JSON form as the values do.
    return new ConnectSchema(
        type,
        Boolean.TRUE.equals(Fields.get(json, "optional")),
        Fields.get(json, "default"),
        Fields.text(json, "name"),
        null,
        null,
        parameters,
        type == Schema.Type.STRUCT ? fields(json, depth) : null,
        type == Schema.Type.MAP ? read(Fields.get(json, "keys"), depth + 1) : null,
        type == Schema.Type.MAP || type == Schema.Type.ARRAY ? read(elements, depth + 1) : null);
  }

  private static List<Field> fields(@Nullable Object json, int depth) {
    if (!(Fields.get(json, "fields") instanceof List<?> described)) {
      throw malformed();
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    for (Object field : described) {
      String name = Fields.text(field, "field");
      if (name == null || fields.containsKey(name)) {
        throw malformed();
      }
      fields.put(name, new Field(name, fields.size(), read(field, depth + 1)));
    }
    return List.copyOf(fields.values());
  }

  private static Schema.Type typeOf(@Nullable String name) {
    return switch (String.valueOf(name)) {
      case "float" -> Schema.Type.FLOAT32;
      case "double" -> Schema.Type.FLOAT64;
      default ->
          Arrays.stream(Schema.Type.values())
              .filter(type -> type.getName().equals(name))
              .findAny()
              .orElseThrow(JsonSchemas::malformed);
    };
  }

  private static BadRecordException malformed() {
    return new BadRecordException(
        "The schema beside the payload is not one that JsonConverter writes. Check the producer.");
  }
}
