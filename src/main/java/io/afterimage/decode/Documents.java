package io.afterimage.decode;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.BadRecordException;
import io.afterimage.change.Op;
import io.afterimage.decode.Draft.Form;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** MongoDB's envelopes, whose images are JSON text. Each top-level field becomes a column. */
final class Documents {
  private static final String ID = "_id";
  private static final List<String> KEY = List.of(ID);

  private Documents() {}

  static boolean areFrom(Object source) {
    return Fields.has(source, "ord") && Fields.has(source, "collection");
  }

  static Draft read(
      Object envelope,
      Op op,
      Object source,
      @Nullable Long captured,
      @Nullable Object transaction) {
    Object before = op == Op.UPDATE || op == Op.DELETE ? row(Fields.get(envelope, "before")) : null;
    Object after = op == Op.DELETE ? null : row(Fields.get(envelope, "after"));
    if (after == null && op != Op.DELETE && op != Op.TRUNCATE) {
      throw new BadRecordException(
          "The MongoDB event holds no whole document. On the source connector set"
              + " capture.mode=change_streams_update_full and capture.mode.full.update.type=post_image.");
    }
    return new Draft(Form.DOCUMENT, op, before, after, null, source, captured, transaction, KEY);
  }

  /** The record's key holds the document's id as JSON text, under another name. */
  static Payload key(Payload recordKey) {
    Object text = Fields.get(recordKey.value(), "id");
    Object id = text instanceof String ? plain(JsonText.parseOr(text, text)) : text;
    return id == null ? Payload.NONE : new Payload(null, Map.of(ID, id));
  }

  private static @Nullable Object row(@Nullable Object image) {
    if (image == null) {
      return null;
    }
    Object document = image instanceof String ? JsonText.parse(image) : image;
    if (!Fields.isObject(document)) {
      throw new BadRecordException(
          "The MongoDB event's image is not a document. Check the producer.");
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    Fields.names(document).forEach(name -> row.put(name, plain(Fields.get(document, name))));
    return row;
  }

  /** Takes a scalar out of its Extended JSON wrapper. */
  private static @Nullable Object plain(@Nullable Object value) {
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
        case "$oid" -> inner;
        case "$numberInt", "$numberLong" -> Scalars.integer(inner);
        case "$numberDouble" -> Scalars.floating(inner);
        case "$numberDecimal" -> Scalars.decimal(inner);
        case "$date" ->
            inner instanceof String text
                ? Instant.parse(text)
                : Instant.ofEpochMilli(Scalars.integer(requireNonNull(plain(inner))));
        default -> value;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException notAWrapper) {
      return value;
    }
  }
}
