package io.afterimage.decode.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.decode.value.Scalars;
import io.afterimage.error.BadRecordException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Parses JSON that arrives as a string or as bytes, without rounding any number. */
public final class JsonText {
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final ObjectReader READER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(RecordLimits.DEPTH)
                          .maxStringLength(RecordLimits.BYTES)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readerFor(Object.class);

  private JsonText() {}

  public static boolean isText(@Nullable Object value) {
    return value instanceof String || Scalars.isBinary(value);
  }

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

  static @Nullable Object parseOr(Object text, Object otherwise) {
    try {
      return read(text);
    } catch (IOException e) {
      return otherwise;
    }
  }

  private static @Nullable Object read(Object text) throws IOException {
    try {
      if (text instanceof String string) {
        RecordLimits.checkBytes(string.length());
        return READER.readValue(
            string.indexOf(BYTE_ORDER_MARK) == 0 ? string.substring(1) : string);
      }
      byte[] bytes = Scalars.binary(text);
      RecordLimits.checkBytes(bytes.length);
      return READER.readValue(bytes);
    } catch (NumberFormatException e) {
      throw new IOException("A number is out of range", e);
    }
  }
}
