package io.afterimage.decode;

import static io.afterimage.decode.Records.change;
import static io.afterimage.decode.Records.json;
import static io.afterimage.decode.Records.typed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.decode.value.Times;
import io.afterimage.types.Kind;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import io.afterimage.types.ValueText;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnTypesTest {
  private static final String PLACEHOLDER = "__debezium_unavailable_value";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      int8    |                       |                     | -128                    | int8            | -128
      float   |                       |                     | 'NaN'                   | float32         | NaN
      int64   |                       | BIGINT UNSIGNED,20, | -1                      | decimal(20,0)   | 18446744073709551615
      string  |                       | VARCHAR,20,0        | 'a '                    | text(20)        | `a `
      string  |                       | TEXT,2147483647,0   | 'a'                     | text            | a
      string  |                       | NUMERIC,10,2        | '12.50'                 | decimal(10,2)   | 12.50
      string  |                       | NUMERIC,0,          | 'NAN'                   | decimal         | NaN
      string  |                       | BYTEA,,             | '00ff'                  | bytes           | 00ff
      string  |                       | BLOB,,              | 'AP8='                  | bytes           | 00ff
      string  |                       | BLOB,,              | '-_8='                  | bytes           | fbff
      int32   | time.Date             |                     | -719162                 | date            | 0001-01-01
      int32   | time.Date             |                     | 2146033979              | date            | infinity
      int32   | time.Date             |                     | -2147472691             | date            | -infinity
      string  | time.IsoDate          |                     | '-0043-03-15Z'          | date            | -0043-03-15
      string  | time.IsoDate          |                     | '+5877611-06-21Z'       | date            | infinity
      string  | time.IsoTimestamp     |                     | '-292275055-05-16T23:00:00Z' | timestamp  | -infinity
      int32   | time.Time             |                     | 86400000                | time(3)         | 24:00:00
      int64   | time.MicroTime        |                     | -1                      | elapsed(6)      | -00:00:00.000001
      int64   | time.NanoTime         |                     | 1                       | time(9)         | 00:00:00.000000001
      string  | time.ZonedTime        |                     | '10:00:00+02:00'        | time_tz         | 10:00:00+02:00
      int64   | time.Timestamp        |                     | 9223372036825200000     | timestamp(3)    | infinity
      int64   | time.Timestamp        |                     | -9223372036832400000    | timestamp(3)    | -infinity
      int64   | time.MicroTimestamp   | TIMESTAMP,27,4      | -100                    | timestamp(4)    | 1969-12-31T23:59:59.9999
      int64   | time.MicroTimestamp   |                     | -9223372036832400000    | timestamp(6)    | -infinity
      int64   | time.NanoTimestamp    |                     | 1                       | timestamp(9)    | 1970-01-01T00:00:00.000000001
      string  | time.ZonedTimestamp   |                     | '2026-01-01T05:30:00+05:30' | timestamp_tz | 2026-01-01T00:00:00Z
      string  | time.ZonedTimestamp   |                     | '+10000-01-01T00:00:00Z' | timestamp_tz   | +10000-01-01T00:00:00Z
      string  | time.Interval         |                     | 'P1Y-2M3DT0H-1M-0.5S'   | interval        | P10M3DT-60.5S
      int64   | time.NanoDuration     |                     | 2000                    | interval        | P0M0DT0.000002S
      int32   | time.Year             |                     | 1901                    | int32           | 1901
      string  | data.EnumSet          |                     | 'a,b'                   | text            | a,b
      string  | data.Xml              |                     | '<a/>'                  | xml             | <a/>
      """)
  void aFieldLandsInItsNaturalType(
      String type,
      String logical,
      String source,
      String value,
      String expectedType,
      String expected) {
    String schema =
        "'type':'" + type + "'" + (logical == null ? "" : ",'name':'io.debezium." + logical + "'");
    if (source != null) {
      schema +=
          ",'parameters':{'#type':'%s','#length':'%s','#scale':'%s'}"
              .formatted((Object[]) source.split(",", -1))
              .replace("#", "__debezium.source.column.");
    }
    assertReads(schema, value, expectedType, expected);
  }

  @Test
  void connectsOwnLogicalTypesAreRead() {
    String name = ",'name':'org.apache.kafka.connect.data.";
    assertReads("'type':'int32'" + name + "Date'", "-719162", "date", "0001-01-01");
    assertReads("'type':'int32'" + name + "Time'", "1", "time(3)", "00:00:00.001");
    assertReads(
        "'type':'int64'" + name + "Timestamp'", "-1", "timestamp(3)", "1969-12-31T23:59:59.999");
    assertReads(
        "'type':'bytes'"
            + name
            + "Decimal','parameters':{'scale':'-2','connect.decimal.precision':'3'}",
        "'ew=='",
        "decimal(5,0)",
        "12300");
    assertReads(
        "'type':'bytes'"
            + name
            + "Decimal','parameters':{'scale':'5','connect.decimal.precision':'3'}",
        "'ew=='",
        "decimal(5,5)",
        "0.00123");
  }

  @Test
  void structuredTimesAreRead() {
    assertReads(
        struct("StructuredZonedTime", "hour", "offsetSeconds"),
        "{'hour':24,'offsetSeconds':7200}",
        "time_tz",
        "22:00:00Z");
    assertReads(
        struct("StructuredDate", "year", "month", "day"),
        "{'year':2026,'month':2,'day':28}",
        "date",
        "2026-02-28");
    assertReads(
        struct(
            "StructuredZonedTimestamp", "year", "month", "day", "hour", "nanos", "offsetSeconds"),
        "{'year':2026,'month':1,'day':1,'hour':1,'nanos':5,'offsetSeconds':3600}",
        "timestamp_tz",
        "2026-01-01T00:00:00.000000005Z");
    assertReads(
        struct("StructuredDuration", "years", "hours"),
        "{'years':1,'hours':-1}",
        "interval",
        "P12M0DT-3600S");
  }

  @Test
  void nestedValuesBecomeArraysOrJson() {
    assertReads(
        "'type':'array','items':{'type':'string'},'parameters':{'__debezium.source.column.type':'_NUMERIC'}",
        "['1.50']",
        "decimal[]",
        "[1.50]");
    assertReads(
        "'type':'array','name':'io.debezium.data.FloatVector','items':{'type':'float'}",
        "[0.1,2]",
        "float32[]",
        "[0.1,2.0]");
    assertReads(
        "'type':'array','items':{'type':'int32','optional':true,'name':'io.debezium.time.Date'}",
        "[0,null]",
        "date[]",
        "[\"1970-01-01\",null]");
    assertReads(
        "'type':'array','items':{'type':'array','items':{'type':'int8'}}",
        "[[1],[]]",
        "json",
        "[[1],[]]");
    assertReads(
        "'type':'map','keys':{'type':'int16'},'values':{'type':'double'}",
        "[[2,0.5],[1,1]]",
        "json",
        "{\"1\":1.0,\"2\":0.5}");
    assertReads(
        "'type':'struct','fields':[{'field':'a','type':'string','optional':true,'default':'x'}]",
        "{'a':null}",
        "json",
        "{\"a\":null}");
  }

  @Test
  void theSettingSettlesBase64ThatLooksLikeHex() {
    SinkRecord record =
        typed(
            "{'field':'v','type':'string','parameters':{'__debezium.source.column.type':'BYTEA'}}",
            "c",
            null,
            "'v':'abcd'",
            "'lsn':1");
    assertThat(change(record, "binary.handling.mode=base64").after().get(1)).hasToString("69b71d");
  }

  @Property(tries = 300, seed = "11")
  void zonedTimestampsReadAsJavaReadsThem(
      @ForAll @LongRange(min = -70_000_000_000L, max = 300_000_000_000L) long seconds,
      @ForAll @LongRange(max = 999_999_999) long nanos) {
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    assertThat(Times.isoInstant(instant.toString())).isEqualTo(instant);
    assertThat(
            Times.isoInstant(
                DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atOffset(ZoneOffset.UTC))))
        .isEqualTo(instant);
  }

  static Stream<Arguments> placeholders() {
    byte[] bytes = PLACEHOLDER.getBytes(StandardCharsets.UTF_8);
    String base64 = "'" + Base64.getEncoder().encodeToString(bytes) + "'";
    String text = "'" + PLACEHOLDER + "'";
    return Stream.of(
        arguments("'type':'string','name':'io.debezium.data.Json'", text),
        arguments(
            "'type':'string','name':'io.debezium.data.Json'",
            "'{" + (text + ":" + text).replace("'", "\\'") + "}'"),
        arguments("'type':'bytes'", base64),
        arguments("'type':'string'", "'" + HexFormat.of().formatHex(bytes) + "'"),
        arguments("'type':'array','items':{'type':'string'}", "[" + text + "]"),
        arguments("'type':'array','items':{'type':'bytes'}", "[" + base64 + "]"),
        arguments("'type':'array','items':{'type':'int32'}", Arrays.toString(bytes)),
        arguments("'type':'array','items':{'type':'int64'}", Arrays.toString(bytes)),
        arguments(
            "'type':'array','items':{'type':'string','name':'io.debezium.data.Uuid'}",
            "['" + UUID.nameUUIDFromBytes(bytes) + "']"),
        arguments(
            "'type':'map','keys':{'type':'string'},'values':{'type':'string'}",
            "{" + text + ":" + text + "}"));
  }

  @ParameterizedTest
  @MethodSource("placeholders")
  void aPlaceholderIsKnownInEveryTypeWithOrWithoutASchema(String schema, String value) {
    assertThat(change(field(schema, value)).after().get(1)).isEqualTo(Missing.UNCHANGED);
    Change untyped = change(json("{'id':1}", "{'op':'u','after':{'id':1,'v':" + value + "}}"));
    assertThat(untyped.after().get(1)).isEqualTo(Missing.UNCHANGED);
    assertThat(untyped.schema().columns().get(1).type().kind()).isEqualTo(Kind.UNKNOWN);
  }

  @Test
  void theSettingChangesThePlaceholder() {
    String setting = "unavailable.value.placeholder=hex:3f3f";
    assertThat(change(field("'type':'string'", "'??'"), setting).after().get(1))
        .isEqualTo(Missing.UNCHANGED);
    assertThat(change(field("'type':'string'", "'" + PLACEHOLDER + "'"), setting).after().get(1))
        .isEqualTo(PLACEHOLDER);
  }

  @Test
  void madeUpValuesOfEveryKindLeaveADeleteBlank() {
    String fields =
        "{'field':'u','type':'string','name':'io.debezium.data.Uuid'},"
            + "{'field':'t','type':'string','name':'io.debezium.time.ZonedTimestamp'},"
            + "{'field':'d','type':'string','default':'new'},{'field':'n','type':'int32','optional':true}";
    String madeUp = "'u':'','t':'1970-01-01T00:00:00.000000Z','d':'new','n':";
    assertThat(change(typed(fields, "d", madeUp + "null", null, "'lsn':1")).hints())
        .containsExactly(Hint.BLANK_BEFORE);
    assertThat(change(typed(fields, "d", madeUp + "0", null, "'lsn':1")).hints()).isEmpty();
  }

  @Test
  void aDefaultReplacesNullOnlyOnRequest() {
    SinkRecord record = field("'type':'string','optional':true,'default':'basic'", "null");
    assertThat(change(record).after().get(1)).isNull();
    assertThat(change(record).schema().columns().get(1).defaultValue()).isEqualTo("basic");
    assertThat(change(record, "replace.null.with.default=true").after().get(1)).isEqualTo("basic");
  }

  @Test
  void typesAreInferredWithoutRoundingAndNullsShareARowSchema() {
    Decoder decoder = Records.decoder();
    String row =
        "{\"id\":1,\"f\":0.5,\"d\":0.12345678901234567890,\"b\":true,\"j\":{\"b\":[1.50],\"a\":null},\"n\":null}";
    Change first = (Change) Records.only(decoder, Records.of(null, row));
    assertThat(first.schema().columns())
        .map(column -> Types.name(column.type()))
        .containsExactly("int64", "float64", "decimal", "boolean", "json", "unknown");
    assertThat(first.after())
        .isEqualTo(
            Row.of(
                1L,
                0.5,
                new BigDecimal("0.12345678901234567890"),
                true,
                "{\"a\":null,\"b\":[1.50]}",
                null));
    Change second = (Change) Records.only(decoder, Records.of(null, row.replace("true", "null")));
    assertThat(second.schema()).isSameAs(first.schema());
  }

  @Test
  void imagesThatDifferInTypeMeetInTheWiderOne() {
    Change change =
        change(json("{'id':1}", "{'op':'u','before':{'id':1,'v':40},'after':{'id':1,'v':40.5}}"));
    assertThat(change.before().get(1)).isEqualTo(new BigDecimal("40"));
    assertThat(change.after().get(1)).isEqualTo(new BigDecimal("40.5"));
  }

  private static String struct(String name, String... parts) {
    return Stream.of(parts)
        .map(part -> "{'field':'" + part + "','type':'int32'}")
        .collect(
            Collectors.joining(
                ",", "'type':'struct','name':'io.debezium.time." + name + "','fields':[", "]"));
  }

  private static SinkRecord field(String schema, String value) {
    return typed("{'field':'v'," + schema + "}", "u", null, "'v':" + value, "'lsn':1");
  }

  private static void assertReads(
      String schema, String value, String expectedType, String expected) {
    Change change = change(field(schema, value));
    Type type = change.schema().columns().get(1).type();
    assertThat(Types.name(type)).isEqualTo(expectedType);
    assertThat(ValueText.plain(type, change.after().get(1))).isEqualTo(expected);
  }
}
