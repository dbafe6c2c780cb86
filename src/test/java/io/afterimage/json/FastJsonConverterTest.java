package io.afterimage.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.FastJsonConverter;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes beyond JsonConverter. JSON in these tests is written with apostrophes for quotes. */
class FastJsonConverterTest {
  private static final String PAIR =
      "{'type':'struct','fields':[{'field':'a','type':'int32'},"
          + "{'field':'b','type':'string','optional':true,'default':'x'}]}";

  private final FastJsonConverter converter = new FastJsonConverter();

  @Test
  void sameSchemaBytesGiveTheSameInstance() {
    Schema first = read(PAIR, "{'a':1}").schema();
    read("{'type':'int8'}", "1");

    assertThat(read(PAIR, "{'a':2}").schema()).isSameAs(first);
    assertThat(read(PAIR, "{'a':3}").schema()).isSameAs(first);
  }

  @Test
  void cacheDropsTheLeastRecentlyUsedSchema() {
    converter.configure(Map.of("schemas.cache.size", "2"), false);
    Schema kept = documented("kept");
    Schema dropped = documented("dropped");
    documented("kept");
    documented("third");

    assertThat(documented("kept")).isSameAs(kept);
    assertThat(documented("dropped")).isNotSameAs(dropped).isEqualTo(dropped);
  }

  @Test
  void cacheIsBoundedByBytesToo() {
    String half = "x".repeat(SchemaCache.MAX_BYTES / 2);
    Schema first = documented(half + 1);
    documented(half + 2);

    assertThat(documented(half + 1)).isNotSameAs(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NaN", "Infinity", "-Infinity", "-0.0"})
  void floatsThatJsonConverterZeroesAreKept(double value) {
    assertThat(roundTrip(Schema.FLOAT64_SCHEMA, value)).isEqualTo(value);
    assertThat(roundTrip(Schema.FLOAT32_SCHEMA, (float) value)).isEqualTo((float) value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"9223372036854775808", "0.12345678901234567891", "1e400", "1e-400"})
  void numbersThatNoLongOrDoubleHoldsAreKeptWithoutASchema(String number) {
    assertThat(read(number).value()).isEqualTo(new BigDecimal(number));
    assertThat(roundTrip(null, new BigDecimal(number))).isEqualTo(new BigDecimal(number));
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "int8, 777",
        "int32, 7777777777",
        "int64, 77777777777777777777",
        "int32, 777.5",
        "int64, '777'",
        "float, 777e77",
        "double, '777'",
        "boolean, 777",
        "string, 777",
        "bytes, '777!'",
        "string, null"
      })
  void valueThatDoesNotFitIsRefusedByFieldAndNotQuoted(String type, String value) {
    String schema = "{'type':'struct','fields':[{'field':'total','type':'" + type + "'}]}";

    assertThatThrownBy(() -> read(schema, "{'total':" + value + "}"))
        .isInstanceOf(DataException.class)
        .hasMessageStartingWith("Field total: ")
        .hasMessageNotContaining("777")
        .hasNoCause();
  }

  @Test
  void fieldsAndEnvelopeMayComeInAnyOrder() {
    Struct struct =
        (Struct) read(" {'payload' : {'b':'y','z':[{}],'a':1}, 'schema' : " + PAIR + "}\n").value();

    assertThat(struct).isEqualTo(read(PAIR, "{'a':1,'b':'y'}").value());
    assertThatThrownBy(() -> read(PAIR, "{'b':'y'}")).hasMessageContaining("lacks 'a'");
  }

  @Test
  void nullStaysNullUnlessAskedOtherwise() {
    assertThat(((Struct) read(PAIR, "{'a':1,'b':null}").value()).getWithoutDefault("b")).isNull();
  }

  @Test
  void schemasEnableIsHonouredWhereSet() {
    String envelope = "{'schema':{'type':'int8'},'payload':1}";
    assertThat(read(envelope).value()).isEqualTo((byte) 1);
    assertThat(read("{'schema':'public','payload':1}").schema()).isNull();

    converter.configure(Map.of("schemas.enable", "false"), true);
    assertThat(read(envelope).value())
        .isEqualTo(Map.of("schema", Map.of("type", "int8"), "payload", 1L));

    converter.configure(Map.of("schemas.enable", "true"), true);
    assertThatThrownBy(() -> read("{'id':1}")).hasMessageContaining("schemas.enable");
  }

  @Test
  void configuredSchemaServesBarePayloads() {
    converter.configure(Map.of("schema.content", PAIR.replace('\'', '"')), false);

    assertThat(((Struct) read("{'a':4}").value()).getInt32("a")).isEqualTo(4);
  }

  @Test
  void inputPastALimitIsRefused() {
    assertThat(read("[".repeat(200) + "]".repeat(200)).value()).isNotNull();
    assertThatThrownBy(() -> read("[".repeat(100_000))).hasMessageContaining("200 levels");
    assertThatThrownBy(() -> read("{'type':'array','items':".repeat(100_000), "1"))
        .hasMessageContaining("200 levels");
    assertThatThrownBy(() -> read("9".repeat(100_000))).hasMessageContaining("1000 digits");
    assertThatThrownBy(() -> read("1e999999999")).hasMessageContaining("exponent");
  }

  private Object roundTrip(Schema schema, Object value) {
    return converter.toConnectData("t", converter.fromConnectData("t", schema, value)).value();
  }

  private Schema documented(String doc) {
    return read("{'type':'int8','doc':'" + doc + "'}", "1").schema();
  }

  private SchemaAndValue read(String schema, String payload) {
    return read("{'schema':" + schema + ",'payload':" + payload + "}");
  }

  private SchemaAndValue read(String json) {
    return converter.toConnectData("t", json.replace('\'', '"').getBytes(UTF_8));
  }
}
