package io.afterimage.decode.row;

import io.afterimage.decode.value.Scalars;
import io.afterimage.decode.value.Untyped;
import io.afterimage.types.ValueText;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Recognises what Debezium sends in place of a large value that did not change, in every type. */
final class Placeholder {
  private final byte[] bytes;
  private final String text;
  private final String uuid;

  /** The forms that it takes in a string field. */
  private final String[] encodings;

  /** Takes the value of {@code unavailable.value.placeholder}. */
  Placeholder(String setting) {
    bytes =
        setting.startsWith("hex:")
            ? HexFormat.of().parseHex(setting, 4, setting.length())
            : setting.getBytes(StandardCharsets.UTF_8);
    text = new String(bytes, StandardCharsets.UTF_8);
    uuid = UUID.nameUUIDFromBytes(bytes).toString();
    String quoted = ValueText.json(Untyped.TEXT, text);
    encodings =
        Stream.of(
                text,
                Base64.getEncoder().encodeToString(bytes),
                Base64.getUrlEncoder().encodeToString(bytes),
                HexFormat.of().formatHex(bytes),
                "{" + quoted + ":" + quoted + "}") // An hstore in JSON mode.
            .distinct()
            .toArray(String[]::new);
  }

  boolean matches(Object value) {
    if (value instanceof String given) {
      for (String encoding : encodings) {
        if (encoding.equals(given)) {
          return true;
        }
      }
      return false;
    } else if (value instanceof Number) {
      return false;
    } else if (value instanceof byte[] given) {
      return Arrays.equals(bytes, given);
    } else if (value instanceof ByteBuffer given) {
      return given.equals(ByteBuffer.wrap(bytes));
    } else if (value instanceof List<?> elements) {
      return isOnlyElement(elements) || isEachByte(elements);
    }
    return value instanceof Map<?, ?> hstore && hstore.size() == 1 && text.equals(hstore.get(text));
  }

  private boolean isOnlyElement(List<?> elements) {
    Object only = elements.size() == 1 ? elements.get(0) : null;
    return only != null && Scalars.isTextOrBinary(only) && (uuid.equals(only) || matches(only));
  }

  private boolean isEachByte(List<?> elements) {
    if (elements.size() != bytes.length) {
      return false;
    }
    for (int i = 0; i < bytes.length; i++) {
      if (!(elements.get(i) instanceof Number number) || number.doubleValue() != bytes[i]) {
        return false;
      }
    }
    return true;
  }
}
