package io.afterimage.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads JSON that has no schema. Maps keep their order, which is that of the source's columns. */
final class SchemalessReader implements ValueReader {
  /** Gives the numbers that JsonConverter gives, wherever that loses nothing. */
  static final SchemalessReader CONNECT = new SchemalessReader(JsonNumbers::withoutSchema);

  /** Gives every number with a fraction or an exponent as a {@code BigDecimal}. */
  static final SchemalessReader EXACT = new SchemalessReader(JsonNumbers::asWritten);

  private final ValueReader numbers;

  private SchemalessReader(ValueReader numbers) {
    this.numbers = numbers;
  }

  @Override
  public @Nullable Object read(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> array(parser);
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> numbers.read(parser);
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  private Map<String, @Nullable Object> object(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      members.put(name, read(parser));
    }
    return members;
  }

  private List<@Nullable Object> array(JsonParser parser) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(read(parser));
    }
    return elements;
  }
}
