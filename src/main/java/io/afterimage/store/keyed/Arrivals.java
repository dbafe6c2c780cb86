package io.afterimage.store.keyed;

import io.afterimage.change.Change;
import io.afterimage.change.entry.Arrival;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.reduce.KeyHistory;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives changes to their timelines, and tells the tally and the check what became of them. */
final class Arrivals {
  private final TableContext work;
  private final SelfCheck check;
  private final List<Change> passedOver = new ArrayList<>();

  Arrivals(TableContext work, SelfCheck check) {
    this.work = work;
    this.check = check;
  }

  /** The timelines of those keys whose entries were altered. */
  List<KeyHistory> accept(List<KeyBatch> batches) throws SQLException {
    List<KeyHistory> touched = new ArrayList<>(batches.size());
    Map<Row, ChangelogEntry> outranked = new HashMap<>();
    for (KeyBatch batch : batches) {
      KeyHistory timeline = new KeyHistory(batch.key, batch.history, work.rules());
      for (Change change : batch.changes) {
        Arrival arrival = work.place(change, timeline);
        work.count(change, arrival);
        if (arrival == Arrival.DUPLICATE) {
          passedOver.add(change);
        } else if (arrival == Arrival.SUSPECT || arrival == Arrival.RESTARTED) {
          outranked.put(batch.key, timeline.last());
        }
      }
      if (timeline.isTouched()) {
        touched.add(timeline);
      }
    }
    check.outranked(outranked);
    return touched;
  }

  /** Call it once all is written. */
  void finish() throws SQLException {
    check.passedOver(passedOver);
  }
}
