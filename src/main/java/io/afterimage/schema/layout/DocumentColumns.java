package io.afterimage.schema.layout;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.Change;
import io.afterimage.change.DocumentId;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.definition.ColumnDefinition;
import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.types.Binary;
import io.afterimage.types.Column;
import io.afterimage.types.Conversion;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one table stores the MongoDB documents of one row schema. Other rows pass through unchanged.
 *
 * <p>A binary is a value of its own type where its column allows that, and Extended JSON elsewhere.
 *
 * <p>Ids of two types can have the same look, as the number 12 and the string "12" do, and are
 * still two documents. The first type to reach the table is stored plain, as {@code 12}, and the
 * other is tagged, as {@code String("12")}.
 */
public final class DocumentColumns {
  private static final Type TEXT = Type.of(Kind.TEXT);

  private final TableDefinition table;
  private final RowSchema sent;
  private final RowSchema stored;
  private final boolean tagsId;

  public DocumentColumns(TableDefinition table, RowSchema sent) {
    this.table = table;
    this.sent = sent;
    DocumentId id = sent.documentId();
    Map<String, String> plain = plainIds(table);
    tagsId =
        id != null
            && plain != null
            && (id.look() == null || !plain.getOrDefault(id.look(), id.type()).equals(id.type()));
    stored = id == null ? sent : sent.with(sent.columns().stream().map(this::stored).toList());
  }

  /** The row schema, with the types in which the table stores its binaries and its id. */
  public RowSchema schema() {
    return stored;
  }

  /**
   * The table, once widened for {@link #schema}, with a record of the type of id that it stores
   * plain.
   */
  public TableDefinition withPlainIdRecorded(TableDefinition widened) {
    DocumentId id = sent.documentId();
    Map<String, String> plain = plainIds(table);
    if (id == null || plain == null) {
      return widened;
    }
    Map<String, String> more = new HashMap<>(plain);
    if (!tagsId) {
      more.put(requireNonNull(id.look()), id.type());
    }
    int index = idIndex(table);
    return widened.with(index, widened.columns().get(index).withPlainIds(more));
  }

  /** The change with its values in the types of {@link #schema}. */
  Change convert(Change change) {
    if (sent.documentId() == null) {
      return change;
    }
    List<String> names = sent.columns().stream().map(Column::name).toList();
    @Nullable Object[] key = change.key().toArray();
    for (int i = 0; i < key.length; i++) {
      key[i] = convert(key[i], names.indexOf(sent.key().get(i)));
    }
    return change.withRows(new Row(key), convert(change.before()), convert(change.after()));
  }

  private @Nullable Row convert(@Nullable Row image) {
    if (image == null) {
      return null;
    }
    @Nullable Object[] values = image.toArray();
    for (int i = 0; i < values.length; i++) {
      values[i] = convert(values[i], i);
    }
    return new Row(values);
  }

  private @Nullable Object convert(@Nullable Object value, int index) {
    Column column = stored.columns().get(index);
    Object plain = value instanceof Binary binary ? binaryAs(binary, column) : value;
    if (!isTagged(column)) {
      return plain;
    }
    Object text =
        plain instanceof String
            ? plain
            : Conversion.widen(plain, sent.columns().get(index).type(), TEXT);
    return requireNonNull(sent.documentId()).tagged(String.valueOf(text));
  }

  private Object binaryAs(Binary binary, Column column) {
    return switch (column.type().kind()) {
      case UUID -> binary.uuid();
      case BYTES -> binary.bytes();
      case TEXT -> binary.isUuid() && !keepsJson(column) ? binary.uuid().toString() : binary.json();
      default -> binary.json();
    };
  }

  private Column stored(Column column) {
    Type type = isTagged(column) ? TEXT : typeFor(column);
    return new Column(column.name(), type, column.optional(), column.defaultValue());
  }

  private Type typeFor(Column column) {
    Kind own = column.type().kind();
    if (own != Kind.UUID && own != Kind.BYTES) {
      return column.type();
    }
    List<Kind> known = known(column).stream().map(each -> each.type().kind()).toList();
    if (known.isEmpty() || known.contains(Kind.UNKNOWN) || known.contains(own)) {
      return column.type();
    }
    if (known.contains(Kind.BYTES) && !sent.key().contains(column.name())) {
      return Type.of(Kind.BYTES);
    }
    return own == Kind.UUID && !keepsJson(column) ? TEXT : Type.of(Kind.JSON);
  }

  private boolean isTagged(Column column) {
    return tagsId && column.name().equals(DocumentId.FIELD);
  }

  /** Whether the column is from the stored format 1, in which every binary is Extended JSON. */
  private boolean keepsJson(Column column) {
    return known(column).stream().anyMatch(each -> plainIds(each) == null);
  }

  private List<ColumnDefinition> known(Column column) {
    return table.columns().stream().filter(each -> each.source().equals(column.name())).toList();
  }

  /** Null where the id is no part of the key, or nothing tells which types the stored ids have. */
  private static @Nullable Map<String, String> plainIds(TableDefinition table) {
    int index = idIndex(table);
    return index < 0 ? null : plainIds(table.columns().get(index));
  }

  private static @Nullable Map<String, String> plainIds(ColumnDefinition column) {
    String number = DocumentId.NUMBER.type();
    return column.plainIds() == null
            && column.source().equals(DocumentId.FIELD)
            && column.type().kind() == Kind.INT64
        ? Map.of(number, number)
        : column.plainIds();
  }

  private static int idIndex(TableDefinition table) {
    return table.key().stream()
        .filter(index -> table.columns().get(index).source().equals(DocumentId.FIELD))
        .findAny()
        .orElse(-1);
  }
}
