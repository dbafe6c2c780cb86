package io.afterimage.types;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares values that have been through a database, which may have respelt them. */
public final class StoredValues {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private StoredValues() {}

  /** Whether both mean the same, whatever a decimal's scale or JSON's spacing and member order. */
  public static boolean same(Type type, @Nullable Object a, @Nullable Object b) {
    if (Values.same(type, a, b)) {
      return true;
    }
    if (a instanceof List<?> left && b instanceof List<?> right) {
      Type element = requireNonNull(type.element());
      return left.size() == right.size()
          && IntStream.range(0, left.size())
              .allMatch(i -> same(element, left.get(i), right.get(i)));
    }
    return type.kind() == Kind.JSON
        && a instanceof String left
        && b instanceof String right
        && sameJson(left, right);
  }

  private static boolean sameJson(String a, String b) {
    try {
      return JSON.readTree(a).equals(StoredValues::compareLeaves, JSON.readTree(b));
    } catch (JsonProcessingException notJson) {
      return false;
    }
  }

  private static int compareLeaves(JsonNode a, JsonNode b) {
    if (a.isNumber() && b.isNumber()) {
      return a.decimalValue().compareTo(b.decimalValue());
    }
    return a.equals(b) ? 0 : 1;
  }
}
