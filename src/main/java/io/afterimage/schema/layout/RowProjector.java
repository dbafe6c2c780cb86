package io.afterimage.schema.layout;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.error.BadRecordException;
import io.afterimage.types.Column;
import io.afterimage.types.Conversion;
import io.afterimage.types.Kind;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.ValueEquality;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Brings the changes of one shape into the order and types of one table. */
final class RowProjector {
  private static final int NONE = -1;

  private final TableDefinition table;
  private final DocumentColumns documents;
  private final RowSchema schema;
  private final int[] key;

  /** For each of the table's columns, its place in the shape. */
  private final int[] sources;

  /** For each of the key's columns, its place in the shape's key. */
  private final int[] keySources;

  private final Type[] types;
  private final Type[] sourceTypes;
  private final boolean[] converted;
  private final boolean[] untyped;
  private final boolean prepared;
  private final boolean keyAsItIs;
  private final boolean rowsAsTheyAre;

  RowProjector(TableDefinition table, RowSchema sent) {
    this.table = table;
    documents = new DocumentColumns(table, sent);
    schema = documents.schema();
    key = table.key().stream().mapToInt(Integer::intValue).toArray();
    types = table.columns().stream().map(ColumnDefinition::type).toArray(Type[]::new);
    sourceTypes = types.clone();
    sources = new int[types.length];
    converted = new boolean[types.length];
    untyped = new boolean[types.length];
    Arrays.fill(sources, NONE);
    Widening widening = new Widening(table, schema);
    for (int source = 0; source < schema.columns().size(); source++) {
      Column column = schema.columns().get(source);
      int index = widening.indexOf(column);
      if (index != NONE && widening.holds(index, column)) {
        sources[index] = source;
        sourceTypes[index] = column.type();
        untyped[index] = widening.isUntypedKey(index);
        converted[index] =
            column.type().kind() != Kind.UNKNOWN
                && Conversion.wideningChangesValues(column.type(), types[index]);
      }
    }
    keySources = new int[key.length];
    boolean sameKey = key.length == schema.key().size();
    for (int i = 0; i < key.length; i++) {
      String name = table.columns().get(key[i]).source();
      keySources[i] = sources[key[i]] == NONE ? NONE : schema.key().indexOf(name);
      sameKey &=
          keySources[i] == i && !converted[key[i]] && !ValueEquality.needsCanonical(types[key[i]]);
    }
    keyAsItIs = sameKey;
    boolean sameRows = sameKey && schema.columns().size() == types.length;
    for (int index = 0; index < types.length; index++) {
      sameRows &= sources[index] == index && !converted[index];
    }
    rowsAsTheyAre = sameRows;
    prepared =
        widening.fits()
            && (widening.isOfFormerKey() || documents.withPlainIdRecorded(table).equals(table));
  }

  /** Whether the shape has the table's column at this place. */
  boolean has(int index) {
    return sources[index] != NONE;
  }

  /** Whether the table needs no change for this shape. */
  boolean fits() {
    return prepared;
  }

  Change project(Change sent) {
    Change change = documents.convert(sent);
    if (rowsAsTheyAre || change.op() == Op.TRUNCATE) {
      return change;
    }
    if (!prepared) {
      throw new IllegalStateException("The table was not prepared for the " + change);
    }
    Row newKey = keyAsItIs ? change.key() : key(change);
    Row before = image(change.before(), newKey);
    Row after = image(change.after(), newKey);
    return change.withRows(newKey, before, after);
  }

  private Row key(Change change) {
    @Nullable Object[] values = new Object[key.length];
    for (int i = 0; i < key.length; i++) {
      int index = key[i];
      Object value =
          keySources[i] == NONE
              ? fromImage(change, index)
              : convert(change.key().get(keySources[i]), index);
      values[i] = ValueEquality.canonical(types[index], value);
    }
    return new Row(values);
  }

  /** An event from before the key was changed may hold the new key among its values. */
  private Object fromImage(Change change, int index) {
    Column column = table.columns().get(index).column();
    boolean trusted = !change.hints().contains(Hint.BLANK_BEFORE);
    Row image = change.after() != null ? change.after() : trusted ? change.before() : null;
    Object value = null;
    if (schema.columns().stream().noneMatch(c -> c.name().equals(column.name()))) {
      value =
          schema.columns().size() > schema.key().size() ? Widening.constantDefault(column) : null;
    } else if (image != null && sources[index] != NONE) {
      value = convert(image.get(sources[index]), index);
    }
    if (value == null || value instanceof Missing) {
      throw new BadRecordException(
          ("This change is from before the key of table %s was changed, and lacks the new key's"
                  + " column %s. Move the connector's offsets past it, or set"
                  + " errors.tolerance=all to pass over such changes.")
              .formatted(table.name(), column.name()));
    }
    return value;
  }

  private @Nullable Row image(@Nullable Row row, Row newKey) {
    if (row == null) {
      return null;
    }
    @Nullable Object[] values = new Object[sources.length];
    for (int index = 0; index < values.length; index++) {
      values[index] =
          sources[index] == NONE ? Missing.ABSENT : convert(row.get(sources[index]), index);
    }
    for (int i = 0; !keyAsItIs && i < key.length; i++) {
      Object own = values[key[i]];
      values[key[i]] =
          own == Missing.ABSENT ? newKey.get(i) : ValueEquality.canonical(types[key[i]], own);
    }
    return new Row(values);
  }

  private @Nullable Object convert(@Nullable Object value, int index) {
    if (!converted[index]) {
      return value;
    }
    return untyped[index]
        ? UntypedKeys.read(value, sourceTypes[index], table.columns().get(index).column())
        : Conversion.widen(value, sourceTypes[index], types[index]);
  }
}
