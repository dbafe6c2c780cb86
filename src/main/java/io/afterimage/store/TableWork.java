package io.afterimage.store;

import io.afterimage.change.Arrival;
import io.afterimage.change.Change;
import io.afterimage.change.Entry;
import io.afterimage.change.Op;
import io.afterimage.change.Placement;
import io.afterimage.change.Position;
import io.afterimage.change.Row;
import io.afterimage.change.TableRules;
import io.afterimage.change.Timeline;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that writing one batch to one locked table works with. */
record TableWork(
    Session session,
    Layout layout,
    Ledger ledger,
    TableRules rules,
    Budget budget,
    WriteOptions options,
    StateObserver observer,
    Tally tally,
    Suspects suspects) {

  void clearState() throws SQLException {
    String sql = "DELETE FROM " + session.dialect().quote(layout.state().name());
    observer.aroundAll(layout, () -> session.execute(sql));
  }

  /**
   * A tombstone takes the origin of the row that it ends, and has its own only with no such row.
   *
   * @param last the last entry of the change's key
   */
  int originOf(Change change, @Nullable Entry last) throws SQLException {
    return change.op() == Op.TOMBSTONE && last != null
        ? last.origin()
        : ledger.idOf(change.origin());
  }

  /** Puts a change in its place among its key's entries. */
  Arrival place(Change change, Timeline timeline) throws SQLException {
    return timeline.accept(change, originOf(change, timeline.isEmpty() ? null : timeline.last()));
  }

  /** How far back a key's changes reach, or null if they all come after its last entry. */
  @Nullable Position reach(List<Change> changes, @Nullable Entry last) throws SQLException {
    Position lowest = null;
    for (int i = 0; last != null && i < changes.size(); i++) {
      Change change = changes.get(i);
      Position reach = Placement.reach(change, originOf(change, last), last, rules);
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
    tally.count(change, arrival);
  }

  /** Makes sure that the state can hold the NULLs which stand for values never seen. */
  void requireRoomForNulls(Row row) {
    int[] places =
        IntStream.of(layout.valueColumns())
            .filter(place -> row.get(place) == null && !layout.nullable(place))
            .toArray();
    if (places.length > 0) {
      throw new NullsNeeded(layout.name(), places);
    }
  }

  /** The batch must be rolled back, and tried again once these columns take NULL. */
  static final class NullsNeeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final String table;
    final int[] places;

    NullsNeeded(String table, int[] places) {
      this.table = table;
      this.places = places;
    }
  }
}
