package io.afterimage.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.FastJsonConverter;
import io.afterimage.testkit.Corpus;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;

class JsonConverterEquivalenceTest {
  private static final byte[] SYNTAX = "{}[]\":,\\-.e0n \0".getBytes(UTF_8);

  private final JsonConverter stock = new JsonConverter();
  private final FastJsonConverter fast = new FastJsonConverter();

  @Property(seed = "1", tries = 1500)
  void readsWhatJsonConverterReads(
      @ForAll long seed, @ForAll boolean numeric, @ForAll boolean nullIsDefault) {
    configure(true, numeric, nullIsDefault);
    var data = new RandomData(seed);
    List<Schema> schemas = List.of(data.schema(3), data.schema(3));
    for (int which : new int[] {0, 0, 1, 0, 1, 1}) {
      Schema schema = schemas.get(which);
      assertSameReading(stock.fromConnectData("t", schema, data.value(schema)));
    }
  }

  @Property(seed = "2", tries = 1000)
  void readsWhatJsonConverterReadsWithoutSchemas(@ForAll long seed) {
    configure(false, false, false);
    var data = new RandomData(seed);
    Schema schema = data.schema(3);

    assertSameReading(stock.fromConnectData("t", schema, data.value(schema)));
  }

  @Property(seed = "3", tries = 1500)
  void writesTheBytesThatJsonConverterWrites(
      @ForAll long seed,
      @ForAll boolean schemas,
      @ForAll boolean numeric,
      @ForAll boolean nullIsDefault) {
    configure(schemas, numeric, nullIsDefault);
    var data = new RandomData(seed);
    Schema schema = data.schema(3);
    Object value = data.value(schema);

    assertThat(new String(fast.fromConnectData("t", schema, value), UTF_8))
        .isEqualTo(new String(stock.fromConnectData("t", schema, value), UTF_8));
  }

  @Example
  void readsRealEventsAsJsonConverterDoes() throws IOException {
    var json = new ObjectMapper();
    for (Corpus corpus : Corpus.all()) {
      configure(!corpus.name().equals("pg-schemaless"), false, false);
      for (String line : corpus.eventLines()) {
        // JsonConverter reads these as zero.
        JsonNode record = json.readTree(line.replaceAll("\"(NaN|-Infinity)\"", "1.5"));
        for (JsonNode part : List.of(record.get("key"), record.get("value"))) {
          assertSameReading(part.isNull() ? null : json.writeValueAsBytes(part));
        }
      }
    }
  }

  /** Whatever the damage: a DataException or a valid value, and the cache has no say in which. */
  @Property(seed = "4", tries = 1500)
  void brokenInputIsRefusedCleanlyOrReadAsJsonConverterReadsIt(@ForAll long seed) {
    configure(true, seed % 2 == 0, false);
    var data = new RandomData(seed);
    var random = new Random(seed);
    Schema schema = data.schema(3);
    byte[] intact = stock.fromConnectData("t", schema, data.value(schema));
    for (int round = 0; round < 12; round++) {
      assertSameReading(intact);
      byte[] broken = damage(intact, random);
      var cold = new FastJsonConverter();
      cold.configure(Map.of("schemas.enable", true), false);

      Optional<Object> read = attempt(fast, broken);

      assertThat(read).isEqualTo(attempt(cold, broken));
      if (read.isPresent()) {
        // We alone take a whole number that is written as a float, such as 1e3, for a time.
        assertThat(attempt(stock, broken)).isIn(read, Optional.empty());
      }
    }
  }

  private static byte[] damage(byte[] intact, Random random) {
    byte[] bytes = intact.clone();
    // Half of the damage goes near the end, where the payload is.
    int at = bytes.length - 1 - random.nextInt(random.nextBoolean() ? bytes.length : 20);
    switch (random.nextInt(5)) {
      case 0 -> bytes[at] = (byte) random.nextInt();
      case 1 -> bytes[at] = SYNTAX[random.nextInt(SYNTAX.length)];
      case 2 -> bytes = Arrays.copyOf(bytes, at);
      case 3 -> System.arraycopy(intact, at, bytes, at / 2, bytes.length - at);
      default -> {
        bytes = Arrays.copyOf(bytes, bytes.length - 1);
        System.arraycopy(intact, at + 1, bytes, at, bytes.length - at);
      }
    }
    return bytes;
  }

  private static Optional<Object> attempt(Converter converter, byte[] json) {
    try {
      return Optional.of(comparable(converter.toConnectData("t", json)));
    } catch (DataException refused) {
      return Optional.empty();
    }
  }

  private void configure(boolean schemas, boolean numeric, boolean nullIsDefault) {
    Map<String, ?> settings =
        Map.of(
            "schemas.enable", schemas,
            "decimal.format", numeric ? "numeric" : "base64",
            "replace.null.with.default", nullIsDefault);
    stock.configure(settings, false);
    fast.configure(settings, false);
  }

  private void assertSameReading(byte[] json) {
    assertThat(comparable(fast.toConnectData("t", json)))
        .as(() -> json == null ? "null" : new String(json, UTF_8))
        .isEqualTo(comparable(stock.toConnectData("t", json)));
  }

  /** The value with its byte arrays spelt out, since lists and maps compare those by identity. */
  private static Object comparable(Object value) {
    if (value instanceof SchemaAndValue data) {
      return Arrays.asList(data.schema(), comparable(data.value()));
    }
    if (value instanceof Struct struct) {
      struct.validate();
      return List.of(
          struct.schema(),
          struct.schema().fields().stream()
              .map(Field::name)
              .map(name -> comparable(struct.getWithoutDefault(name)))
              .toList());
    }
    if (value instanceof List<?> list) {
      return list.stream().map(JsonConverterEquivalenceTest::comparable).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new HashMap<>();
      map.forEach((key, element) -> copy.put(key, comparable(element)));
      return copy;
    }
    return value instanceof byte[] bytes
        ? List.of("bytes", HexFormat.of().formatHex(bytes))
        : value;
  }
}
