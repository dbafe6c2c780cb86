package io.afterimage.decode.format;

import io.afterimage.change.Op;
import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.position.PositionFormat;
import io.afterimage.decode.value.Fields;
import io.afterimage.error.BadRecordException;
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
public final class FlatRowFormat {
  private static final String DELETED = "deleted";
  private static final String CAPTURED = "captured_ts_ms";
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
          "sequence",
          "lsn",
          "txId",
          "xmin",
          "server_id",
          "gtid",
          "file",
          "pos",
          "row",
          "thread",
          "query",
          "commit_lsn",
          "change_lsn",
          "event_serial_no",
          "scn",
          "commit_scn",
          "txSeq",
          "rs_id",
          "ssn",
          "lcr_position",
          "ord",
          "txnNumber",
          "ts_us",
          "ts_ns");

  /** The name in the source block of each field or header that the transform can add. */
  private static final Map<String, String> METADATA = metadata();

  private final DecodeOptions options;

  public FlatRowFormat(DecodeOptions options) {
    this.options = options;
  }

  public static boolean isMetadata(String field) {
    return METADATA.containsKey(field)
        || field.startsWith("__source_")
        || field.startsWith("__transaction_");
  }

  public RawChange read(Object row, @Nullable Schema schema, SinkRecord record) {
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
    Form form = Fields.has(row, "__deleted") ? Form.MARKED_ROW : Form.BARE_ROW;
    if (op == Op.DELETE && options.compatibility().softDeletes()) {
      op = Op.UPDATE;
    }
    Object before = op == Op.DELETE ? row : null;
    Object after = op == Op.DELETE || op == Op.TRUNCATE ? null : row;
    return draft(form, op, before, after, schema, source);
  }

  /** A tombstone, unless its headers say that it stands for a delete, and where that belongs. */
  public RawChange withoutValue(SinkRecord record) {
    Map<String, @Nullable Object> source = headers(record);
    boolean placed =
        PositionFormat.of(source, Op.DELETE) != PositionFormat.OFFSET
            || options.positionFields().stream().anyMatch(source::containsKey);
    return placed
        ? draft(Form.BARE_ROW, Op.DELETE, null, null, null, source)
        : draft(Form.BARE_ROW, Op.TOMBSTONE, null, null, null, Map.of());
  }

  private static RawChange draft(
      Form form,
      Op op,
      @Nullable Object before,
      @Nullable Object after,
      @Nullable Schema schema,
      Map<String, @Nullable Object> source) {
    Object id = source.get("transaction_id");
    Object order = source.get("transaction_total_order");
    Object transaction =
        id == null || order == null ? null : Map.of("id", id, "total_order", order);
    return new RawChange(
        form,
        op,
        before,
        after,
        schema,
        source,
        Fields.number(source, CAPTURED),
        transaction,
        null);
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
    return known != null ? known : field.substring(field.startsWith("__source_") ? 9 : 2);
  }

  private static Map<String, String> metadata() {
    Map<String, String> names = new HashMap<>();
    for (String field : SOURCE_FIELDS) {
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
