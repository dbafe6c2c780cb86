package io.afterimage.store;

import io.afterimage.change.Bytes;
import io.afterimage.change.Compaction;
import io.afterimage.change.Cut;
import io.afterimage.change.Entry;
import io.afterimage.change.History;
import io.afterimage.change.Revision;
import io.afterimage.change.Row;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log of a table without history: one row for each key, which tells of its last change. That
 * change's image is the row in the state. The few earlier entries that ordering can still need are
 * packed into the column {@code carried}.
 */
final class LastChanges implements KeyLog {
  private final Session session;
  private final Layout layout;
  private final EntryRows rows;
  private final TypedRows typed;
  private final SqlTable marks;

  LastChanges(Session session, Layout layout) {
    this.session = session;
    this.layout = layout;
    rows = new EntryRows(layout);
    typed = new TypedRows(layout);
    List<SqlColumn> columns = layout.log().columns();
    marks = layout.log().withColumns(columns.subList(layout.log().key().size(), columns.size()));
  }

  @Override
  public List<History> ends(List<Row> keys, boolean withImages) throws SQLException {
    List<List<Entry>> logs = new ArrayList<>(Collections.nCopies(keys.size(), List.of()));
    session.lookup(marks, keys, (row, i) -> logs.set(i, entries(row)));
    List<Integer> wanted = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      List<Entry> log = logs.get(i);
      if (!log.isEmpty()
          && !last(log).isDelete()
          && (withImages || last(log).derivation().borrows())) {
        wanted.add(i);
      }
    }
    session.lookup(
        layout.state(),
        wanted.stream().map(keys::get).toList(),
        (row, i) -> {
          List<Entry> log = logs.get(wanted.get(i));
          log.set(log.size() - 1, last(log).withAfter(row));
        });
    return logs.stream().map(log -> new History(null, log, null)).toList();
  }

  private List<Entry> entries(Row mark) {
    List<Entry> entries = new ArrayList<>(1);
    Object packed = mark.get(mark.size() - 1);
    if (packed != null) {
      Row carried = Packing.unpack(packed);
      for (int i = 0; i < carried.size(); i += 2) {
        entries.add(EntryRows.bare(Cells.row(carried, i)).withAfter(typed.row(carried.get(i + 1))));
      }
    }
    entries.add(EntryRows.bare(mark));
    return entries;
  }

  @Override
  public void write(List<Revision> revisions, Budget budget) throws SQLException {
    List<Row> written = new ArrayList<>(revisions.size());
    for (Revision revision : revisions) {
      if (!revision.entries().isEmpty()) {
        List<Entry> kept = Compaction.of(revision.entries());
        written.add(rows.mark(revision.key(), last(kept), carried(kept)));
      }
    }
    session.upsert(layout.log(), written);
  }

  private @Nullable Bytes carried(List<Entry> kept) {
    if (kept.size() == 1) {
      return null;
    }
    @Nullable Object[] carried = new Object[2 * (kept.size() - 1)];
    for (int i = 0; i < kept.size() - 1; i++) {
      carried[2 * i] = EntryRows.own(kept.get(i));
      carried[2 * i + 1] = typed.wrap(kept.get(i).after());
    }
    return Packing.pack(new Row(carried));
  }

  /** The table's cuts hold all that is needed of a truncate. */
  @Override
  public void write(Cut truncate) {}

  private static Entry last(List<Entry> entries) {
    return entries.get(entries.size() - 1);
  }
}
