package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Reads values of one schema. All that depends on the schema alone is decided when it is made. */
final class TypedReader implements ValueReader {
  private final ValueReader present;
  private final boolean nullable;
  private final @Nullable Object nullValue;
  private final boolean nullIsDefault;

  TypedReader(Schema schema, boolean nullIsDefault) {
    this.nullIsDefault = nullIsDefault;
    this.nullValue = nullIsDefault ? schema.defaultValue() : null;
    this.nullable = schema.isOptional() || nullValue != null;
    this.present = logical(schema);
  }

  @Override
  public @Nullable Object read(JsonParser parser) throws IOException {
    if (parser.currentToken() != JsonToken.VALUE_NULL) {
      return present.read(parser);
    }
    if (!nullable) {
      throw Mismatch.at(parser, "null, but the schema requires a value");
    }
    return nullValue;
  }

  /** The value of a field that the payload leaves out. */
  @Nullable Object absent(JsonParser parser, String field) {
    if (!nullable) {
      throw Mismatch.at(parser, "lacks '" + field + "', which the schema requires");
    }
    return nullValue;
  }

  private ValueReader logical(Schema schema) {
    return switch (schema.name() == null ? "" : schema.name()) {
      case Decimal.LOGICAL_NAME -> decimal(schema);
      case Date.LOGICAL_NAME -> parser -> Date.toLogical(schema, int32(parser));
      case Time.LOGICAL_NAME -> parser -> Time.toLogical(schema, int32(parser));
      case Timestamp.LOGICAL_NAME -> parser -> Timestamp.toLogical(schema, int64(parser));
      default -> physical(schema);
    };
  }

  private ValueReader physical(Schema schema) {
    return switch (schema.type()) {
      case BOOLEAN -> TypedReader::bool;
      case INT8 -> parser -> (byte) JsonNumbers.integer(parser, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case INT16 -> parser -> (short) JsonNumbers.integer(parser, Short.MIN_VALUE, Short.MAX_VALUE);
      case INT32 -> TypedReader::int32;
      case INT64 -> TypedReader::int64;
      case FLOAT32 -> JsonNumbers::float32;
      case FLOAT64 -> JsonNumbers::float64;
      case STRING -> TypedReader::string;
      case BYTES -> TypedReader::bytes;
      case STRUCT -> new StructReader(schema, nullIsDefault);
      case ARRAY -> {
        var elements = new TypedReader(schema.valueSchema(), nullIsDefault);
        yield parser -> array(elements, parser);
      }
      case MAP -> {
        var keys = new TypedReader(schema.keySchema(), nullIsDefault);
        var values = new TypedReader(schema.valueSchema(), nullIsDefault);
        yield schema.keySchema().type() == Schema.Type.STRING
            ? parser -> object(values, parser)
            : parser -> pairs(keys, values, parser);
      }
    };
  }

  private static boolean bool(JsonParser parser) {
    if (!parser.currentToken().isBoolean()) {
      throw Mismatch.expected("a boolean", parser);
    }
    return parser.hasToken(JsonToken.VALUE_TRUE);
  }

  private static int int32(JsonParser parser) throws IOException {
    return (int) JsonNumbers.integer(parser, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  private static long int64(JsonParser parser) throws IOException {
    return JsonNumbers.integer(parser, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  private static String string(JsonParser parser) throws IOException {
    require(JsonToken.VALUE_STRING, "a string", parser);
    return parser.getText();
  }

  private static byte[] bytes(JsonParser parser) throws IOException {
    require(JsonToken.VALUE_STRING, "a base64 string", parser);
    try {
      return parser.getBinaryValue();
    } catch (JsonParseException | IllegalArgumentException e) {
      throw Mismatch.at(parser, "not valid base64");
    }
  }

  private static ValueReader decimal(Schema schema) {
    Map<String, String> parameters = schema.parameters() == null ? Map.of() : schema.parameters();
    String declared = parameters.getOrDefault(Decimal.SCALE_FIELD, "");
    boolean scaled = declared.matches("-?\\d{1,5}");
    int scale = scaled ? Integer.parseInt(declared) : 0;
    return parser -> {
      if (parser.currentToken().isNumeric()) {
        return JsonNumbers.decimal(parser);
      }
      byte[] unscaled = bytes(parser);
      if (!scaled || unscaled.length == 0) {
        throw Mismatch.at(parser, "a decimal needs at least one byte, and a scale in its schema");
      }
      return new BigDecimal(new BigInteger(unscaled), scale);
    };
  }

  private static List<@Nullable Object> array(ValueReader elements, JsonParser parser)
      throws IOException {
    require(JsonToken.START_ARRAY, "an array", parser);
    List<@Nullable Object> list = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      list.add(elements.read(parser));
    }
    return list;
  }

  private static Map<String, @Nullable Object> object(ValueReader values, JsonParser parser)
      throws IOException {
    require(JsonToken.START_OBJECT, "an object", parser);
    Map<String, @Nullable Object> map = new HashMap<>();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      map.put(key, values.read(parser));
    }
    return map;
  }

  private static Map<@Nullable Object, @Nullable Object> pairs(
      ValueReader keys, ValueReader values, JsonParser parser) throws IOException {
    require(JsonToken.START_ARRAY, "an array of pairs", parser);
    Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      require(JsonToken.START_ARRAY, "a pair", parser);
      parser.nextToken();
      Object key = keys.read(parser);
      parser.nextToken();
      map.put(key, values.read(parser));
      parser.nextToken();
      require(JsonToken.END_ARRAY, "the end of the pair", parser);
    }
    return map;
  }

  static void require(JsonToken token, String expected, JsonParser parser) {
    if (parser.currentToken() != token) {
      throw Mismatch.expected(expected, parser);
    }
  }
}
