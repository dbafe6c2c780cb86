package io.afterimage.decode;

import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.RawChange.Form;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.value.Fields;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;

/** Reads a change's hints. Equal sets share one instance, so that a change allocates none. */
final class Hints {
  private static final List<Set<Hint>> SETS =
      IntStream.range(0, 1 << Hint.values().length).mapToObj(Hints::setOf).toList();

  static final Set<Hint> NONE = SETS.get(0);

  private Hints() {}

  static Set<Hint> of(RawChange raw, SinkRecord record) {
    int bits = 0;
    Op op = raw.op();
    if (op == Op.READ) {
      bits =
          switch (String.valueOf(Fields.get(raw.source(), "snapshot"))) {
            case "first" -> bit(Hint.SNAPSHOT_FIRST);
            case "first_in_data_collection" -> bit(Hint.SNAPSHOT_START);
            case "true" -> bit(Hint.SNAPSHOT_ROW);
            case "last", "last_in_data_collection" -> bit(Hint.SNAPSHOT_END);
            case "incremental" -> bit(Hint.INCREMENTAL);
            default -> 0;
          };
    } else if ((op == Op.CREATE || op == Op.DELETE) && SinkRecords.isHalfOfKeyChange(record)) {
      bits = bit(Hint.KEY_CHANGE);
    }
    if (raw.rowSchema() == null && raw.after() != null && leavesNullsOut(raw)) {
      bits |= bit(Hint.SPARSE);
    }
    return SETS.get(bits);
  }

  static Set<Hint> with(Set<Hint> hints, Hint more) {
    int bits = bit(more);
    for (Hint hint : hints) {
      bits |= bit(hint);
    }
    return SETS.get(bits);
  }

  /** Debezium spells every NULL of a table's row out; other writers of JSON often do not. */
  private static boolean leavesNullsOut(RawChange raw) {
    return raw.form() != Form.ENVELOPE;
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
