package io.afterimage.decode.position;

import static java.util.Objects.requireNonNullElse;

import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourcePosition.Promise;
import io.afterimage.decode.value.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MongoDB's position: a wall clock ({@code ts_ms}) and a counter ({@code ord}). The changes of one
 * transaction share both, so their number in the transaction, or else their offset, follows.
 */
final class MongoPosition extends PositionFormat {
  MongoPosition() {
    super(LogKind.OPLOG, List.of("ord", "txnNumber"), /* mayMakeUpBeforeImages= */ false);
  }

  @Override
  boolean recognises(Object source, Op op) {
    // A snapshot read may carry the time when it was sent, which is later than what it saw.
    return op != Op.READ && Fields.get(source, "ord") != null && isFilled(source, "ts_ms");
  }

  @Override
  LogPosition read(Object source, @Nullable Object transaction, long offset) {
    long inTransaction = 0;
    if (Fields.get(source, "txnNumber") != null && !"".equals(Fields.get(source, "lsid"))) {
      inTransaction = requireNonNullElse(Fields.number(transaction, "total_order"), offset);
    }
    long[] clock = {numberOrZero(source, "ts_ms"), numberOrZero(source, "ord")};
    return new LogPosition(this, SourcePosition.of(Promise.CLOCK, clock, inTransaction), null);
  }
}
