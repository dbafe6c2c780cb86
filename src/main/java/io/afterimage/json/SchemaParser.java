package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Reads JsonConverter's notation for schemas. It runs once for each schema, so it uses a tree. */
final class SchemaParser {
  private static final ObjectMapper TREES =
      JsonMapper.builder(Json.FACTORY.copy())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private SchemaParser() {}

  /** The schema in the given bytes, or null where they say {@code null}. */
  static @Nullable Schema parse(byte[] json, int start, int end) throws IOException {
    JsonNode tree = TREES.readTree(json, start, end - start);
    return tree.isNull() ? null : schema(tree);
  }

  private static Schema schema(JsonNode node) throws IOException {
    SchemaBuilder builder = ofType(node);
    if (node.path("optional").booleanValue()) {
      builder.optional();
    }
    builder.name(node.path("name").textValue()).doc(node.path("doc").textValue());
    if (node.path("version").isIntegralNumber()) {
      builder.version(node.get("version").intValue());
    }
    for (Map.Entry<String, JsonNode> parameter : node.path("parameters").properties()) {
      if (!parameter.getValue().isTextual()) {
        throw new DataException("Schema parameter '" + parameter.getKey() + "' is not a string");
      }
      builder.parameter(parameter.getKey(), parameter.getValue().textValue());
    }
    Schema schema = builder.build();
    return node.has("default") ? withDefault(schema, node.get("default")) : schema;
  }

  private static SchemaBuilder ofType(JsonNode node) throws IOException {
    return switch (node.path("type").asText()) {
      case "boolean" -> SchemaBuilder.bool();
      case "int8" -> SchemaBuilder.int8();
      case "int16" -> SchemaBuilder.int16();
      case "int32" -> SchemaBuilder.int32();
      case "int64" -> SchemaBuilder.int64();
      case "float" -> SchemaBuilder.float32();
      case "double" -> SchemaBuilder.float64();
      case "bytes" -> SchemaBuilder.bytes();
      case "string" -> SchemaBuilder.string();
      case "array" -> SchemaBuilder.array(schema(node.path("items")));
      case "map" -> SchemaBuilder.map(schema(node.path("keys")), schema(node.path("values")));
      case "struct" -> struct(node.path("fields"));
      case "" -> throw new DataException("A schema, or a part of one, has no \"type\"");
      default -> throw new DataException("Unknown schema type " + node.get("type"));
    };
  }

  private static SchemaBuilder struct(JsonNode fields) throws IOException {
    if (!fields.isArray()) {
      throw new DataException("A struct's schema has no array of \"fields\"");
    }
    SchemaBuilder struct = SchemaBuilder.struct();
    for (JsonNode field : fields) {
      if (!field.path("field").isTextual()) {
        throw new DataException("A field in a struct's schema has no name under \"field\"");
      }
      struct.field(field.get("field").textValue(), schema(field));
    }
    return struct;
  }

  /** Goes around SchemaBuilder, which refuses every default for a struct. */
  private static Schema withDefault(Schema schema, JsonNode node) throws IOException {
    Object value;
    try (JsonParser parser = node.traverse()) {
      parser.nextToken();
      value = new TypedReader(schema, /* nullIsDefault= */ false).read(parser);
    } catch (DataException e) {
      throw new DataException("A default in the schema does not fit its type " + schema.type(), e);
    }
    Schema.Type type = schema.type();
    return new ConnectSchema(
        type,
        schema.isOptional(),
        value,
        schema.name(),
        schema.version(),
        schema.doc(),
        schema.parameters(),
        type == Schema.Type.STRUCT ? schema.fields() : null,
        type == Schema.Type.MAP ? schema.keySchema() : null,
        type == Schema.Type.MAP || type == Schema.Type.ARRAY ? schema.valueSchema() : null);
  }
}
