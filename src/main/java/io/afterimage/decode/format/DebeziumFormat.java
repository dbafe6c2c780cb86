package io.afterimage.decode.format;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.Op;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Debezium's envelopes, and those written by hand in their likeness. */
public final class DebeziumFormat {
  private static final String LOGICAL_MESSAGE = "m";
  private static final Set<String> IMAGES_ALONE = Set.of("before", "after", "ts_ms");

  private DebeziumFormat() {}

  /** A row may have a column named as one of the envelope's fields, so one sign is not enough. */
  public static boolean isEnvelope(@Nullable Schema schema, Object value) {
    boolean hasImages = Fields.has(value, "after") || Fields.has(value, "before");
    if (Fields.isObject(Fields.get(value, "source"))) {
      return hasImages
          || (Fields.get(value, "op") instanceof String code
              && (Op.ofCode(code) != null || code.equals(LOGICAL_MESSAGE)));
    }
    if (!Fields.has(value, "op")) {
      return isImagesAlone(value);
    }
    return hasImages
        && (holdsImage(value)
            || Fields.structSchema(schema, "after") != null
            || (Fields.get(value, "after") == null && Fields.get(value, "before") == null));
  }

  static boolean holdsImage(@Nullable Object value) {
    return Fields.isObject(Fields.get(value, "after"))
        || Fields.isObject(Fields.get(value, "before"));
  }

  /** What JsonConverter leaves of Flink CDC's envelope, whose schema lists nothing else. */
  private static boolean isImagesAlone(Object value) {
    return holdsImage(value)
        && Fields.hasAll(value, "before", "after")
        && Fields.hasOnly(value, IMAGES_ALONE);
  }

  private static Op opOfImages(Object value) {
    if (Fields.get(value, "after") == null) {
      return Op.DELETE;
    }
    return Fields.get(value, "before") == null ? Op.CREATE : Op.UPDATE;
  }

  /** Null for a logical message, which changes no row. */
  public static @Nullable RawChange read(Object value, @Nullable Schema schema) {
    String code = Fields.text(value, "op");
    if (LOGICAL_MESSAGE.equals(code)) {
      return null;
    }
    Op op = code != null ? Op.ofCode(code) : isImagesAlone(value) ? opOfImages(value) : null;
    if (op == null) {
      throw new BadRecordException(
          "The envelope's op is missing, or none of c, u, d, r, t and m. Check the producer.");
    }
    Object source = requireNonNullElse(Fields.get(value, "source"), Map.of());
    Object before = op == Op.UPDATE || op == Op.DELETE ? Fields.get(value, "before") : null;
    Object after = op == Op.DELETE || op == Op.TRUNCATE ? null : Fields.get(value, "after");
    Long captured = Fields.number(value, "captured_ts_ms");
    if (captured == null) {
      captured = Fields.number(value, "ts_ms");
    }
    Object transaction = Fields.get(value, "transaction");
    if (MongoFormat.areFrom(source)) {
      return MongoFormat.read(value, op, source, captured, transaction);
    }
    if (op != Op.DELETE && op != Op.TRUNCATE && !Fields.isObject(after)) {
      throw new BadRecordException(
          "The envelope has op "
              + op.code()
              + ", but no row in after. Check the producer and the transforms.");
    }
    if (before != null && !Fields.isObject(before)) {
      throw new BadRecordException("The envelope's before is not a row. Check the producer.");
    }
    Schema rowSchema = Fields.structSchema(schema, after == null ? "before" : "after");
    return new RawChange(
        Form.ENVELOPE, op, before, after, rowSchema, source, captured, transaction, null);
  }
}
