package io.afterimage.decode.format;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.decode.value.Scalars;
import io.afterimage.error.BadRecordException;
import io.afterimage.json.ExactJsonParser;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads JSON that reaches the task as a string or as bytes, within the limits on a record. */
final class JsonText {
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final ExactJsonParser PARSER =
      new ExactJsonParser(RecordLimits.DEPTH, RecordLimits.BYTES);

  private JsonText() {}

  static boolean startsAnObject(Object value) {
    if (value instanceof String text) {
      return text.startsWith("{");
    }
    byte[] bytes = Scalars.isBinary(value) ? Scalars.binary(value) : null;
    return bytes != null && bytes.length > 0 && bytes[0] == '{';
  }

  static @Nullable Object parse(Object text) {
    try {
      return read(text);
    } catch (StreamConstraintsException e) {
      throw new BadRecordException(
          "The value's JSON is past a limit: it may nest "
              + RecordLimits.DEPTH
              + " levels deep, and a number may have 1000 digits.");
    } catch (IOException e) {
      JsonLocation at = e instanceof JsonProcessingException json ? json.getLocation() : null;
      throw new BadRecordException(
          "The value is not valid JSON"
              + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
              + ". Set value.converter to the format in which the topic is written.");
    }
  }

  /** What the text holds, or the text itself if it is not JSON. */
  static @Nullable Object parseOrKeep(Object text) {
    try {
      return read(text);
    } catch (IOException notJson) {
      return text;
    }
  }

  private static @Nullable Object read(Object text) throws IOException {
    if (text instanceof String string) {
      RecordLimits.checkBytes(string.length());
      return PARSER.parse(string.startsWith(BYTE_ORDER_MARK) ? string.substring(1) : string);
    }
    byte[] bytes = Scalars.binary(text);
    RecordLimits.checkBytes(bytes.length);
    return PARSER.parse(bytes);
  }
}
