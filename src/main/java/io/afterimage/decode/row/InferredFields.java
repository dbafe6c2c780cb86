package io.afterimage.decode.row;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.decode.value.Untyped;
import io.afterimage.types.Column;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import io.afterimage.util.LruCache;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Types the fields of rows that have no schema. A NULL takes the type that its field last had in
 * the table, so that a table's rows share a few row schemas however their NULLs fall.
 */
final class InferredFields {
  private static final int MAX_SCHEMAS = 4096;

  private final Placeholder placeholder;
  private final LruCache<String, FieldReaders> lastOfTable = new LruCache<>(MAX_SCHEMAS);
  private final LruCache<Map<String, Type>, FieldReaders> byTypes = new LruCache<>(MAX_SCHEMAS);

  InferredFields(Placeholder placeholder) {
    this.placeholder = placeholder;
  }

  FieldReaders of(String table, Object row, @Nullable Object otherRow) {
    FieldReaders last = requireNonNullElse(lastOfTable.find(table), FieldReaders.NONE);
    if (last.inferred() && fits(last, row) && (otherRow == null || fits(last, otherRow))) {
      return last;
    }
    Map<String, Type> types = new LinkedHashMap<>();
    addTypes(row, types);
    addTypes(otherRow, types);
    types.replaceAll(
        (name, type) -> {
          FieldReader known = last.find(name);
          return type.kind() == Kind.UNKNOWN && known != null ? known.column().type() : type;
        });
    FieldReaders fields = byTypes.get(types, InferredFields::compile);
    lastOfTable.put(table, fields);
    return fields;
  }

  private boolean fits(FieldReaders readers, Object row) {
    if (!(row instanceof Map<?, ?> fields) || fields.size() != readers.names().size()) {
      return false;
    }
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      FieldReader reader = readers.find(String.valueOf(field.getKey()));
      Kind kind = typeOf(field.getValue()).kind();
      if (reader == null || (kind != Kind.UNKNOWN && kind != reader.column().type().kind())) {
        return false;
      }
    }
    return true;
  }

  private void addTypes(@Nullable Object row, Map<String, Type> types) {
    List<String> names = Fields.names(row);
    RecordLimits.checkColumns(names.size());
    for (String name : names) {
      types.merge(
          name, typeOf(Fields.get(row, name)), (a, b) -> Types.widen(a, b).orElse(Untyped.TEXT));
    }
  }

  private Type typeOf(@Nullable Object value) {
    return Untyped.typeOf(value == null || placeholder.matches(value) ? null : value);
  }

  private static FieldReaders compile(Map<String, Type> types) {
    List<FieldReader> fields = new ArrayList<>();
    types.forEach(
        (name, type) ->
            fields.add(
                new FieldReader(new Column(name, type, true, null), Untyped.codec(type), null)));
    return new FieldReaders(fields, true);
  }
}
