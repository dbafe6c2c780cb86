package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.errors.SchemaBuilderException;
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
   * often written by hand, so this also takes the types {@code float32} and {@code float64},
   * parameters and field names that are not strings, and an empty field name.
   *
   * @throws DataException if the map describes no schema
   */
  public static Schema parseForJsonValues(Map<?, ?> json) throws IOException {
    return new SchemaParser(true).schema(TREES.valueToTree(json));
  }

  /** Goes around SchemaBuilder, which refuses a struct's default, and any in JSON form. */
  private Schema schema(JsonNode node) throws IOException {
    Schema.Type type = typeOf(node);
    List<Field> fields = type == Schema.Type.STRUCT ? fields(node.path("fields")) : null;
    Schema keys = type == Schema.Type.MAP ? schema(node.path("keys")) : null;
    Schema values =
        switch (type) {
          case ARRAY -> schema(node.path("items"));
          case MAP -> schema(node.path("values"));
          default -> null;
        };
    Map<String, String> parameters = parameters(node.path("parameters"));
    Function<@Nullable Object, Schema> withDefault =
        value ->
            new ConnectSchema(
                type,
                node.path("optional").booleanValue(),
                value,
                node.path("name").textValue(),
                node.path("version").isIntegralNumber() ? node.get("version").intValue() : null,
                node.path("doc").textValue(),
                parameters,
                fields,
                keys,
                values);
    Schema schema = withDefault.apply(null);
    return node.has("default") ? withDefault.apply(defaultOf(schema, node.get("default"))) : schema;
  }

  private Schema.Type typeOf(JsonNode node) {
    String type = node.path("type").asText();
    return switch (forJsonValues ? FLOAT_ALIASES.getOrDefault(type, type) : type) {
      case "boolean",
          "int8",
          "int16",
          "int32",
          "int64",
          "bytes",
          "string",
          "array",
          "map",
          "struct" ->
          Schema.Type.valueOf(type.toUpperCase(Locale.ROOT));
      case "float" -> Schema.Type.FLOAT32;
      case "double" -> Schema.Type.FLOAT64;
      case "" -> throw new DataException("A schema, or a part of one, has no \"type\"");
      default -> throw new DataException("Unknown schema type " + node.get("type"));
    };
  }

  private List<Field> fields(JsonNode nodes) throws IOException {
    if (!nodes.isArray()) {
      throw new DataException("A struct's schema has no array of \"fields\"");
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    for (JsonNode node : nodes) {
      if (forJsonValues ? !node.hasNonNull("field") : !node.path("field").isTextual()) {
        throw new DataException("A field in a struct's schema has no name under \"field\"");
      }
      Field field = new Field(node.get("field").asText(), fields.size(), schema(node));
      // JsonConverter refuses these two in the same words.
      if (field.name().isEmpty() && !forJsonValues) {
        throw new SchemaBuilderException("fieldName cannot be null.");
      } else if (fields.put(field.name(), field) != null) {
        throw new SchemaBuilderException(
            "Cannot create field because of field name duplication " + field.name());
      }
    }
    return List.copyOf(fields.values());
  }

  private @Nullable Map<String, String> parameters(JsonNode node) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> parameter : node.properties()) {
      if (!parameter.getValue().isTextual() && !forJsonValues) {
        throw new DataException("Schema parameter '" + parameter.getKey() + "' is not a string");
      }
      parameters.put(parameter.getKey(), parameter.getValue().asText());
    }
    return parameters.isEmpty() ? null : Collections.unmodifiableMap(parameters);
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
}
