package io.afterimage.decode.position;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.decode.value.Fields;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time at which AWS DMS made a message, and then its offset. A table's load, changes and
 * truncates lie on different partitions, and that clock is all that they share.
 */
public final class DmsPosition extends PositionFormat {
  /** The field of the source block in which the reader of DMS messages puts their time. */
  public static final String TIME = "dms_time";

  DmsPosition() {
    // DMS messages are never flattened, so flat rows carry no field of theirs.
    super(LogKind.TIMESTAMP, List.of(), /* mayMakeUpBeforeImages= */ true);
  }

  @Override
  boolean recognises(Object source, Op op) {
    return Fields.get(source, TIME) instanceof Instant;
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    Instant time = (Instant) requireNonNull(Fields.get(source, TIME));
    long[] micros = {nonNegative(ChronoUnit.MICROS.between(Instant.EPOCH, time))};
    return new LogPosition(this, SourcePosition.of(Promise.CLOCK, micros, offset), null);
  }
}
