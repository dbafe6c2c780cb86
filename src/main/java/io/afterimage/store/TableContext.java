package io.afterimage.store;

import io.afterimage.change.Arrival;
import io.afterimage.change.Change;
import io.afterimage.change.ChangelogEntry;
import io.afterimage.change.KeyHistory;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.PositionResolver;
import io.afterimage.change.Row;
import io.afterimage.change.TableRules;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that writing one batch to one locked table works with. */
record TableContext(
    Session session,
    Layout layout,
    TableMetadata metadata,
    TableRules rules,
    ReadBudget budget,
    WriteOptions options,
    StateWriteListener listener,
    TableStats stats,
    SuspectMarks suspects) {

  void clearState() throws SQLException {
    String sql = "DELETE FROM " + session.dialect().quote(layout.state().name());
    listener.aroundAll(layout, () -> session.execute(sql));
  }

  /**
   * A tombstone takes the origin of the row that it ends, and has its own only with no such row.
   *
   * @param last the last entry of the change's key
   */
  int originOf(Change change, @Nullable ChangelogEntry last) throws SQLException {
    return change.op() == Op.TOMBSTONE && last != null
        ? last.stream()
        : metadata.idOf(change.stream());
  }

  /** Puts a change in its place among its key's entries. */
  Arrival place(Change change, KeyHistory history) throws SQLException {
    return history.accept(change, originOf(change, history.isEmpty() ? null : history.last()));
  }

  /** How far back a key's changes reach, or null if they all come after its last entry. */
  @Nullable Position reach(List<Change> changes, @Nullable ChangelogEntry last)
      throws SQLException {
    Position lowest = null;
    for (int i = 0; last != null && i < changes.size(); i++) {
      Change change = changes.get(i);
      Position reach = PositionResolver.reach(change, originOf(change, last), last, rules);
      if (!reach.isAfter(lowest == null ? last.position() : lowest)) {
        lowest = reach;
      }
    }
    return lowest;
  }

  /** Counts what became of a change, and stops where its position cannot be trusted. */
  void count(Change change, Arrival arrival) {
    if (arrival == Arrival.RESTARTED && options.stopOnRestart()) {
      throw new PositionRestartException(change, options.epoch());
    }
    stats.count(change, arrival);
  }

  /** Makes sure that the state can hold the NULLs which stand for values never seen. */
  void requireRoomForNulls(Row row) {
    int[] indexes =
        IntStream.of(layout.valueColumns())
            .filter(index -> row.get(index) == null && !layout.nullable(index))
            .toArray();
    if (indexes.length > 0) {
      throw new NullsNeeded(layout.name(), indexes);
    }
  }

  /** The batch must be rolled back, and tried again once these columns take NULL. */
  static final class NullsNeeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final String table;
    final int[] indexes;

    NullsNeeded(String table, int[] indexes) {
      this.table = table;
      this.indexes = indexes;
    }
  }
}
