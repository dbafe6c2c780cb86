package io.afterimage.decode;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.Column;
import io.afterimage.change.Kind;
import io.afterimage.change.Type;
import io.afterimage.change.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Types the fields of rows that have no schema. A NULL takes the type that its field last had in
 * the table, so that a table's rows share a few shapes however their NULLs fall.
 */
final class InferredSlots {
  private final Placeholder placeholder;
  private final Cache<String, Slots> lastOfTable = new Cache<>(Limits.CACHED);
  private final Cache<Map<String, Type>, Slots> byTypes = new Cache<>(Limits.CACHED);

  InferredSlots(Placeholder placeholder) {
    this.placeholder = placeholder;
  }

  Slots of(String table, Object row, @Nullable Object otherRow) {
    Slots last = requireNonNullElse(lastOfTable.find(table), Slots.NONE);
    if (last.inferred() && fits(last, row) && (otherRow == null || fits(last, otherRow))) {
      return last;
    }
    Map<String, Type> types = new LinkedHashMap<>();
    addTypes(row, types);
    addTypes(otherRow, types);
    types.replaceAll(
        (name, type) -> {
          Slot known = last.find(name);
          return type.kind() == Kind.UNKNOWN && known != null ? known.column().type() : type;
        });
    Slots slots = byTypes.get(types, InferredSlots::compile);
    lastOfTable.put(table, slots);
    return slots;
  }

  private boolean fits(Slots slots, Object row) {
    if (!(row instanceof Map<?, ?> fields) || fields.size() != slots.names().size()) {
      return false;
    }
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      Slot slot = slots.find(String.valueOf(field.getKey()));
      Kind kind = typeOf(field.getValue()).kind();
      if (slot == null || (kind != Kind.UNKNOWN && kind != slot.column().type().kind())) {
        return false;
      }
    }
    return true;
  }

  private void addTypes(@Nullable Object row, Map<String, Type> types) {
    List<String> names = Fields.names(row);
    Limits.checkColumns(names.size());
    for (String name : names) {
      types.merge(
          name, typeOf(Fields.get(row, name)), (a, b) -> Types.widen(a, b).orElse(Untyped.TEXT));
    }
  }

  private Type typeOf(@Nullable Object value) {
    return Untyped.typeOf(value == null || placeholder.matches(value) ? null : value);
  }

  private static Slots compile(Map<String, Type> types) {
    List<Slot> slots = new ArrayList<>();
    types.forEach(
        (name, type) ->
            slots.add(new Slot(new Column(name, type, true, null), Untyped.codec(type), null)));
    return new Slots(slots, true);
  }
}
