package io.afterimage.decode.format;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.DocumentId;
import io.afterimage.change.Op;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.NestedCodecs;
import io.afterimage.decode.value.Scalars;
import io.afterimage.decode.value.Untyped;
import io.afterimage.error.BadRecordException;
import io.afterimage.types.Binary;
import io.afterimage.types.Bytes;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's envelopes from MongoDB, whose images are documents in JSON text. Each top-level field
 * becomes a column.
 */
public final class MongoFormat implements ChangeFormat {
  public static final String NO_DOCUMENT =
      "The MongoDB event holds no whole document. On the source connector set"
          + " capture.mode=change_streams_update_full and capture.mode.full.update.type=post_image.";

  private static final String ID = DocumentId.FIELD;
  private static final List<String> KEY = List.of(ID);

  @Override
  public boolean recognises(Payload value, SinkRecord record) {
    Object source = Fields.get(value.value(), "source");
    return Fields.has(source, "ord")
        && Fields.has(source, "collection")
        && DebeziumFormat.isEnvelope(value);
  }

  @Override
  public RecordContent read(Payload value, SinkRecord record) {
    Object envelope = value.value();
    Op op = DebeziumFormat.opOf(envelope);
    if (op == null) {
      return RecordContent.NoChange.about(ControlEvent.Subject.LOGICAL_MESSAGE, envelope, record);
    }
    Long captured = DebeziumFormat.capturedTsMs(envelope);
    Object before = op == Op.UPDATE || op == Op.DELETE ? row(Fields.get(envelope, "before")) : null;
    Object after = op == Op.DELETE ? null : row(Fields.get(envelope, "after"));
    if (after == null && (op == Op.CREATE || op == Op.READ)) {
      throw new BadRecordException(NO_DOCUMENT);
    }
    if (after == null && op == Op.UPDATE) {
      // The document was gone when the source looked it up, or the source never looks.
      before = null;
    }
    return new RawChange(
        this,
        op,
        before,
        after,
        /* rowSchema= */ null,
        requireNonNull(Fields.get(envelope, "source")),
        captured,
        Fields.get(envelope, "transaction"),
        KEY,
        /* deletesByTombstone= */ false);
  }

  @Override
  public String tableField() {
    return "collection";
  }

  /** The record's key holds the document's id as JSON text, under another name. */
  @Override
  public Payload keyFields(Payload recordKey) {
    Object text = Fields.get(recordKey.value(), "id");
    Object id = text instanceof String ? plain(ID, JsonText.parseOrKeep(text)) : text;
    return id == null ? Payload.NONE : new Payload(null, Map.of(ID, id));
  }

  @Override
  public boolean updatesNameOldRow() {
    return false;
  }

  @Override
  public boolean omitsNulls() {
    return true;
  }

  @Override
  public boolean imagesShareFields() {
    return false;
  }

  @Override
  public DocumentId documentId(@Nullable Object key, @Nullable Object image) {
    Object id = Fields.get(Fields.has(key, ID) ? key : image, ID);
    return switch (Untyped.typeOf(id).kind()) {
      case TEXT -> id instanceof String text ? DocumentId.ofString(text) : DocumentId.OBJECT_ID;
      case INT64, FLOAT64, DECIMAL -> DocumentId.NUMBER;
      case UUID -> DocumentId.UUID;
      case TIMESTAMP_TZ -> DocumentId.DATE;
      case BOOLEAN -> DocumentId.BOOLEAN;
      default -> DocumentId.OBJECT;
    };
  }

  /** ProtobufConverter gives an absent image as empty text. */
  private static @Nullable Object row(@Nullable Object image) {
    if (image == null || image.equals("")) {
      return null;
    }
    Object document = image instanceof String ? JsonText.parse(image) : image;
    if (!Fields.isObject(document)) {
      throw new BadRecordException(
          "The MongoDB event's image is not a document. Check the producer.");
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    Fields.names(document).forEach(name -> row.put(name, plain(name, Fields.get(document, name))));
    return row;
  }

  /** Takes a field's value out of its Extended JSON wrapper. */
  private static @Nullable Object plain(String field, @Nullable Object value) {
    Binary binary = Fields.has(value, "$binary") ? binary(field, value) : null;
    return binary == null ? scalar(value) : binary;
  }

  /** Debezium writes a binary in one way in documents, and in another in keys. */
  private static @Nullable Binary binary(String field, @Nullable Object wrapper) {
    Object inner = Fields.get(wrapper, "$binary");
    boolean nested = Fields.isObject(inner);
    String subtype = nested ? Fields.text(inner, "subType") : Fields.text(wrapper, "$type");
    if (subtype == null
        || !((nested ? Fields.get(inner, "base64") : inner) instanceof String base64)) {
      return null;
    }
    try {
      byte[] bytes = Base64.getDecoder().decode(base64);
      int number = Integer.parseInt(subtype, 16);
      boolean isUuid = number == 4 && bytes.length == 16;
      // The subtype is part of an id, and bytes alone would lose it.
      return field.equals(ID) && number != 0 && !isUuid
          ? null
          : new Binary(new Bytes(bytes), isUuid, NestedCodecs.untyped(wrapper, 0));
    } catch (IllegalArgumentException notAWrapper) {
      return null;
    }
  }

  private static @Nullable Object scalar(@Nullable Object value) {
    if (!(value instanceof Map<?, ?> wrapper) || wrapper.size() != 1) {
      return value;
    }
    Map.Entry<?, ?> only = wrapper.entrySet().iterator().next();
    Object inner = only.getValue();
    if (inner == null) {
      return value;
    }
    try {
      return switch (String.valueOf(only.getKey())) {
        case "$oid" -> new Untyped.ObjectId(inner.toString());
        case "$numberInt", "$numberLong" -> Scalars.integer(inner);
        case "$numberDouble" -> Scalars.floating(inner);
        case "$numberDecimal" -> Scalars.decimal(inner);
        case "$date" ->
            inner instanceof String text
                ? Instant.parse(text)
                : Instant.ofEpochMilli(Scalars.integer(requireNonNull(scalar(inner))));
        default -> value;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException notAWrapper) {
      return value;
    }
  }
}
