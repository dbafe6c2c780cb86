package io.afterimage.decode;

import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.decode.format.RawChange;
import io.afterimage.decode.format.SinkRecords;
import io.afterimage.decode.value.Fields;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of hints. Each set remembers the larger sets that were made from it, so that
 * decoding allocates none once a combination has been seen.
 */
final class Hints extends AbstractSet<Hint> {
  static final Hints NONE = new Hints(EnumSet.noneOf(Hint.class));

  private final Set<Hint> hints;

  /** By the ordinal of the added hint. Threads that race here make equal sets. */
  private final @Nullable Hints[] larger = new Hints[Hint.values().length];

  private Hints(Set<Hint> hints) {
    this.hints = Collections.unmodifiableSet(hints);
  }

  /** The hints that a record gives before its rows are read. */
  static Hints of(RawChange raw, SinkRecord record) {
    Hint role = roleOf(raw, record);
    Hints hints = role == null ? NONE : NONE.with(role);
    boolean sparse = raw.rowSchema() == null && raw.after() != null && raw.format().omitsNulls();
    return sparse ? hints.with(Hint.SPARSE) : hints;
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

  Hints with(Hint hint) {
    Hints known = larger[hint.ordinal()];
    if (known == null) {
      Set<Hint> more = EnumSet.of(hint);
      more.addAll(hints);
      known = new Hints(more);
      larger[hint.ordinal()] = known;
    }
    return known;
  }

  @Override
  public boolean contains(@Nullable Object hint) {
    return hints.contains(hint);
  }

  @Override
  public Iterator<Hint> iterator() {
    return hints.iterator();
  }

  @Override
  public int size() {
    return hints.size();
  }
}
