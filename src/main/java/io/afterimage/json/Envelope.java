package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where the two parts of {@code {"schema": ..., "payload": ...}} lie in a record's bytes. */
record Envelope(int schemaStart, int schemaEnd, int payloadStart, int payloadEnd) {

  /** The parts, or null if the record is any other JSON. */
  static @Nullable Envelope find(byte[] json) throws IOException {
    int schemaStart = 0;
    int schemaEnd = 0;
    int payloadStart = 0;
    int payloadEnd = 0;
    try (JsonParser parser = Json.FACTORY.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return null;
      }
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken token = parser.nextToken();
        int start = (int) parser.currentTokenLocation().getByteOffset();
        boolean mayBeSchema = token == JsonToken.START_OBJECT || token == JsonToken.VALUE_NULL;
        if (name.equals("schema") && schemaEnd == 0 && mayBeSchema) {
          schemaStart = start;
          schemaEnd = skipValue(parser);
        } else if (name.equals("payload") && payloadEnd == 0) {
          payloadStart = start;
          payloadEnd = skipValue(parser);
        } else {
          return null;
        }
      }
      return schemaEnd == 0 || payloadEnd == 0 || parser.nextToken() != null
          ? null
          : new Envelope(schemaStart, schemaEnd, payloadStart, payloadEnd);
    }
  }

  private static int skipValue(JsonParser parser) throws IOException {
    parser.skipChildren();
    parser.finishToken();
    return (int) parser.currentLocation().getByteOffset();
  }
}
