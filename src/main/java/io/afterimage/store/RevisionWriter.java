package io.afterimage.store;

import io.afterimage.change.Entry;
import io.afterimage.change.Position;
import io.afterimage.change.Revision;
import io.afterimage.change.Row;
import io.afterimage.change.Timeline;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Settles the timelines of some keys, and writes what that changes to the log and the state. */
final class RevisionWriter {
  private final TableWork work;
  private final Session session;
  private final Layout layout;
  private final KeyLog log;
  private final SelfCheck check;
  private Map<Row, Position> stale = new HashMap<>();

  RevisionWriter(TableWork work, KeyLog log, SelfCheck check) {
    this.work = work;
    this.log = log;
    this.check = check;
    session = work.session();
    layout = work.layout();
  }

  void settle(List<Timeline> timelines) throws SQLException {
    if (!timelines.isEmpty()) {
      write(revise(timelines).stream().filter(Revision::logChanged).toList());
    }
  }

  /** The keys that were waiting for a row which has come since, each from a position on. */
  Map<Row, Position> takeStaleKeys() {
    Map<Row, Position> taken = stale;
    stale = new HashMap<>();
    return taken;
  }

  Revision revise(Timeline timeline) throws SQLException {
    return revise(List.of(timeline)).get(0);
  }

  /** Writes nothing but the rows that pass between the halves of key changes. */
  List<Revision> revise(List<Timeline> timelines) throws SQLException {
    List<Entry> halves = new ArrayList<>();
    for (Timeline timeline : timelines) {
      halves.addAll(timeline.keyChanges());
    }
    StoredKeyChanges keyChanges = new StoredKeyChanges(session, layout, halves);
    List<Revision> revisions = revise(timelines, keyChanges, !halves.isEmpty());
    keyChanges.save(work.budget());
    keyChanges.addStaleKeys(stale);
    return revisions;
  }

  private static List<Revision> revise(
      List<Timeline> timelines, StoredKeyChanges keyChanges, boolean linked) {
    List<Revision> revisions = new ArrayList<>(timelines.size());
    for (Timeline timeline : timelines) {
      revisions.add(timeline.settle(keyChanges));
    }
    // A row can pass through several keys in one batch, and they may have come in any order.
    for (boolean again = linked; again; ) {
      again = false;
      for (int i = 0; i < timelines.size(); i++) {
        Row key = timelines.get(i).key();
        if (timelines.get(i).keyChanges().stream()
            .anyMatch(half -> keyChanges.isStale(half, key))) {
          revisions.set(i, timelines.get(i).settle(keyChanges));
          again = true;
        }
      }
    }
    return revisions;
  }

  void write(List<Revision> revisions) throws SQLException {
    List<Row> keys = new ArrayList<>(revisions.size());
    List<Row> rows = new ArrayList<>(revisions.size());
    List<Row> gone = new ArrayList<>();
    for (Revision revision : revisions) {
      for (Entry entry : revision.added()) {
        work.tally().count(entry);
        work.ledger().advance(entry.position(), entry.stamp());
        work.budget().note(entry);
      }
      revision.rewritten().forEach(work.budget()::note);
      if (!revision.rowChanged()) {
        continue;
      }
      keys.add(revision.key());
      Entry current = revision.current();
      if (current == null) {
        gone.add(revision.key());
      } else {
        Row row = Objects.requireNonNull(current.after());
        rows.add(row);
        if (current.derivation().borrows()) {
          work.requireRoomForNulls(row);
        }
      }
    }
    log.write(revisions, work.budget());
    if (layout.looseKeyParts().isEmpty()) {
      writeState(keys, rows, gone);
    } else {
      new MergedKeys(work, log, this::writeState).write(revisions);
    }
    check.follow(revisions);
  }

  /** Deletes go first, since they free the values of other unique columns. */
  void writeState(List<Row> keys, List<Row> rows, List<Row> gone) throws SQLException {
    if (keys.isEmpty()) {
      return;
    }
    StateObserver.Write write =
        () -> {
          session.delete(layout.state(), gone);
          if (work.options().mode() == WriteOptions.Mode.UPDATE) {
            session.update(layout.state(), rows);
          } else {
            session.upsert(layout.state(), rows);
          }
        };
    work.observer().aroundKeys(layout, keys, write);
  }
}
