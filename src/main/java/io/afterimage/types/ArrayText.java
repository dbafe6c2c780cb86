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

/** The text of an array: PostgreSQL's in braces, DuckDB's in brackets, and JSON's. */
public final class ArrayText {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private ArrayText() {}

  /**
   * Writes an array such as {@code {"a",NULL}}.
   *
   * @param writer gives a {@code String}, a {@code Long} or null for each element
   */
  public static String write(char open, List<?> values, Function<Object, ?> writer, char close) {
    StringBuilder text = new StringBuilder(2 + 16 * values.size()).append(open);
    for (Object value : values) {
      if (text.length() > 1) {
        text.append(',');
      }
      Object element = value == null ? null : writer.apply(value);
      if (element instanceof String string) {
        boolean plain = string.indexOf('"') < 0 && string.indexOf('\\') < 0;
        text.append('"')
            .append(plain ? string : string.replace("\\", "\\\\").replace("\"", "\\\""))
            .append('"');
      } else if (element instanceof Long number) {
        text.append(number.longValue());
      } else {
        text.append("NULL");
      }
    }
    return text.append(close).toString();
  }

  /**
   * Reads a JSON array.
   *
   * @param verbatim whether the elements are JSON themselves, so that a string keeps its quotes
   */
  public static List<@Nullable Object> readJson(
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

  /** Reads what PostgreSQL prints for an array of one dimension. */
  public static List<@Nullable Object> read(String text, Function<String, Object> reader) {
    List<@Nullable Object> values = new ArrayList<>();
    StringBuilder element = new StringBuilder();
    for (int at = text.indexOf('{') + 1; at < text.length() - 1; at++) {
      element.setLength(0);
      if (text.charAt(at) == '{') {
        throw new ValueOutOfRangeException("an array of several dimensions");
      }
      boolean quoted = text.charAt(at) == '"';
      if (quoted) {
        for (at++; text.charAt(at) != '"'; at++) {
          element.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
        }
        at++;
      } else {
        for (; text.charAt(at) != ',' && text.charAt(at) != '}'; at++) {
          element.append(text.charAt(at));
        }
      }
      values.add(
          !quoted && "NULL".contentEquals(element) ? null : reader.apply(element.toString()));
    }
    return values;
  }
}
