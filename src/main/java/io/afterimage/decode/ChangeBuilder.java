package io.afterimage.decode;

import io.afterimage.change.Change;
import io.afterimage.change.ChangeSerial;
import io.afterimage.change.ControlEvent;
import io.afterimage.change.Event;
import io.afterimage.change.Hint;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.TransactionMetadata;
import io.afterimage.config.DecodeOptions;
import io.afterimage.config.DecodeOptions.KeyMode;
import io.afterimage.decode.format.ControlRecordFormat;
import io.afterimage.decode.format.MongoFormat;
import io.afterimage.decode.format.Payloads;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.position.PositionFormat;
import io.afterimage.decode.position.PositionFormats;
import io.afterimage.decode.position.PositionFormats.Place;
import io.afterimage.decode.row.Keys;
import io.afterimage.decode.row.RecordKey;
import io.afterimage.decode.row.RowReader;
import io.afterimage.decode.row.RowReaders;
import io.afterimage.decode.value.Fields;
import io.afterimage.decode.value.Times;
import io.afterimage.error.BadRecordException;
import io.afterimage.types.Row;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Gives a draft its position, its table and its typed rows. */
final class ChangeBuilder {
  private static final RowSchema NO_COLUMNS = new RowSchema(List.of(), List.of(), false);
  private static final Row NO_KEY = Row.of();

  private final DecodeOptions options;
  private final PositionFormats positions;
  private final Routes routes;
  private final Keys keys;
  private final RowReaders plans;

  ChangeBuilder(DecodeOptions options, Payloads payloads) {
    this.options = options;
    positions = new PositionFormats(options);
    routes = new Routes(options);
    keys = new Keys(options, payloads);
    plans = new RowReaders(options);
  }

  List<Event> of(RawChange raw, SinkRecord record) {
    Place place = positions.of(raw, record.originalKafkaOffset());
    Route route = routes.of(raw, place.scheme(), record);
    if (route == null) {
      return passOverTombstone(
          raw,
          record,
          "The table's name needs the source's "
              + String.join(" and ", options.naming().sourceFields())
              + ", which the record does not give. Use ${topic} in collection.name.format.");
    }
    Frame frame = new Frame(raw, record, route, place);
    if (raw.op() == Op.TRUNCATE) {
      return List.of(frame.change(NO_COLUMNS, Op.TRUNCATE, NO_KEY, null, null, Hints.NONE));
    }
    RecordKey key = keys.of(raw, route, record);
    try {
      return withRows(frame, key);
    } catch (BadRecordException e) {
      return passOverTombstone(raw, record, String.valueOf(e.getMessage()));
    }
  }

  private List<Event> withRows(Frame frame, RecordKey key) {
    boolean elapsed = options.compatibility().readsMySqlTimeAsInterval() && isFromMySql(frame);
    try {
      return read(
          frame, key, plans.of(frame.draft(), frame.route(), frame.record().topic(), key, elapsed));
    } catch (Times.BeyondDay e) {
      return read(
          frame, key, plans.of(frame.draft(), frame.route(), frame.record().topic(), key, true));
    }
  }

  private List<Event> read(Frame frame, RecordKey recordKey, RowReader plan) {
    RawChange raw = frame.draft();
    Object image = raw.image();
    if (image == null && raw.op() == Op.UPDATE) {
      return List.of(withoutImage(frame, recordKey, plan));
    }
    if (image == null
        && !plan.hasKey()
        && (raw.op() == Op.TOMBSTONE || options.compatibility().rejectsUnidentifiedDeletes())) {
      throw new BadRecordException(
          "The delete names no row: it has neither a key nor a before-image. Give the source table"
              + " a primary key, or REPLICA IDENTITY FULL.");
    }
    Row key = plan.key(plan.keyIsInRow() && image != null ? image : recordKey.fields().value());
    Row after = plan.image(raw.after(), key);
    Set<Hint> hints = Hints.of(raw, frame.record());
    Op op = raw.op();
    if (op == Op.UPDATE && options.keyMode() == KeyMode.KAFKA) {
      // Each record is a row of its own, which had no earlier state.
      return List.of(frame.change(plan.shape(), Op.CREATE, key, null, after, hints));
    }
    boolean namesOldRow = op == Op.DELETE || (op == Op.UPDATE && raw.form() == Form.ENVELOPE);
    if (namesOldRow && plan.mayLackOldKey(raw.before())) {
      hints = Hints.with(hints, Hint.UNSURE_KEY);
    } else if (op == Op.DELETE && mayMakeUpImages(frame) && plan.hidesDefaultsOfKey()) {
      hints = Hints.with(hints, Hint.KEY_MAY_BE_DEFAULT);
    }
    Row oldKey = op == Op.UPDATE && plan.keyIsInRow() ? plan.keyOr(raw.before(), key) : key;
    Row before = plan.hasKey() && isPartial(raw) ? null : plan.image(raw.before(), oldKey);
    if (!plan.sameKey(oldKey, key)) {
      Set<Hint> moved = Hints.with(hints, Hint.KEY_CHANGE);
      return List.of(
          frame.change(plan.shape(), Op.DELETE, oldKey, before, null, moved),
          frame.change(plan.shape(), Op.CREATE, key, null, after, moved));
    }
    if (op == Op.DELETE && before != null && mayMakeUpImages(frame) && plan.isBlank(before)) {
      hints = Hints.with(hints, Hint.BLANK_BEFORE);
    }
    return List.of(frame.change(plan.shape(), op, key, before, after, hints));
  }

