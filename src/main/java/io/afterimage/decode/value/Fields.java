package io.afterimage.decode.value;

import io.afterimage.error.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a struct or a map alike. What is neither has no fields. */
public final class Fields {
  private Fields() {}

  public static boolean isObject(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map;
  }

  /** The field's own value: unlike {@code Struct.get}, never the schema's default. */
  public static @Nullable Object get(@Nullable Object object, String name) {
    if (object instanceof Struct struct) {
      Field field = struct.schema().field(name);
      if (field == null) {
        return null;
      }
      return field.schema().defaultValue() == null
          ? struct.get(field)
          : struct.getWithoutDefault(name);
    }
    return object instanceof Map<?, ?> map ? map.get(name) : null;
  }

  public static boolean has(@Nullable Object object, String name) {
    return object instanceof Struct struct
        ? struct.schema().field(name) != null
        : object instanceof Map<?, ?> map && map.containsKey(name);
  }

  public static boolean hasAll(@Nullable Object object, String... names) {
    for (String name : names) {
      if (!has(object, name)) {
        return false;
      }
    }
    return true;
  }

  public static boolean hasOnly(@Nullable Object object, Set<String> names) {
    return names.containsAll(names(object));
  }

  public static List<String> names(@Nullable Object object) {
    List<String> names = new ArrayList<>();
    if (object instanceof Struct struct) {
      struct.schema().fields().forEach(field -> names.add(field.name()));
    } else if (object instanceof Map<?, ?> map) {
      map.keySet().forEach(name -> names.add(String.valueOf(name)));
    }
    return names;
  }

  public static @Nullable String text(@Nullable Object object, String name) {
    Object value = get(object, name);
    return value == null ? null : value.toString();
  }

  /** The field as an integer, given as a number or in digits. */
  public static @Nullable Long number(@Nullable Object object, String name) {
    Object value = get(object, name);
    try {
      return value == null ? null : Scalars.integer(value);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new BadRecordException(
          "The event's " + name + " is not an integer. Check the producer.");
    }
  }

  /** The schema of a field that is a struct, where the object has a schema. */
  public static @Nullable Schema structSchema(@Nullable Schema schema, String name) {
    Field field = schema == null || schema.type() != Schema.Type.STRUCT ? null : schema.field(name);
    return field != null && field.schema().type() == Schema.Type.STRUCT ? field.schema() : null;
  }
}
