package io.afterimage.connect.errors;

import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A write cannot go on, for a cause that may concern only one of its tables. */
public final class TableWriteException extends DataException {
  private static final long serialVersionUID = 1L;

  /** Whether another session's lock is the cause, which never fails a task. */
  public final boolean blocked;

  public TableWriteException(@Nullable String cause) {
    this(cause, false);
  }

  public TableWriteException(@Nullable String cause, boolean blocked) {
    super(cause);
    this.blocked = blocked;
  }
}
