package io.afterimage.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.FastJsonConverter;
import io.afterimage.change.Change;
import io.afterimage.change.Event;
import io.afterimage.testkit.Corpus;
import io.apicurio.registry.resolver.ParsedSchema;
import io.apicurio.registry.resolver.SchemaLookupResult;
import io.apicurio.registry.resolver.SchemaParser;
import io.apicurio.registry.resolver.SchemaResolver;
import io.apicurio.registry.resolver.data.Record;
import io.apicurio.registry.resolver.strategy.ArtifactReference;
import io.apicurio.registry.resolver.strategy.ArtifactReferenceResolverStrategy;
import io.apicurio.registry.rest.client.RegistryClient;
import io.apicurio.registry.utils.converter.AvroConverter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The captures, written to Avro bytes and read back by Apicurio's converter. */
class AvroTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg-basic",
        "pg-types",
        "pg-types-other-modes",
        "pg-default-identity",
        "pg-transactions",
        "pg-truncate",
        "pg-unwrapped",
        "pg-schema-change",
        "mysql-basic"
      })
  void avroDecodesToTheSameEventsAsJson(String capture) {
    List<SinkRecord> json = Records.captured(Corpus.of(capture), new FastJsonConverter());
    Converter keys = converter(true);
    Converter values = converter(false);
    List<SinkRecord> avro = new ArrayList<>();
    for (SinkRecord record : json) {
      SchemaAndValue key = throughAvro(keys, record.topic(), record.keySchema(), record.key());
      SchemaAndValue value =
          throughAvro(values, record.topic(), record.valueSchema(), record.value());
      avro.add(
          record.newRecord(
              record.topic(),
              record.kafkaPartition(),
              key.schema(),
              key.value(),
              value.schema(),
              value.value(),
              null));
    }
    assertThat(Records.decodeAll(avro))
        .map(AvroTest::inFull)
        .containsExactlyElementsOf(Records.decodeAll(json).stream().map(AvroTest::inFull).toList());
  }

  private static Object inFull(Event event) {
    return event instanceof Change change
        ? Arrays.asList(change.schema(), change.before(), change.after(), change)
        : event;
  }

  private static SchemaAndValue throughAvro(
      Converter converter, String topic, Schema schema, Object value) {
    return converter.toConnectData(topic, converter.fromConnectData(topic, schema, value));
  }

  private static Converter converter(boolean isKey) {
    Converter converter = new AvroConverter<>();
    converter.configure(
        Map.of(
            "apicurio.registry.schema-resolver",
            new MemoryRegistry(),
            "apicurio.registry.headers.enabled",
            "false"),
        isKey);
    return converter;
  }

  /** Stands in for the registry's server, which only gives each schema a number. */
  private static final class MemoryRegistry
      implements SchemaResolver<org.apache.avro.Schema, Object> {
    private final List<ParsedSchema<org.apache.avro.Schema>> schemas = new ArrayList<>();
    private final IdentityHashMap<org.apache.avro.Schema, Integer> numbers =
        new IdentityHashMap<>();
    private SchemaParser<org.apache.avro.Schema, Object> parser;

    @Override
    public void configure(
        Map<String, ?> settings, SchemaParser<org.apache.avro.Schema, Object> parser) {
      this.parser = parser;
    }

    @Override
    public SchemaLookupResult<org.apache.avro.Schema> resolveSchema(Record<Object> data) {
      var avro = ((org.apache.avro.generic.GenericContainer) data.payload()).getSchema();
      if (numbers.putIfAbsent(avro, schemas.size()) == null) {
        schemas.add(parser.getSchemaFromData(data));
      }
      return numbered(numbers.get(avro));
    }

    @Override
    public SchemaLookupResult<org.apache.avro.Schema> resolveSchemaByArtifactReference(
        ArtifactReference reference) {
      return numbered(reference.getGlobalId().intValue());
    }

    private SchemaLookupResult<org.apache.avro.Schema> numbered(int number) {
      return SchemaLookupResult.<org.apache.avro.Schema>builder()
          .globalId(number)
          .parsedSchema(schemas.get(number))
          .build();
    }

    @Override
    public SchemaParser<org.apache.avro.Schema, Object> getSchemaParser() {
      return parser;
    }

    @Override
    public void setClient(RegistryClient client) {}

    @Override
    public void setArtifactResolverStrategy(
        ArtifactReferenceResolverStrategy<org.apache.avro.Schema, Object> strategy) {}

    @Override
    public void reset() {}

    @Override
    public void close() {}
  }
}
