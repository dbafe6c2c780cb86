package io.afterimage.decode.format;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The values that would pass for flat rows but are not, such as the messages of other tools, whose
 * deletes would be kept as data. A tool is known by its own set of fields, or by the few of them
 * that Flink writes if the value has no others.
 */
public final class RefusedFormats {
  private static final Set<String> CANAL_IN_FLINK =
      Set.of("data", "old", "type", "database", "table", "pkNames", "ts");
  private static final Set<String> MAXWELL_IN_FLINK = Set.of("data", "old", "type");
  private static final Set<String> GOLDENGATE_IN_FLINK = Set.of("before", "after", "op_type");

  private final boolean refusesOtherTools;

  public RefusedFormats(DecodeOptions options) {
    refusesOtherTools = options.foreign() == DecodeOptions.Foreign.REFUSE;
  }

  /** Throws a {@link BadRecordException} unless the value may be a row. */
  public void check(Payload payload) {
    Object value = requireNonNullElse(payload.inside(), payload).value();
    if (Fields.has(value, "specversion") && Fields.has(value, "iodebeziumop")) {
      throw new BadRecordException(
          "CloudEvents are not read. Have the source connector write its plain envelopes.");
    }
    if (payload.value() instanceof Struct struct && struct.schema().fields().isEmpty()) {
      throw new BadRecordException(
          "The value's schema lists no fields, so the converter has left nothing of it. Set"
              + " value.converter to io.afterimage.FastJsonConverter.");
    }
    String tool = refusesOtherTools ? toolOf(value) : null;
    // What ExtractNewRecordState marked is a row, whatever its columns are called.
    if (tool != null && Fields.names(value).stream().noneMatch(FlatRowFormat::isAddedByTransform)) {
      throw new BadRecordException(
          ("The record is a message in %s's format, which is not read. Capture the source with"
                  + " Debezium, or convert the topic to Debezium's format. If these are plain rows"
                  + " that only look like it, set foreign.envelopes=rows.")
              .formatted(tool));
    }
  }

  private static @Nullable String toolOf(@Nullable Object value) {
    if (isCanal(value)) {
      return "Canal";
    } else if (isMaxwell(value)) {
      return "Maxwell";
    }
    return isGoldenGate(value) ? "GoldenGate" : null;
  }

  private static boolean isCanal(@Nullable Object value) {
    if (!(Fields.get(value, "type") instanceof String type)) {
      return false;
    }
    boolean holdsRows =
        Fields.get(value, "data") instanceof List<?> rows
            && !rows.isEmpty()
            && Fields.isObject(rows.get(0));
    return Fields.hasAll(value, "isDdl", "database", "table")
        || (holdsRows
            && type.matches("INSERT|UPDATE|DELETE")
            && (Fields.has(value, "pkNames") || Fields.hasOnly(value, CANAL_IN_FLINK)));
  }

  private static boolean isMaxwell(@Nullable Object value) {
    if (!(Fields.get(value, "type") instanceof String type)) {
      return false;
    }
    boolean located = Fields.hasAll(value, "database", "ts");
    if (Fields.isObject(Fields.get(value, "data"))) {
      return ((located && Fields.has(value, "table")) || Fields.hasOnly(value, MAXWELL_IN_FLINK))
          && type.matches("insert|update|delete|bootstrap-(start|insert|complete)");
    }
    return located
        && Fields.has(value, "sql")
        && type.matches("(table|database)-(create|alter|drop)");
  }

  /** Its row formats put the columns beside these fields, and its operation formats nest them. */
  private static boolean isGoldenGate(@Nullable Object value) {
    if (!(Fields.get(value, "op_type") instanceof String)) {
      return false;
    }
    boolean located = Fields.hasAll(value, "table", "op_ts");
    return DebeziumFormat.holdsImage(value)
        ? located || Fields.hasOnly(value, GOLDENGATE_IN_FLINK)
        : located && (Fields.has(value, "pos") || Fields.has(value, "current_ts"));
  }
}
