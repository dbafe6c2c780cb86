package io.afterimage.store.keyed;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.change.reduce.KeyHistory;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Settles the timelines of some keys, and writes what that changes to the log and the state. */
final class RevisionWriter {
  private final TableContext work;
  private final Session session;
  private final Layout layout;
  private final KeyLog log;
  private final SelfCheck check;
  private Map<Row, Position> stale = new HashMap<>();

  RevisionWriter(TableContext work, KeyLog log, SelfCheck check) {
    this.work = work;
    this.log = log;
    this.check = check;
    session = work.session();
    layout = work.layout();
  }

  void settle(List<KeyHistory> timelines) throws SQLException {
    if (!timelines.isEmpty()) {
      write(revise(timelines).stream().filter(KeyDelta::logChanged).toList());
    }
  }

  /** The keys that were waiting for a row which has come since, each from a position on. */
  Map<Row, Position> takeStaleKeys() {
    Map<Row, Position> taken = stale;
    stale = new HashMap<>();
    return taken;
  }

  KeyDelta revise(KeyHistory history) throws SQLException {
    return revise(List.of(history)).get(0);
  }

  /** Writes nothing but the rows that pass between the halves of key changes. */
  List<KeyDelta> revise(List<KeyHistory> timelines) throws SQLException {
    List<ChangelogEntry> halves = new ArrayList<>();
    for (KeyHistory history : timelines) {
      halves.addAll(history.keyChanges());
    }
    StoredKeyUpdates keyChanges = new StoredKeyUpdates(session, layout, halves);
    List<KeyDelta> deltas = revise(timelines, keyChanges, !halves.isEmpty());
    keyChanges.save(work.budget());
    keyChanges.addStaleKeys(stale);
    return deltas;
  }

  private static List<KeyDelta> revise(
      List<KeyHistory> timelines, StoredKeyUpdates keyChanges, boolean linked) {
    List<KeyDelta> deltas = new ArrayList<>(timelines.size());
    for (KeyHistory history : timelines) {
      deltas.add(history.resolve(keyChanges));
    }
    // A row can pass through several keys in one batch, and they may have come in any order.
    for (boolean again = linked; again; ) {
      again = false;
      for (int i = 0; i < timelines.size(); i++) {
        Row key = timelines.get(i).key();
        if (timelines.get(i).keyChanges().stream()
            .anyMatch(half -> keyChanges.isStale(half, key))) {
          deltas.set(i, timelines.get(i).resolve(keyChanges));
          again = true;
        }
      }
    }
    return deltas;
  }

  void write(List<KeyDelta> deltas) throws SQLException {
    List<Row> keys = new ArrayList<>(deltas.size());
    List<Row> rows = new ArrayList<>(deltas.size());
    List<Row> gone = new ArrayList<>();
    for (KeyDelta delta : deltas) {
      for (ChangelogEntry entry : delta.added()) {
        work.stats().count(entry);
        work.metadata().advance(entry.position(), entry.source());
        work.budget().note(entry);
      }
      delta.rewritten().forEach(work.budget()::note);
      if (!delta.rowChanged()) {
        continue;
      }
      keys.add(delta.key());
      ChangelogEntry current = delta.current();
      if (current == null) {
        gone.add(delta.key());
      } else {
        Row row = Objects.requireNonNull(current.after());
        rows.add(row);
        if (current.derivation().borrows()) {
          work.requireRoomForNulls(row);
        }
      }
    }
    log.write(deltas, work.budget());
    if (layout.looseKeyParts().isEmpty()) {
      writeState(keys, rows, gone);
    } else {
      new CollationConflicts(work, log, this::writeState).write(deltas);
    }
    check.follow(deltas);
  }

  /** Deletes go first, since they free the values of other unique columns. */
  void writeState(List<Row> keys, List<Row> rows, List<Row> gone) throws SQLException {
    if (keys.isEmpty()) {
      return;
    }
    SqlRunnable write =
        () -> {
          session.delete(layout.state(), gone);
          if (work.options().mode() == WriteOptions.Mode.UPDATE) {
            session.update(layout.state(), rows);
          } else {
            session.upsert(layout.state(), rows);
          }
        };
    work.listener().aroundKeys(layout, keys, write);
  }
}
