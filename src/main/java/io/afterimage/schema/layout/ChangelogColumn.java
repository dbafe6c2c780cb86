package io.afterimage.schema.layout;

import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.util.StableName;

/** The changelog's own columns, in their order. They stand after the key and before the images. */
public enum ChangelogColumn implements StableName {
  POSITION(Kind.TEXT),
  LSN(Kind.INT64),
  OP(Kind.TEXT),
  TS_MS(Kind.INT64),
  CAPTURED_TS_MS(Kind.INT64),
  TXID(Kind.TEXT),
  BEFORE_ORIGIN(Kind.TEXT),
  /** Which of the table's source streams sent the change. */
  ORIGIN_ID(Kind.INT32),
  /** The commit before the change, from PostgreSQL's {@code sequence}. */
  LAST_COMMIT(Kind.INT64),
  /** Kept only where it is what orders later records. */
  KAFKA_OFFSET(Kind.INT64),
  /** What the event lacked and history supplied, so that a late event can repair it. */
  DERIVATION(Kind.TEXT);

  private final Kind kind;

  ChangelogColumn(Kind kind) {
    this.kind = kind;
  }

  public Type type() {
    return Type.of(kind);
  }

  public String columnName() {
    return label();
  }
}
