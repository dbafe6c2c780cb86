package io.afterimage.decode.row;

import io.afterimage.change.RowSchema;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.Types;
import io.afterimage.types.ValueEquality;
import java.time.DateTimeException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How the records of one schema become a key and rows. It is made once and used for them all. */
public final class RowReader {
  private final RowSchema schema;
  private final FieldReader[] fields;
  private final FieldReader[] keyFields;
  private final FieldReaders keyOnly;

  /** For each column its index in the key, or -1. */
  private final int[] indexInKey;

  private final boolean keyIsInRow;
  private final Placeholder placeholder;
  private final boolean nullAsDefault;

  RowReader(
      RowSchema schema,
      List<FieldReader> columns,
      List<FieldReader> key,
      boolean keyIsInRow,
      Placeholder placeholder,
      boolean nullAsDefault) {
    this.schema = schema;
    this.fields = columns.toArray(FieldReader[]::new);
    this.keyFields = key.toArray(FieldReader[]::new);
    this.keyOnly = new FieldReaders(key, false);

    this.indexInKey =
        columns.stream().mapToInt(field -> schema.key().indexOf(field.name())).toArray();
    this.keyIsInRow = keyIsInRow;
    this.placeholder = placeholder;
    this.nullAsDefault = nullAsDefault;
  }

  public RowSchema schema() {
    return schema;
  }

  public boolean hasKey() {
    return keyFields.length > 0;
  }

  /** Whether the key is read from the images, so that an update can change it. */
  public boolean keyIsInRow() {
    return keyIsInRow;
  }

  FieldReaders keyOnly() {
    return keyOnly;
  }

  public Row key(@Nullable Object holder) {
    @Nullable Object[] values = new Object[keyFields.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = read(keyFields[i], holder);
      if (values[i] == null || values[i] == Missing.UNCHANGED) {
        throw new BadRecordException(
            "The key's field "
                + keyFields[i].name()
                + " has no value. Set primary.key.fields to"
                + " fields that every row fills.");
      }
    }
    return new Row(values);
  }

  /** The key in an image, with the given one's values where the image has none. */
  public Row keyOr(@Nullable Object image, Row otherwise) {
    @Nullable Object[] values = new Object[keyFields.length];
    for (int i = 0; i < values.length; i++) {
      Object value = read(keyFields[i], image);
      values[i] = value == null || value == Missing.UNCHANGED ? otherwise.get(i) : value;
    }
    return new Row(values);
  }

  public boolean sameKey(Row a, Row b) {
    for (int i = 0; i < keyFields.length; i++) {
      if (!Objects.equals(a.get(i), b.get(i))
          && !ValueEquality.same(keyFields[i].column().type(), a.get(i), b.get(i))) {
        return false;
      }
    }
    return true;
  }

  public @Nullable Row image(@Nullable Object image, Row key) {
    if (image == null) {
      return null;
    }
    @Nullable Object[] values = new Object[fields.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = indexInKey[i] < 0 ? read(fields[i], image) : key.get(indexInKey[i]);
    }
    return new Row(values);
  }

  /** Whether every value beside the key could have been made up. */
  public boolean isBlank(Row image) {
    for (int i = 0; i < fields.length; i++) {
      if (indexInKey[i] < 0
          && !PartialBeforeImage.isBlank(fields[i], image.get(i), schema.inferred())) {
        return false;
      }
    }
    return hasKey();
  }

  /**
   * Whether the key's fields beyond the record key may not be the old row's: one is left out, or
   * the whole before-image beyond the record key could have been made up.
   */
  public boolean mayLackOldKey(@Nullable Object before) {
    if (schema.recordKey().isEmpty()) {
      return false;
    }
    boolean blank = true;
    for (int i = 0; i < fields.length; i++) {
      if (!schema.recordKey().contains(fields[i].name())) {
        Object value = read(fields[i], before);
        if (indexInKey[i] >= 0 && (value == null || value == Missing.UNCHANGED)) {
          return true;
        }
        blank &= PartialBeforeImage.isBlank(fields[i], value, schema.inferred());
      }
    }
    return blank;
  }

  /** Whether the key has fields beyond the record key, whose defaults no schema tells. */
  public boolean hidesDefaultsOfKey() {
    return schema.inferred() && !schema.recordKey().isEmpty();
  }

  private @Nullable Object read(FieldReader field, @Nullable Object holder) {
    Object value = Fields.get(holder, field.name());
    if (value == null) {
      return nullAsDefault ? field.fallback() : null;
    }
    if (placeholder.matches(value)) {
      return Missing.UNCHANGED;
    }
    try {
      return field.codec().read(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new BadRecordException(
          "The field "
              + field.name()
              + " holds no valid "
              + Types.name(field.column().type())
              + ", or one past that type's limits. Mend it at the source, or leave it out with"
              + " field.exclude.list.");
    }
  }
}
