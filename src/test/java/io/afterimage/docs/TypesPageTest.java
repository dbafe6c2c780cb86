package io.afterimage.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.cli.Cli;
import io.afterimage.config.Settings;
import io.afterimage.decode.Decoder;
import io.afterimage.dialect.Sessions;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.types.Type;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tries every cell of the two tables in docs/types.md. */
class TypesPageTest {
  private static final Page PAGE = Page.of("types");

  /** A field as the page spells it, such as {@code string as NUMERIC(12,2)}. */
  private static final Pattern FIELD =
      Pattern.compile(
          "(?<name>\\w+)(?: as (?<source>[A-Z ]+))?(?:\\((?<size>[\\d?]+)(?:,(?<scale>\\d+))?\\))?");

  /** A value in JSON, with its field's schema. */
  private record Sample(String schema, String json, boolean inKey) {
    Sample(String schema, String json) {
      this(schema, json, false);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void eachFieldGetsTheColumnTypeShown(Engine engine) {
    var dialect =
        Sessions.check("jdbc:" + engine.name().toLowerCase(Locale.ROOT) + "://127.0.0.1/unused");
    var softly = new SoftAssertions();
    for (Map<String, String> row : PAGE.section("Column types").table()) {
      assertThat(new Page(row.get("field")).names()).isNotEmpty();
      for (String field : new Page(row.get("field")).names()) {
        String created = dialect.column("v", decodedType(field), false).sqlType();
        softly
            .assertThat(created.replaceFirst(" COLLATE .*", ""))
            .as(field)
            .isEqualToIgnoringCase(row.get(heading(engine)));
      }
    }
    softly.assertAll();
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void eachOddValueIsStoredOrRefusedAsShown(Engine engine) {
    Map<String, Sample> samples = samples();
    List<Map<String, String>> rows = PAGE.section("Values beyond a destination").table();
    assertThat(rows).map(row -> row.get("value")).containsExactlyElementsOf(samples.keySet());
    StringBuilder events = new StringBuilder();
    for (int i = 0; i < rows.size(); i++) {
      events.append(event("t" + i, samples.get(rows.get(i).get("value"))));
    }

    try (TestDatabase db = engine.create()) {
      Cli replay = Cli.on(db.url(), "replay - --set=errors.tolerance=all", events.toString());
      replay.success();

      var softly = new SoftAssertions();
      for (int i = 0; i < rows.size(); i++) {
        String value = rows.get(i).get("value");
        String shown = rows.get(i).get(heading(engine));
        String found = replay.err().contains("topic t" + i + ",") ? "refused" : stored(db, "t" + i);
        String sent = "`" + samples.get(value).json().replace("\"", "") + "`";
        softly
            .assertThat(found)
            .as(value)
            .isEqualToIgnoringCase(shown.equals("kept") ? sent : shown);
      }
      softly.assertAll();
    }
  }

  private static Map<String, Sample> samples() {
    String required = "\"type\":\"double\"";
    String real = required + ",\"optional\":true";
    String text = "\"type\":\"string\",\"optional\":true";
    String date = time("int32", "Date");
    String numeric = text + ",\"parameters\":{\"__debezium.source.column.type\":\"NUMERIC\"%s}";
    String sized =
        ",\"__debezium.source.column.length\":\"12\",\"__debezium.source.column.scale\":\"2\"";
    String decimal =
        "\"type\":\"bytes\",\"name\":\"org.apache.kafka.connect.data.Decimal\","
            + "\"parameters\":{\"scale\":\"0\"}";
    Map<String, Sample> samples = new LinkedHashMap<>();
    samples.put("float NaN", new Sample(real, "\"NaN\""));
    samples.put("float NaN in a NOT NULL column", new Sample(required, "\"NaN\""));
    samples.put("float infinity", new Sample(real, "\"Infinity\""));
    samples.put("NaN in a decimal with a scale", new Sample(numeric.formatted(sized), "\"NAN\""));
    samples.put("NaN in a decimal with none", new Sample(numeric.formatted(""), "\"NAN\""));
    samples.put(
        "70 digits in a decimal whose schema has no precision",
        new Sample(decimal, "1234567891".repeat(7)));
    samples.put("date infinity", new Sample(time("string", "IsoDate"), "\"infinity\""));
    samples.put(
        "timestamp minus infinity",
        new Sample(time("int64", "MicroTimestamp"), "-9223372036832400000"));
    samples.put("the year 10000", new Sample(date, day(10_000, 1, 1)));
    samples.put("the year 300000", new Sample(date, day(300_000, 1, 1)));
    samples.put("the year 44 BC", new Sample(date, day(-43, 3, 15)));
    samples.put("the time 24:00", new Sample(time("int64", "MicroTime"), "86400000000"));
    samples.put(
        "nanoseconds in a time sent as text or a struct, with no source type",
        new Sample(time("string", "IsoTimestamp"), "\"2026-01-01T00:00:00.123456789Z\""));
    samples.put("nanoseconds in an interval", new Sample(time("int64", "NanoDuration"), "1001"));
    samples.put("text with NUL", new Sample(text, "\"a\\u0000b\""));
    samples.put("text with half a surrogate pair", new Sample(text, "\"a\\ud83d\""));
    samples.put("a key of 600 characters", new Sample(text, '"' + "k".repeat(600) + '"', true));
    samples.put("NaN in a key", new Sample(required, "\"NaN\"", true));
    return samples;
  }

  private static String time(String type, String name) {
    return "\"type\":\"%s\",\"name\":\"io.debezium.time.%s\"".formatted(type, name);
  }

  private static String day(int year, int month, int day) {
    return Long.toString(LocalDate.of(year, month, day).toEpochDay());
  }

  private static String event(String topic, Sample sample) {
    String struct = "{\"schema\":{\"type\":\"struct\",\"fields\":[%s]},\"payload\":{%s}}";
    String id = "{\"field\":\"id\",\"type\":\"int32\"}";
    String field = "{\"field\":\"v\"," + sample.schema() + "}";
    String value = "\"v\":" + sample.json();
    return "{\"topic\":\"%s\",\"key\":%s,\"value\":%s}\n"
        .formatted(
            topic,
            sample.inKey() ? struct.formatted(field, value) : struct.formatted(id, "\"id\":1"),
            struct.formatted(id + "," + field, "\"id\":1," + value));
  }

  private static String stored(TestDatabase db, String table) {
    String text = heading(db.engine()).contains("MySQL") ? "CHAR" : "TEXT";
    Object value = db.rows("SELECT CAST(v AS " + text + ") FROM " + table).get(0).get(0);
    return value == null ? "NULL" : "`" + value.toString().replace("\0", "\\u0000") + "`";
  }

  private static Type decodedType(String field) {
    Schema row = SchemaBuilder.struct().field("v", schema(field).optional().build()).build();
    Schema source = SchemaBuilder.struct().field("connector", Schema.STRING_SCHEMA).build();
    Schema envelope =
        SchemaBuilder.struct()
            .field("op", Schema.STRING_SCHEMA)
            .field("source", source)
            .field("after", row)
            .build();
    String connector = field.endsWith(" from MySQL") ? "mysql" : "postgresql";
    Struct value =
        new Struct(envelope)
            .put("op", "c")
            .put("source", new Struct(source).put("connector", connector))
            .put("after", new Struct(row));
    Decoder decoder = new Decoder(new Settings(Map.of(Settings.URL, "jdbc:sqlite::memory:")));
    var change =
        (Change) decoder.decodeAll(new SinkRecord("t", 0, null, null, envelope, value, 0)).get(0);
    return change.schema().columns().get(0).type();
  }

  private static SchemaBuilder schema(String field) {
    if (field.startsWith("array of ")) {
      return SchemaBuilder.array(schema(field.substring("array of ".length())).build());
    }
    Matcher parts = FIELD.matcher(field.replace(" from MySQL", ""));
    assertThat(parts.matches()).as(field).isTrue();
    SchemaBuilder schema = named(parts.group("name"));
    String source = parts.group("source");
    if (source == null) {
      parameter(schema, "connect.decimal.precision", parts.group("size"));
      parameter(schema, "length", parts.group("size"));
      parameter(schema, "scale", parts.group("scale"));
    } else {
      boolean time = source.startsWith("TIME");
      parameter(schema, "__debezium.source.column.type", source);
      parameter(schema, "__debezium.source.column.length", parts.group("size"));
      parameter(schema, "__debezium.source.column.scale", parts.group(time ? "size" : "scale"));
    }
    return schema;
  }

  private static void parameter(SchemaBuilder schema, String name, String value) {
    if (value != null && !value.equals("?")) {
      schema.parameter(name, value);
    }
  }

  private static SchemaBuilder named(String name) {
    String data = "io.debezium.data." + name;
    return switch (name) {
      case "boolean", "int8", "int16", "int32", "int64", "float32", "float64", "string", "bytes" ->
          SchemaBuilder.type(Schema.Type.valueOf(name.toUpperCase(Locale.ROOT)));
      case "map" -> SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.STRING_SCHEMA);
      case "struct" -> SchemaBuilder.struct().field("x", Schema.INT32_SCHEMA);
      case "Decimal" -> SchemaBuilder.bytes().name("org.apache.kafka.connect.data.Decimal");
      case "VariableScaleDecimal" -> SchemaBuilder.struct().name(data);
      case "Geometry" -> named("struct").name("io.debezium.data.geometry.Geometry");
      case "DoubleVector" -> SchemaBuilder.array(Schema.FLOAT64_SCHEMA).name(data);
      case "Bits" -> SchemaBuilder.bytes().name(data);
      case "Enum", "EnumSet", "Ltree", "Uuid", "Json", "Xml" -> SchemaBuilder.string().name(data);
      case "Year" -> SchemaBuilder.int32().name("io.debezium.time.Year");
      default -> SchemaBuilder.int64().name("io.debezium.time." + name);
    };
  }

  private static String heading(Engine engine) {
    return switch (engine) {
      case POSTGRESQL -> "PostgreSQL";
      case MYSQL, MARIADB -> "MySQL, MariaDB";
      case DUCKDB -> "DuckDB";
      case SQLITE -> "SQLite";
    };
  }
}
