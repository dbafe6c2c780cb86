package io.afterimage.connect;

import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A write cannot go on, for a cause that may concern only one of its tables. */
final class TableWriteException extends DataException {
  private static final long serialVersionUID = 1L;

  /** Whether another session's lock is the cause, which never fails a task. */
  final boolean blocked;

  TableWriteException(@Nullable String cause) {
    this(cause, false);
  }

  TableWriteException(@Nullable String cause, boolean blocked) {
    super(cause);
    this.blocked = blocked;
  }
}
