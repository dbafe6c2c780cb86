package io.afterimage.decode.row;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of a struct or a map, in order. Instances are shared, and compare by identity. */
final class FieldReaders {
  static final FieldReaders NONE = new FieldReaders(List.of(), false);

  private final Map<String, FieldReader> byName = new LinkedHashMap<>();
  private final boolean inferred;

  FieldReaders(List<FieldReader> fields, boolean inferred) {
    fields.forEach(field -> byName.put(field.name(), field));
    this.inferred = inferred;
  }

  /** Whether the types were guessed from values. */
  boolean inferred() {
    return inferred;
  }

  Set<String> names() {
    return byName.keySet();
  }

  @Nullable FieldReader find(String name) {
    return byName.get(name);
  }

  FieldReader get(String name) {
    return requireNonNull(byName.get(name));
  }
}
