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
public final class SchemaParser {
  private static final Map<String, String> FLOAT_ALIASES =
      Map.of("float32", "float", "float64", "double");
  private static final ObjectMapper TREES =
      JsonMapper.builder(Json.FACTORY.copy())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** Whether the schema's payloads stay in their JSON form, as its defaults then must. */
  private final boolean forJsonValues;

  private SchemaParser(boolean forJsonValues) {
    this.forJsonValues = forJsonValues;
  }

  /** The schema in the given bytes, or null where they say {@code null}. */
  static @Nullable Schema parse(byte[] json, int start, int end) throws IOException {
    JsonNode tree = TREES.readTree(json, start, end - start);
    return tree.isNull() ? null : new SchemaParser(false).schema(tree);
  }

  /**
   * Reads a schema that was parsed along with its payload into maps and lists. Such schemas are
   * often written by hand, so this also takes the types {@code float32} and {@code float64}, and
   * parameters that are not strings.
   *
   * @throws DataException if the map describes no schema
   */
  public static Schema parseForJsonValues(Map<?, ?> json) throws IOException {
    return new SchemaParser(true).schema(TREES.valueToTree(json));
  }

  private Schema schema(JsonNode node) throws IOException {
    SchemaBuilder builder = ofType(node);
    if (node.path("optional").booleanValue()) {
      builder.optional();
    }
    builder.name(node.path("name").textValue()).doc(node.path("doc").textValue());
    if (node.path("version").isIntegralNumber()) {
      builder.version(node.get("version").intValue());
    }
    for (Map.Entry<String, JsonNode> parameter : node.path("parameters").properties()) {
      if (!parameter.getValue().isTextual() && !forJsonValues) {
        throw new DataException("Schema parameter '" + parameter.getKey() + "' is not a string");
      }
      builder.parameter(parameter.getKey(), parameter.getValue().asText());
    }
    Schema schema = builder.build();
    return node.has("default")
        ? withDefault(schema, defaultOf(schema, node.get("default")))
        : schema;
  }

  private SchemaBuilder ofType(JsonNode node) throws IOException {
    String type = node.path("type").asText();
    return switch (forJsonValues ? FLOAT_ALIASES.getOrDefault(type, type) : type) {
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

  private SchemaBuilder struct(JsonNode fields) throws IOException {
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

  private @Nullable Object defaultOf(Schema schema, JsonNode node) throws IOException {
    try (JsonParser parser = node.traverse()) {
      parser.nextToken();
      return forJsonValues
          ? SchemalessReader.EXACT.read(parser)
          : new TypedReader(schema, /* nullIsDefault= */ false).read(parser);
    } catch (DataException e) {
      throw new DataException("A default in the schema does not fit its type " + schema.type(), e);
    }
  }

  /** Goes around SchemaBuilder, which refuses a struct's default, and any in JSON form. */
  private static Schema withDefault(Schema schema, @Nullable Object value) {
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
