package io.afterimage.connect.errors;

import io.afterimage.change.KafkaCoordinates;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A write cannot go on, for a cause that may concern only one of its tables. */
public final class TableWriteException extends DataException {
  private static final long serialVersionUID = 1L;

  /** Whether another session's lock is the cause, which never fails a task. */
  public final boolean blocked;

  /** The record that cannot be read or written, if one is to blame. */
  public final transient @Nullable KafkaCoordinates culprit;

  public TableWriteException(@Nullable String cause) {
    this(cause, false, null);
  }

  public TableWriteException(@Nullable String cause, boolean blocked) {
    this(cause, blocked, null);
  }

  public TableWriteException(@Nullable String cause, @Nullable KafkaCoordinates culprit) {
    this(cause, false, culprit);
  }

  private TableWriteException(
      @Nullable String cause, boolean blocked, @Nullable KafkaCoordinates culprit) {
    super(cause);
    this.blocked = blocked;
    this.culprit = culprit;
  }
}
