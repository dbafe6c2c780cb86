package io.afterimage.types;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the JSON text that stands for an array. */
public final class JsonArrays {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonArrays() {}

  /**
   * @param verbatim whether the elements are JSON themselves, so that a string keeps its quotes
   */
  public static List<@Nullable Object> read(
      String json, boolean verbatim, Function<String, Object> reader) {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw new ValueOutOfRangeException("text that is no JSON array");
      }
      List<@Nullable Object> values = new ArrayList<>();
      for (JsonToken token; (token = parser.nextToken()) != JsonToken.END_ARRAY; ) {
        if (token.isStructStart() || (verbatim && token == JsonToken.VALUE_STRING)) {
          int start = (int) parser.currentTokenLocation().getCharOffset();
          parser.skipChildren().finishToken();
          values.add(
              reader.apply(json.substring(start, (int) parser.currentLocation().getCharOffset())));
        } else {
          values.add(token == JsonToken.VALUE_NULL ? null : reader.apply(parser.getText()));
        }
      }
      return values;
    } catch (IOException e) {
      throw new ValueOutOfRangeException("text that is no JSON array");
    }
  }
}