  /** The key's row stays as it is, and is suspect until its next change. */
  private Change withoutImage(Frame frame, RecordKey recordKey, RowReader plan) {
    if (!plan.hasKey() || options.keyMode() == KeyMode.KAFKA) {
      throw new BadRecordException(MongoFormat.NO_DOCUMENT);
    }
    Row key = plan.key(recordKey.fields().value());
    Set<Hint> hints = Hints.with(Hints.NONE, Hint.NO_IMAGE);
    return frame.change(plan.shape(), Op.UPDATE, key, null, key, hints);
  }

  /**
   * A before-image that lacks fields of the after-image is no whole row, so history does better.
   */
  private static boolean isPartial(RawChange raw) {
    return raw.form() != Form.DOCUMENT
        && raw.before() instanceof Map<?, ?> before
        && raw.after() instanceof Map<?, ?> after
        && !before.keySet().containsAll(after.keySet());
  }

  private static boolean isFromMySql(Frame frame) {
    return Fields.get(frame.draft().source(), "connector") instanceof String connector
        && (connector.equals("mysql") || connector.equals("mariadb"));
  }

  private static boolean mayMakeUpImages(Frame frame) {
    return switch (frame.place().scheme()) {
      case LSN, TIMESTAMP, NAMED, OFFSET -> true;
      case BINLOG, COMMIT_LSN, SCN, OPLOG -> false;
    };
  }

  /** A tombstone that names no row of any table can delete nothing, and is only counted. */
  private static List<Event> passOverTombstone(RawChange raw, SinkRecord record, String problem) {
    if (raw.op() != Op.TOMBSTONE) {
      throw new BadRecordException(problem);
    }
    return List.of(ControlRecordFormat.notice(ControlEvent.Subject.OTHER, null, record));
  }

  /** All that is known of a change apart from its rows. */
  private record Frame(RawChange draft, SinkRecord record, Route route, Place place) {
    Change change(
        RowSchema schema,
        Op op,
        Row key,
        @Nullable Row before,
        @Nullable Row after,
        Set<Hint> hints) {
      long bytes = Row.weightOf(before) + Row.weightOf(after) + 8L * key.size();
      KafkaCoordinates coordinates = SinkRecords.of(record, bytes);
      return new Change(
          route.table(),
          schema,
          op,
          key,
          before,
          after,
          route.origin(),
          place.position(),
          stamp(),
          hints,
          mark(),
          key.size() > 0 ? coordinates : coordinates.withSerial(serial()));
    }

    /** With no key, two changes can be the same in everything else. */
    private @Nullable ChangeSerial serial() {
      if (place.position().promise() == SourcePosition.Promise.UNIQUE) {
        // Only Oracle gives the rows of one statement the same numbers. Its blank row id is all As.
        String row =
            place.scheme() == PositionFormat.SCN ? Fields.text(draft.source(), "row_id") : "only";
        if (row != null && !row.chars().allMatch(letter -> letter == 'A')) {
          return ChangeSerial.ofRow(row);
        }
      }
      TransactionMetadata mark = mark();
      return mark == null ? null : ChangeSerial.of(mark);
    }

    private SourceMetadata stamp() {
      Object source = draft.source();
      Long committed = Fields.number(source, "ts_ms");
      String txid = Fields.text(source, place.scheme() == PositionFormat.BINLOG ? "gtid" : "txId");
      return new SourceMetadata(
          place.lsn(),
          committed == null ? record.timestamp() : committed,
          draft.capturedTsMs(),
          txid == null ? Fields.text(source, "txid") : txid);
    }

    private @Nullable TransactionMetadata mark() {
      String id = Fields.text(draft.transaction(), "id");
      Long order = Fields.number(draft.transaction(), "total_order");
      return id == null || order == null
          ? null
          : new TransactionMetadata(
              ControlRecordFormat.transactionId(id),
              route.collection(),
              order,
              place.scheme() == PositionFormat.COMMIT_LSN ? ControlRecordFormat.lsnOf(id) : null);
    }
  }
}
