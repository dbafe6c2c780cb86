package io.afterimage.decode.format;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.ControlEvent;
import io.afterimage.change.Op;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Debezium's envelopes, and those that other producers write in their likeness. */
public final class DebeziumFormat implements ChangeFormat {
  private static final String LOGICAL_MESSAGE = "m";
  private static final Set<String> IMAGES_ALONE = Set.of("before", "after", "ts_ms");

  @Override
  public boolean recognises(Payload value, SinkRecord record) {
    return isEnvelope(value);
  }

  @Override
  public RecordContent read(Payload value, SinkRecord record) {
    Object envelope = value.value();
    Op op = opOf(envelope);
    if (op == null) {
      return RecordContent.NoChange.about(ControlEvent.Subject.LOGICAL_MESSAGE, envelope, record);
    }
    Long captured = capturedTsMs(envelope);
    boolean hasAfter = op != Op.DELETE && op != Op.TRUNCATE;
    Object before = op == Op.UPDATE || op == Op.DELETE ? Fields.get(envelope, "before") : null;
    Object after = hasAfter ? Fields.get(envelope, "after") : null;
    if (hasAfter && !Fields.isObject(after)) {
      throw new BadRecordException(
          "The envelope has op "
              + op.code()
              + ", but no row in after. Check the producer and the transforms.");
    }
    if (before != null && !Fields.isObject(before)) {
      throw new BadRecordException("The envelope's before is not a row. Check the producer.");
    }
    return new RawChange(
        this,
        op,
        before,
        after,
        Fields.structSchema(value.schema(), hasAfter ? "after" : "before"),
        requireNonNullElse(Fields.get(envelope, "source"), Map.of()),
        captured,
        Fields.get(envelope, "transaction"),
        /* rowKey= */ null,
        /* deletesByTombstone= */ false);
  }

  /** A row may have a column named as one of the envelope's fields, so one sign is not enough. */
  static boolean isEnvelope(Payload payload) {
    Object value = payload.value();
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
            || Fields.structSchema(payload.schema(), "after") != null
            || (Fields.get(value, "after") == null && Fields.get(value, "before") == null));
  }

  static boolean holdsImage(@Nullable Object value) {
    return Fields.isObject(Fields.get(value, "after"))
        || Fields.isObject(Fields.get(value, "before"));
  }

  /** Null for a logical message, which changes no row. */
  static @Nullable Op opOf(@Nullable Object envelope) {
    String code = Fields.text(envelope, "op");
    if (LOGICAL_MESSAGE.equals(code)) {
      return null;
    }
    if (code == null && isImagesAlone(envelope)) {
      return opOfImages(envelope);
    }
    Op op = code == null ? null : Op.ofCode(code);
    if (op == null) {
      throw new BadRecordException(
          "The envelope's op is missing, or none of c, u, d, r, t and m. Check the producer.");
    }
    return op;
  }

  static @Nullable Long capturedTsMs(@Nullable Object envelope) {
    Long captured = Fields.number(envelope, "captured_ts_ms");
    return captured != null ? captured : Fields.number(envelope, "ts_ms");
  }

  /** What JsonConverter leaves of Flink CDC's envelope, whose schema lists nothing else. */
  private static boolean isImagesAlone(@Nullable Object value) {
    return holdsImage(value)
        && Fields.hasAll(value, "before", "after")
        && Fields.hasOnly(value, IMAGES_ALONE);
  }

  private static Op opOfImages(@Nullable Object envelope) {
    if (Fields.get(envelope, "after") == null) {
      return Op.DELETE;
    }
    return Fields.get(envelope, "before") == null ? Op.CREATE : Op.UPDATE;
  }
}
