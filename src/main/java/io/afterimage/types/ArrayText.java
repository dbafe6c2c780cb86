package io.afterimage.types;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The text of an array of one dimension: PostgreSQL's in braces, and DuckDB's in brackets. */
public final class ArrayText {
  private ArrayText() {}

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

  /** Reads what PostgreSQL prints. */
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
