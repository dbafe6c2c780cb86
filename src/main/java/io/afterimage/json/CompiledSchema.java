package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A schema, or the lack of one, with the reader of its payloads. */
record CompiledSchema(@Nullable Schema schema, ValueReader reader) {
  static final CompiledSchema NONE = new CompiledSchema(null, SchemalessReader.CONNECT);

  static CompiledSchema of(byte[] json, int start, int end, boolean nullIsDefault)
      throws IOException {
    Schema schema = SchemaParser.parse(json, start, end);
    return schema == null
        ? NONE
        : new CompiledSchema(schema, new TypedReader(schema, nullIsDefault));
  }

  /** Reads the one value that the bytes hold. */
  SchemaAndValue read(byte[] json, int start, int end) throws IOException {
    try (JsonParser parser = Json.FACTORY.createParser(json, start, end - start)) {
      if (parser.nextToken() == null) {
        if (schema != null) {
          throw new DataException("The payload is empty");
        }
        return SchemaAndValue.NULL;
      }
      Object value = reader.read(parser);
      if (parser.nextToken() != null) {
        throw new DataException("More follows the record's one JSON value");
      }
      return new SchemaAndValue(schema, value);
    }
  }
}
