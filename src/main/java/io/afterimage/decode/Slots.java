package io.afterimage.decode;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of a struct or a map, in order. Instances are shared, and compare by identity. */
final class Slots {
  static final Slots NONE = new Slots(List.of(), false);

  private final Map<String, Slot> byName = new LinkedHashMap<>();
  private final boolean inferred;

  Slots(List<Slot> slots, boolean inferred) {
    slots.forEach(slot -> byName.put(slot.name(), slot));
    this.inferred = inferred;
  }

  /** Whether the types were guessed from values. */
  boolean inferred() {
    return inferred;
  }

  Set<String> names() {
    return byName.keySet();
  }

  @Nullable Slot find(String name) {
    return byName.get(name);
  }

  Slot get(String name) {
    return requireNonNull(byName.get(name));
  }
}
