package io.afterimage.decode.format;

import io.afterimage.change.Op;
import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.position.PositionFormats;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Rows with no envelope: those of a polling source, and those that ExtractNewRecordState leaves,
 * with what it kept of the envelope in fields or headers.
 */
public final class FlatRowFormat implements ChangeFormat {
  private static final String DELETED = "deleted";
  private static final String CAPTURED = "captured_ts_ms";

  /** The fields of Debezium's source blocks, beside those that hold a position. */
  private static final List<String> SOURCE_FIELDS =
      List.of(
          "version",
          "connector",
          "name",
          "snapshot",
          "db",
          "schema",
          "table",
          "collection",
          "txId",
          "xmin",
          "server_id",
          "thread",
          "query",
          "ts_us",
          "ts_ns");

  /** The name in the source block of each field or header that the transform can add. */
  private static final Map<String, String> METADATA = metadata();

  private final DecodeOptions options;

  public FlatRowFormat(DecodeOptions options) {
    this.options = options;
  }

  /** Any object can be a row, and so this format is tried last. */
  @Override
  public boolean recognises(Payload value, SinkRecord record) {
    return true;
  }

  @Override
  public RawChange read(Payload value, SinkRecord record) {
    Object row = value.value();
    return row == null ? withoutValue(record) : withRow(row, value.schema(), record);
  }

  @Override
  public boolean namesTable() {
    return false;
  }

  @Override
  public boolean namesServer() {
    return false;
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
  public boolean isMetadata(String field) {
    return isAddedByTransform(field);
  }

  static boolean isAddedByTransform(String field) {
    return METADATA.containsKey(field)
        || field.startsWith("__source_")
        || field.startsWith("__transaction_");
  }

  private RawChange withRow(Object row, @Nullable Schema schema, SinkRecord record) {
    Map<String, @Nullable Object> source = headers(record);
    for (String field : Fields.names(row)) {
      if (field.startsWith("__")) {
        source.put(nameInSource(field), Fields.get(row, field));
      }
    }
    for (String field : options.positionFields()) {
      if (Fields.has(row, field)) {
        source.put(field, Fields.get(row, field));
      }
    }
    Op op = opOf(source);

    if (op == Op.DELETE && options.compatibility().softDeletes()) {
      op = Op.UPDATE;
    }
    Object before = op == Op.DELETE ? row : null;
    Object after = op == Op.DELETE || op == Op.TRUNCATE ? null : row;
    return change(op, before, after, schema, source, !Fields.has(row, "__deleted"));
  }

  /** A tombstone, unless its headers give it a position, which makes it a delete. */
  private RawChange withoutValue(SinkRecord record) {
    Map<String, @Nullable Object> source = headers(record);
    boolean hasPosition =
        PositionFormats.hasPosition(source, Op.DELETE)
            || options.positionFields().stream().anyMatch(source::containsKey);
    return hasPosition
        ? change(Op.DELETE, null, null, null, source, /* deletesByTombstone= */ true)
        : change(Op.TOMBSTONE, null, null, null, Map.of(), /* deletesByTombstone= */ true);
  }

  private RawChange change(
      Op op,
      @Nullable Object before,
      @Nullable Object after,
      @Nullable Schema schema,
      Map<String, @Nullable Object> source,
      boolean deletesByTombstone) {
    Object id = source.get("transaction_id");
    Object order = source.get("transaction_total_order");
    Object transaction =
        id == null || order == null ? null : Map.of("id", id, "total_order", order);
    Long captured = Fields.number(source, CAPTURED);
    return new RawChange(
        this, op, before, after, schema, source, captured, transaction, null, deletesByTombstone);
  }

  private static Op opOf(Map<String, @Nullable Object> source) {
    if (Boolean.parseBoolean(Fields.text(source, DELETED))) {
      return Op.DELETE;
    }
    String code = Fields.text(source, "op");
    Op op = code == null ? Op.UPDATE : Op.ofCode(code);
    if (op == null) {
      throw new BadRecordException(
          "The row's __op is none of c, u, d, r and t. Check the producer.");
    }
    return op;
  }

  private static Map<String, @Nullable Object> headers(SinkRecord record) {
    Map<String, @Nullable Object> source = new HashMap<>();
    for (Header header : record.headers()) {
      if (header.key().startsWith("__") && !header.key().startsWith(SinkRecords.DEBEZIUM_HEADERS)) {
        source.put(nameInSource(header.key()), SinkRecords.valueOf(header));
      }
    }
    return source;
  }

  private static String nameInSource(String field) {
    String known = METADATA.get(field);
    String prefix = field.startsWith("__source_") ? "__source_" : "__";
    return known != null ? known : field.substring(prefix.length());
  }

  private static Map<String, String> metadata() {
    Map<String, String> names = new HashMap<>();
    List<String> fields = new ArrayList<>(SOURCE_FIELDS);
    fields.addAll(PositionFormats.fields());
    for (String field : fields) {
      names.put("__" + field, field);
      names.put("__source_" + field, field);
    }
    names.put("__op", "op");
    names.put("__deleted", DELETED);
    names.put("__ts_ms", CAPTURED);
    names.put("__source_ts_ms", "ts_ms");
    names.put("__total_order", "transaction_total_order");
    names.put("__data_collection_order", "transaction_data_collection_order");
    return Map.copyOf(names);
  }
}
