package io.afterimage.decode.position;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Kafka offset, for a record with no position. It orders the records of one partition. */
final class OffsetPosition implements PositionFormat {
  @Override
  public LogKind logKind() {
    return LogKind.OFFSET;
  }

  @Override
  public List<String> fields() {
    return List.of();
  }

  @Override
  public boolean recognises(Object source, Op op) {
    return true;
  }

  @Override
  public LogPosition read(Object source, @Nullable Object transaction, long offset) {
    return new LogPosition(this, SourcePosition.ofOffset(offset), null);
  }

  @Override
  public boolean mayMakeUpBeforeImages() {
    return true;
  }

  @Override
  public boolean isFallback() {
    return true;
  }
}
