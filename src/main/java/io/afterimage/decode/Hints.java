package io.afterimage.decode;

import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.value.Fields;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads a change's hints. Equal sets share one instance, so that a change allocates none. */
final class Hints {
  /** Every set of hints, at the index that has a bit for each of its members. */
  private static final List<Set<Hint>> SETS =
      IntStream.range(0, 1 << Hint.values().length).mapToObj(Hints::setOf).toList();

  static final Set<Hint> NONE = SETS.get(0);

  private Hints() {}

  /** The hints that a record gives before its rows are read. */
  static Set<Hint> of(RawChange raw, SinkRecord record) {
    Hint role = roleOf(raw, record);
    boolean sparse = raw.rowSchema() == null && raw.after() != null && raw.format().omitsNulls();
    return SETS.get((role == null ? 0 : bit(role)) | (sparse ? bit(Hint.SPARSE) : 0));
  }

  /** The change's part in a snapshot or a key change, if it has one. */
  private static @Nullable Hint roleOf(RawChange raw, SinkRecord record) {
    if (raw.op() == Op.CREATE || raw.op() == Op.DELETE) {
      return SinkRecords.isHalfOfKeyChange(record) ? Hint.KEY_CHANGE : null;
    }
    if (raw.op() != Op.READ) {
      return null;
    }
    return switch (String.valueOf(Fields.get(raw.source(), "snapshot"))) {
      case "first" -> Hint.SNAPSHOT_FIRST;
      case "first_in_data_collection" -> Hint.SNAPSHOT_START;
      case "true" -> Hint.SNAPSHOT_ROW;
      case "last", "last_in_data_collection" -> Hint.SNAPSHOT_END;
      case "incremental" -> Hint.INCREMENTAL;
      default -> null;
    };
  }

  static Set<Hint> with(Set<Hint> hints, Hint more) {
    int bits = bit(more);
    for (Hint hint : hints) {
      bits |= bit(hint);
    }
    return SETS.get(bits);
  }

  private static int bit(Hint hint) {
    return 1 << hint.ordinal();
  }

  private static Set<Hint> setOf(int bits) {
    Set<Hint> hints = EnumSet.allOf(Hint.class);
    hints.removeIf(hint -> (bits & bit(hint)) == 0);
    return Collections.unmodifiableSet(hints);
  }
}
