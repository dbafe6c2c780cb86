package io.afterimage.store.migration;

import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.Suspect;
import io.afterimage.sql.Select;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.DoubtRecord.Standing;
import io.afterimage.store.bookkeeping.ScanCursor;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.SuspectMarks;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one mark for each {@link Doubt} for as long as it covers a row. To know that, it remembers
 * one such row, and looks further only once that has changed. A snapshot reads in the order of the
 * key, so the search follows it, and passes each row once.
 */
final class DoubtMarks {
  private final TableContext table;
  private final SuspectMarks marks;
  private final Map<String, Standing> standings;
  private final SqlTable keys;

  /** When each of the marks that stand was raised. */
  private final Map<String, Long> raised = new HashMap<>();

  DoubtMarks(TableContext table) throws SQLException {
    this.table = table;
    marks = table.suspects();
    standings = table.schemas().doubts().standings;
    keys = table.layout().state().withColumns(table.layout().state().key());
    List<String> marked = subjects(Standing.MARKED);
    raised.putAll(marks.raisedAt(marked));
    marked.stream()
        .filter(subject -> !raised.containsKey(subject))
        .forEach(subject -> standings.put(subject, Standing.DISMISSED));
  }

  private List<String> subjects(Standing standing) {
    return standings.keySet().stream().filter(each -> standings.get(each) == standing).toList();
  }

  boolean isDismissed(String subject) {
    return standings.get(subject) == Standing.DISMISSED;
  }

  /**
   * Raises and ends the marks, once the batch is written.
   *
   * @param written by a doubt's subject, a key that the batch has put into it
   */
  void update(List<Doubt> doubts, Map<String, Row> written) throws SQLException {
    Set<String> open = doubts.stream().map(Doubt::subject).collect(Collectors.toSet());
    for (String subject : List.copyOf(standings.keySet())) {
      if (!open.contains(subject) && !isDismissed(subject)) {
        end(subject);
        standings.remove(subject);
      }
    }
    for (Doubt doubt : doubts) {
      Standing standing = standings.get(doubt.subject());
      Row newcomer = written.get(doubt.subject());
      if (standing == null || standing == Standing.MARKED || newcomer != null) {
        update(doubt, standing == null, newcomer);
      }
    }
  }

  private void update(Doubt doubt, boolean isNew, @Nullable Row newcomer) throws SQLException {
    table.metadata().requireWholeTable();
    String subject = doubt.subject();
    Long raisedAt = raised.get(subject);
    boolean grown = isNew || newcomer != null;
    ScanCursor cursor = table.metadata().cursors().remove(subject);
    if (grown || cursor == null || !cursor.isFor(table.layout(), raisedAt)) {
      cursor = new ScanCursor(table.layout(), newcomer);
    }
    if (!doubt.missing() && !coversRow(doubt, cursor)) {
      end(subject);
      standings.put(subject, Standing.SETTLED);
      return;
    }
    if (grown || raisedAt == null) {
      // A new time tells other tasks to search again from the start.
      raisedAt = Math.max(System.currentTimeMillis(), raisedAt == null ? 0 : raisedAt + 1);
      marks.raise(subject, Suspect.ofTable(doubt.reason(), doubt.column()), raisedAt);
    }
    standings.put(subject, Standing.MARKED);
    cursor.raisedAt = raisedAt;
    table.metadata().cursors().put(subject, cursor);
  }

  private void end(String subject) throws SQLException {
    if (standings.get(subject) != Standing.SETTLED) {
      marks.endSubject(subject);
    }
  }

  /** Whether any row is in doubt. The cursor then stands at one. */
  private boolean coversRow(Doubt doubt, ScanCursor cursor) throws SQLException {
    if (!table.layout().hasKey()) {
      // With no key, rows cannot be told apart, and only a truncate or a sweep ends them all.
      return !table.metadata().truncatesFrom(doubt.stream(), doubt.below())
          && Select.from(table.session(), table.layout().state()).exists();
    }
    if (cursor.key != null) {
      List<Row> live = new ArrayList<>();
      table.session().lookup(keys, List.of(cursor.key), (row, i) -> live.add(row));
      if (firstCovered(doubt, live) != null) {
        return true;
      }
    }
    Row done = cursor.isFirst ? cursor.key : null;
    cursor.isFirst = true;
    while (true) {
      List<Row> page = table.session().page(keys, done, StoredTable.PAGE);
      cursor.key = firstCovered(doubt, page);
      if (cursor.key != null || page.size() < StoredTable.PAGE) {
        return cursor.key != null;
      }
      done = page.get(page.size() - 1);
    }
  }

  private @Nullable Row firstCovered(Doubt doubt, List<Row> live) throws SQLException {
    List<HistoryWindow> ends = KeyLog.of(table.session(), table.layout()).ends(live, false);
    for (int i = 0; i < live.size(); i++) {
      if (doubt.covers(ends.get(i).last())) {
        return live.get(i);
      }
    }
    return null;
  }
}
