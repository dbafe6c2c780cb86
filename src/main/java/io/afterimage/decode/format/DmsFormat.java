package io.afterimage.decode.format;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.Op;
import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.Routes;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.position.PositionFormat;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.decode.value.Times;
import io.afterimage.error.BadRecordException;
import io.afterimage.util.LruCache;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages that AWS Database Migration Service writes to Kafka. */
public final class DmsFormat {
  private final DecodeOptions options;
  private final LruCache<List<String>, List<String>> announcedKeys =
      new LruCache<>(RecordLimits.CACHED);
  private final LruCache<List<String>, DmsBeforeImages> images =
      new LruCache<>(RecordLimits.CACHED);
  private final LruCache<String, String> tableOfTopic = new LruCache<>(RecordLimits.CACHED);

  public DmsFormat(DecodeOptions options) {
    this.options = options;
  }

  public static boolean isMessage(Object value) {
    Object metadata = Fields.get(value, "metadata");
    return Fields.has(metadata, "operation")
        && (Fields.has(metadata, "record-type") || Fields.has(metadata, "table-name"));
  }

  /** Null for a control record that changes no row, and for the service's own tables. */
  public @Nullable RawChange read(Object message, String topic) {
    Object metadata = Fields.get(message, "metadata");
    String schema = requireNonNullElse(Fields.text(metadata, "schema-name"), "");
    String table = requireNonNullElse(Fields.text(metadata, "table-name"), "");
    Op op = opOf(metadata);
    if (op == null || table.startsWith("awsdms_")) {
      rememberKey(List.of(schema, table), Fields.get(Fields.get(message, "control"), "table-def"));
      return null;
    }
    Object data = Fields.get(message, "data");
    if (op != Op.TRUNCATE && !Fields.isObject(data)) {
      throw new BadRecordException("The DMS message has no row in data. Check the producer.");
    }
    requireOneTable(topic, table);
    List<String> key = announcedKeys.find(List.of(schema, table));
    List<String> named = Routes.keyFields(options, topic, table);
    DmsBeforeImages.Parted parted =
        images
            .get(List.of(schema, table), unseen -> new DmsBeforeImages())
            .part(data, named.isEmpty() && key != null ? key : named);
    Object before =
        op == Op.DELETE ? parted.row() : op == Op.UPDATE ? beforeImage(message, parted) : null;
    Object after = op == Op.DELETE || op == Op.TRUNCATE ? null : parted.row();
    Instant made = time(metadata, "timestamp");
    Long captured = made == null ? null : made.toEpochMilli();
    Map<String, @Nullable Object> source = new HashMap<>();
    options.positionFields().forEach(field -> copy(field, metadata, data, source));
    source.put("schema", schema);
    source.put("table", table);
    source.put("txid", Fields.get(metadata, "transaction-id"));
    Instant committed = time(metadata, "commit-timestamp");
    source.put("ts_ms", committed == null ? captured : (Long) committed.toEpochMilli());
    source.put(PositionFormat.DMS_TIME, made);
    return new RawChange(Form.DMS, op, before, after, null, source, captured, null, key);
  }

  private static @Nullable Op opOf(@Nullable Object metadata) {
    String operation = String.valueOf(Fields.get(metadata, "operation"));
    return switch (operation) {
      case "load" -> Op.READ;
      case "insert" -> Op.CREATE;
      case "update" -> Op.UPDATE;
      case "delete" -> Op.DELETE;
      case "truncate-table" -> Op.TRUNCATE;
      default -> {
        if ("data".equals(Fields.get(metadata, "record-type"))) {
          throw new BadRecordException(
              "The DMS message's operation is none of load, insert, update and delete.");
        }
        yield null;
      }
    };
  }

  private static @Nullable Object beforeImage(Object message, DmsBeforeImages.Parted parted) {
    Object image =
        Fields.get(message, Fields.has(message, "before-image") ? "before-image" : "before");
    return Fields.names(image).isEmpty() ? parted.before() : image;
  }

  private static void copy(
      String field,
      @Nullable Object metadata,
      @Nullable Object data,
      Map<String, @Nullable Object> source) {
    Object owner = Fields.has(metadata, field) ? metadata : data;
    if (Fields.has(owner, field)) {
      source.put(field, Fields.get(owner, field));
    }
  }

  private void rememberKey(List<String> table, @Nullable Object definition) {
    if (definition != null) {
      List<?> key =
          Fields.get(definition, "primary-key") instanceof List<?> names ? names : List.of();
      announcedKeys.put(table, key.stream().map(String::valueOf).toList());
    }
  }

  /** The service puts all tables on one topic by default, and their rows must not be mixed. */
  private void requireOneTable(String topic, String table) {
    String first = tableOfTopic.get(topic, unseen -> table);
    if (!first.equals(table) && !options.naming().sourceFields().contains("table")) {
      throw new BadRecordException(
          "The topic carries the tables "
              + first
              + " and "
              + table
              + ", which would be written"
              + " into one. Set collection.name.format=${source.table}.");
    }
  }

  private static @Nullable Instant time(@Nullable Object metadata, String field) {
    String text = Fields.text(metadata, field);
    try {
      Instant time = text == null ? null : Times.instant(text);
      // A time that has no count of milliseconds, such as infinity, is refused here.
      return time == null || time.toEpochMilli() < 0 ? null : time;
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRecordException("The DMS message's " + field + " is not an ISO 8601 time.");
    }
  }
}
