package io.afterimage.inspect;

import io.afterimage.change.BeforeOrigin;
import io.afterimage.change.Column;
import io.afterimage.change.Cut;
import io.afterimage.change.Derivation.Flag;
import io.afterimage.change.Entry;
import io.afterimage.change.Op;
import io.afterimage.change.Row;
import io.afterimage.schema.StoredValues;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.Likeness;
import io.afterimage.store.StoredTable;
import io.afterimage.store.StoredTable.Logged;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a log in order of key and position. Where the source itself sent a before-image that is
 * not the previous after-image, a change between the two never reached us.
 */
final class ImageChain {
  private final StoredTable table;
  private final Findings findings;
  private final Likeness likeness;
  private final Set<Integer> addedLater;
  private @Nullable Logged last;

  ImageChain(StoredTable table, Findings findings) throws SQLException {
    this.table = table;
    this.findings = findings;
    likeness = Likeness.of(table.layout());
    addedLater = addedLater(table);
  }

  void add(Logged logged) {
    Logged previous = last;
    last = logged;
    Entry next = logged.entry();
    if (previous == null
        || !previous.key().equals(logged.key())
        || !isLinked(previous.entry(), next)) {
      return;
    }
    findings.checked(1);
    Row left = rowLeftBy(previous.entry(), next);
    List<Integer> columns = left == null ? List.of() : contradictions(previous.entry(), left, next);
    if (left == null || !columns.isEmpty()) {
      findings.add(
          new Findings.Gap(logged.key(), previous.entry().position(), next.position(), columns));
    }
  }

  /** Whether the source's word for the row before the second change must match the first. */
  private boolean isLinked(Entry previous, Entry next) {
    return next.beforeOrigin() == BeforeOrigin.EVENT
        && !next.has(Flag.PRUNED)
        && !previous.has(Flag.SWEPT)
        && !previous.has(Flag.TRAILING)
        && previous.origin() == next.origin()
        && previous.position().epoch() == next.position().epoch()
        && !(previous.op() == Op.READ && mayHaveSeen(previous, next));
  }

  /** A snapshot that overlaps the stream can hold the result of changes that follow it there. */
  private boolean mayHaveSeen(Entry read, Entry next) {
    Row after = next.after();
    return next.position().text().startsWith(read.position().text() + ".")
        || (after != null
            && likeness.differences(Objects.requireNonNull(read.after()), after).isEmpty());
  }

  private @Nullable Row rowLeftBy(Entry previous, Entry next) {
    Cut truncate = table.truncateEnding(previous);
    return truncate != null && Past.isBetween(truncate, next) ? null : previous.after();
  }

  private List<Integer> contradictions(Entry previous, Row left, Entry next) {
    return likeness.differences(left, Objects.requireNonNull(next.before())).stream()
        .filter(place -> !previous.derivation().unknown().contains(place))
        .filter(place -> !previous.derivation().absent().contains(place))
        .filter(place -> !next.derivation().absent().contains(place))
        .filter(place -> !(addedLater.contains(place) && isFiller(left, place)))
        .toList();
  }

  /** The source fills a new column of old rows without events, as with {@code DEFAULT now()}. */
  private boolean isFiller(Row row, int place) {
    Column column = table.layout().columns().get(place);
    return row.get(place) == null
        || StoredValues.same(column.type(), row.get(place), column.defaultValue());
  }

  /** A new log has all before-images in front; a column that came later stands behind them. */
  private static Set<Integer> addedLater(StoredTable table) throws SQLException {
    SqlTable log = table.layout().log();
    int[] values = table.layout().valueColumns();
    ExistingTable existing = table.session().ddl().inspect(log.name()).orElseThrow();
    IntFunction<Integer> stored =
        i -> existing.columns().indexOf(existing.column(log.columns().get(i).name()).orElseThrow());
    int afterImage = log.columns().size() - values.length;
    return IntStream.range(0, values.length)
        .filter(i -> stored.apply(afterImage - values.length + i) > stored.apply(afterImage))
        .mapToObj(i -> values[i])
        .collect(Collectors.toSet());
  }
}
