package io.afterimage.decode.position;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Kafka offset, for a record with no position. It orders the records of one partition. */
final class OffsetPosition extends PositionFormat {
  OffsetPosition() {
    super(LogKind.OFFSET, List.of(), /* mayMakeUpBeforeImages= */ true);
  }

  @Override
  boolean recognises(Object source, Op op) {
    return true;
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    return new LogPosition(this, SourcePosition.ofOffset(offset), null);
  }
}
