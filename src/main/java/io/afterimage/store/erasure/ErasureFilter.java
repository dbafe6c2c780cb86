package io.afterimage.store.erasure;

import io.afterimage.change.Change;
import io.afterimage.change.Hint;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.store.erasure.Erasure.KeyStatus;
import io.afterimage.store.erasure.Erasure.Span;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes what has been erased out of the changes that arrive. An erased row's old changes lose all
 * they had, and keep only their turn in a transaction or a snapshot. A change that the source made
 * later is applied, but without the erased values in its before-image.
 */
public final class ErasureFilter {
  private final TableLayout layout;
  private final int epoch;
  private final Map<Row, Erasure> keys;
  private final Map<Integer, Erasure> columns;
  private final Map<Row, Erasure> changed = new HashMap<>();

  private ErasureFilter(
      TableLayout layout, int epoch, Map<Row, Erasure> keys, Map<Integer, Erasure> columns) {
    this.layout = layout;
    this.epoch = epoch;
    this.keys = keys;
    this.columns = columns;
  }

  /**
   * The changes in their order, with those of this locked table filtered. They must be projected,
   * and may have been filtered before.
   */
  public static List<Change> apply(
      Session session, TableLayout layout, int epoch, List<Change> changes) throws SQLException {
    if (!layout.privacy().hasErasures()) {
      return changes;
    }
    Predicate<Change> hasRow =
        change ->
            change.table().equals(layout.name())
                && change.op() != Op.TRUNCATE
                && !change.isErased();
    Erasures stored = new Erasures(session, layout);
    List<Row> keys = changes.stream().filter(hasRow).map(Change::key).distinct().toList();
    ErasureFilter filter =
        new ErasureFilter(layout, epoch, stored.ofKeys(keys), stored.ofColumns());
    List<Change> filtered = new ArrayList<>(changes.size());
    changes.forEach(change -> filtered.add(hasRow.test(change) ? filter.filter(change) : change));
    stored.saveKeys(filter.changed);
    return filtered;
  }

  /** The change with no key and no images. */
  public static Change erased(Change change) {
    return change.withSchema(RowSchema.NONE).withRows(Row.of(), null, null).withHint(Hint.ERASED);
  }

  /** The change with NULL in these columns. */
  public static Change without(Change change, Collection<Integer> columns) {
    return change.withRows(
        change.key(),
        withValue(change.before(), columns, null),
        withValue(change.after(), columns, null));
  }

  /** The image with that value in those of these columns that its event had. */
  public static @Nullable Row withValue(
      @Nullable Row image, Collection<Integer> columns, @Nullable Object value) {
    Row row = image;
    for (int column : columns) {
      row = row == null || row.get(column) == Missing.ABSENT ? row : row.with(column, value);
    }
    return row;
  }

  private Change filter(Change change) {
    Erasure erasure = keys.get(change.key());
    Change filtered = erasure == null ? change : ofErasedKey(change, erasure);
    for (Map.Entry<Integer, Erasure> column : columns.entrySet()) {
      List<Integer> index = List.of(column.getKey());
      // With no key, a removal must look like its row, which may be from before the erasure.
      filtered =
          !layout.hasKey() || column.getValue().covers(change, epoch)
              ? without(filtered, index)
              : filtered.withRows(
                  filtered.key(),
                  withValue(filtered.before(), index, Missing.ABSENT),
                  filtered.after());
    }
    return filtered;
  }

  private Change ofErasedKey(Change change, Erasure erasure) {
    Span revival = erasure.revival();
    boolean gone = erasure.status() != KeyStatus.IN_USE;
    if (erasure.covers(change, epoch) || (gone && change.op() == Op.TOMBSTONE)) {
      return erased(change);
    }
    if (erasure.status() == KeyStatus.DELETED && change.op() == Op.READ) {
      remember(change.key(), erasure.as(KeyStatus.IN_USE));
      return change;
    }
    boolean startsFromIt = gone || (revival != null && revival.holds(change, epoch));
    if (startsFromIt && change.op() == Op.READ) {
      return erased(change);
    }
    if (gone && change.op() == Op.DELETE) {
      remember(change.key(), erasure.and(List.of(Span.upTo(change, epoch))).as(KeyStatus.DELETED));
      return erased(change);
    }
    if (gone) {
      remember(
          change.key(), new Erasure(erasure.spans(), KeyStatus.IN_USE, Span.upTo(change, epoch)));
    }
    return startsFromIt ? change.withRows(change.key(), null, change.after()) : change;
  }

  private void remember(Row key, Erasure erasure) {
    keys.put(key, erasure);
    changed.put(key, erasure);
  }
}
