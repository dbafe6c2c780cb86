package io.afterimage.schema.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.ColumnDefinition.Place;
import io.afterimage.schema.layout.TableDefinition.Tables;
import io.afterimage.sql.TableName;
import io.afterimage.types.Column;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A definition as the catalog stores it. The members' names are part of the stored format. */
final class DefinitionJson {
  private static final ObjectMapper JSON = new ObjectMapper();

  private DefinitionJson() {}

  static String write(TableDefinition table) {
    ObjectNode json = JSON.createObjectNode();
    Tables tables = table.tables();
    json.put("schema", tables.state().schema());
    json.put("state", tables.state().name());
    json.put("adopted", table.adopted());
    json.put("history", tables.history());
    json.put("changelog", tables.changelog() == null ? null : tables.changelog().name());
    json.put("lastChanges", tables.lastChanges() == null ? null : tables.lastChanges().name());
    tables.views().stream().map(TableName::name).forEach(json.putArray("views")::add);
    table.key().forEach(json.putArray("key")::add);
    ArrayNode formerKeys = json.putArray("formerKeys");
    table.formerKeys().forEach(key -> key.stream().sorted().forEach(formerKeys.addArray()::add));
    ArrayNode columns = json.putArray("columns");
    table.columns().forEach(column -> write(column, columns.addObject()));
    return json.toString();
  }

  private static void write(ColumnDefinition definition, ObjectNode json) {
    Column column = definition.column();
    json.put("name", column.name());
    if (definition.isSetAside()) {
      json.put("source", definition.source());
    }
    json.put("type", Types.name(column.type()));
    if (column.defaultValue() != null) {
      json.set("default", DefaultJson.write(column.type(), column.defaultValue()));
    }
    json.put("state", definition.placed().state());
    definition.placed().log().forEach(json.putArray("log")::add);
    flag(json, "optional", column.optional());
    flag(json, "relaxed", definition.relaxed());
    flag(json, "guessed", definition.guessed());
    flag(json, "found", definition.placed().found());
    if (definition.plainIds() != null) {
      new TreeMap<>(definition.plainIds()).forEach(json.putObject("plainIds")::put);
    }
  }

  private static void flag(ObjectNode json, String name, boolean set) {
    if (set) {
      json.put(name, true);
    }
  }

  static TableDefinition read(String name, String text) {
    try {
      JsonNode json = JSON.readTree(text);
      String schema = json.path("schema").textValue();
      Tables tables =
          new Tables(
              new TableName(schema, json.required("state").asText()),
              json.required("history").asBoolean(),
              table(schema, json.path("changelog")),
              table(schema, json.path("lastChanges")),
              list(json.path("views"), view -> new TableName(schema, view.asText())));
      return new TableDefinition(
          name,
          tables,
          json.path("adopted").asBoolean(),
          list(json.required("columns"), DefinitionJson::column),
          list(json.required("key"), JsonNode::asInt),
          list(json.path("formerKeys"), key -> Set.copyOf(list(key, JsonNode::asText))));
    } catch (JsonProcessingException | IllegalArgumentException damaged) {
      throw new OperatorException(
          "The definition of table %s in %s cannot be read (%s). Restore that row from a backup."
              .formatted(name, CatalogRows.TABLES, Objects.toString(damaged.getMessage())));
    }
  }

  private static ColumnDefinition column(JsonNode json) {
    String name = json.required("name").asText();
    Type type = Types.parse(json.required("type").asText());
    Object fallback = DefaultJson.read(type, json.path("default"));
    return new ColumnDefinition(
        json.path("source").asText(name),
        new Column(name, type, json.path("optional").asBoolean(), fallback),
        json.path("relaxed").asBoolean(),
        json.path("guessed").asBoolean(),
        JSON.convertValue(json.get("plainIds"), new TypeReference<Map<String, String>>() {}),
        new Place(
            json.required("state").asText(),
            list(json.required("log"), JsonNode::asText),
            json.path("found").asBoolean()));
  }

  private static @Nullable TableName table(@Nullable String schema, JsonNode name) {
    return name.isTextual() ? new TableName(schema, name.asText()) : null;
  }

  private static <T> List<T> list(JsonNode array, Function<JsonNode, T> element) {
    List<T> list = new ArrayList<>();
    array.forEach(each -> list.add(element.apply(each)));
    return List.copyOf(list);
  }
}
