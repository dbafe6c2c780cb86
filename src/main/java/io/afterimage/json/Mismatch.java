package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import org.apache.kafka.connect.errors.DataException;

/** Errors for JSON that does not fit its schema. They name the field, and never quote its value. */
final class Mismatch {
  private Mismatch() {}

  static DataException expected(String expected, JsonParser parser) {
    return at(parser, "expected " + expected + " but found " + kind(parser.currentToken()));
  }

  static DataException at(JsonParser parser, String problem) {
    JsonStreamContext context = parser.getParsingContext();
    String path = context.pathAsPointer().toString();
    return new DataException(
        (path.isEmpty() ? "The payload" : "Field " + path.substring(1).replace('/', '.'))
            + ": "
            + problem);
  }

  private static String kind(JsonToken token) {
    return switch (token) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "an array";
      case VALUE_STRING -> "a string";
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "a number";
      case VALUE_TRUE, VALUE_FALSE -> "a boolean";
      case VALUE_NULL -> "null";
      default -> "nothing";
    };
  }
}
