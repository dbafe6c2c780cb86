package io.afterimage.decode.position;

import io.afterimage.change.Op;
import io.afterimage.decode.value.Fields;
import io.afterimage.util.StableName;
import java.time.Instant;

/** The ways in which sources number their changes. */
public enum PositionFormat implements StableName {
  LSN,
  BINLOG,
  COMMIT_LSN,
  SCN,
  OPLOG,
  /** When AWS DMS made the message. */
  TIMESTAMP,
  /** The fields of {@code position.fields}. */
  NAMED,
  /** The source gives no position, so Kafka's offset stands in. */
  OFFSET;

  /** Where the reader of DMS messages puts their own time. */
  public static final String DMS_TIME = "dms_time";

  /** Recognises the scheme by the fields that the source block fills. */
  public static PositionFormat of(Object source, Op op) {
    if (gives(source, "lsn") || PositionFormats.hasLsnInSequence(source)) {
      return LSN;
    }
    // Older connectors give the reads of an incremental snapshot an empty file name.
    if (Fields.get(source, "pos") != null
        && Fields.get(source, "file") instanceof String file
        && !file.isEmpty()) {
      return BINLOG;
    }
    if (gives(source, "commit_lsn")) {
      return COMMIT_LSN;
    }
    if (gives(source, "scn") || gives(source, "commit_scn")) {
      return SCN;
    }
    // A MongoDB read may carry the time when it was sent, which is later than what it saw.
    if (op != Op.READ && Fields.get(source, "ord") != null && gives(source, "ts_ms")) {
      return OPLOG;
    }
    return Fields.get(source, DMS_TIME) instanceof Instant ? TIMESTAMP : OFFSET;
  }

  /** Whether the field is filled. Protobuf has no NULL, and sends 0 or an empty text for it. */
  static boolean gives(Object source, String field) {
    Object value = Fields.get(source, field);
    return value != null
        && !"".equals(value)
        && !(value instanceof Number number && number.longValue() == 0);
  }
}
