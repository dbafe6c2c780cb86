package io.afterimage.store.keyed;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.reduce.KeyUpdates;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.TypedRows;
import io.afterimage.store.changelog.ReadBudget;
import io.afterimage.types.Bytes;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import io.afterimage.util.Chunks;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The key updates that one round of writing touches, read from and saved to the bookkeeping. */
public final class StoredKeyUpdates implements KeyUpdates {
  private static final class Meeting {
    @Nullable Row oldRow;
    @Nullable Row newKey;
    @Nullable Position position;
    boolean changed;

    /** Whether the new key was last worked out from another old row than the present one. */
    boolean stale;
  }

  private final Session session;
  private final SqlTable table;
  private final String name;
  private final TypedRows typed;
  private final Map<String, Meeting> meetings = new HashMap<>();

  StoredKeyUpdates(Session session, Layout layout, List<ChangelogEntry> halves)
      throws SQLException {
    this.session = session;
    table = new Bookkeeping(session.dialect()).keyChanges();
    name = layout.name();
    typed = new TypedRows(layout);
    halves.forEach(half -> meetings.put(KeyUpdates.idOf(half), new Meeting()));
    List<String> ids = List.copyOf(meetings.keySet());
    session.lookup(
        table,
        ids.stream().map(id -> Row.of(name, id)).toList(),
        (row, i) -> {
          Meeting meeting = Objects.requireNonNull(meetings.get(ids.get(i)));
          meeting.oldRow = row.get(2) == null ? null : typed.row(RowSerializer.unpack(row.get(2)));
          if (row.get(3) != null) {
            Row create = RowSerializer.unpack(row.get(3));
            meeting.newKey = typed.key(Cells.row(create, 0));
            meeting.position = new Position(Cells.text(create, 1));
          }
        });
  }

  @Override
  public void leave(ChangelogEntry delete, Row oldRow) {
    Meeting meeting = meetingOf(delete);
    if (!oldRow.equals(meeting.oldRow)) {
      meeting.oldRow = oldRow;
      meeting.changed = true;
      meeting.stale = meeting.newKey != null;
    }
  }

  @Override
  public @Nullable Row take(ChangelogEntry create, Row newKey) {
    Meeting meeting = meetingOf(create);
    if (meeting.newKey == null) {
      meeting.newKey = newKey;
      meeting.position = create.position();
      meeting.changed = true;
    } else if (!meeting.newKey.equals(newKey)) {
      // Two key updates share a position, and the old row may be the other's.
      return null;
    }
    meeting.stale = false;
    return meeting.oldRow;
  }

  /** Whether this is a create whose old row has come or changed since it was worked out. */
  boolean isStale(ChangelogEntry half, Row key) {
    return !half.isDelete() && meetingOf(half).stale && key.equals(meetingOf(half).newKey);
  }

  /** Adds the keys that must be worked out again, each from a position on. */
  void addStaleKeys(Map<Row, Position> keys) {
    for (Meeting meeting : meetings.values()) {
      if (meeting.stale) {
        keys.merge(
            Objects.requireNonNull(meeting.newKey),
            Objects.requireNonNull(meeting.position),
            (one, other) -> one.isAfter(other) ? other : one);
      }
    }
  }

  /** Whether a stored key update has both its halves, and no value that is still to come. */
  public static boolean isComplete(Row stored) {
    return stored.get(2) != null
        && stored.get(3) != null
        && !RowImages.hasUnchanged(Cells.row(RowSerializer.unpack(stored.get(2)), 1));
  }

  void save(ReadBudget budget) throws SQLException {
    long now = System.currentTimeMillis();
    List<Map.Entry<String, Meeting>> changed =
        meetings.entrySet().stream().filter(each -> each.getValue().changed).toList();
    for (List<Map.Entry<String, Meeting>> slice :
        Chunks.ofWeight(changed, each -> budget.note(each.getValue().oldRow), budget.bytes())) {
      session.upsert(
          table, slice.stream().map(each -> row(each.getKey(), each.getValue(), now)).toList());
    }
  }

  private Row row(String id, Meeting meeting, long now) {
    Row create =
        meeting.position == null
            ? null
            : Row.of(typed.wrap(meeting.newKey), meeting.position.text());
    return Row.of(name, id, packed(typed.wrap(meeting.oldRow)), packed(create), now);
  }

  private static @Nullable Bytes packed(@Nullable Row row) {
    return row == null ? null : RowSerializer.pack(row);
  }

  private Meeting meetingOf(ChangelogEntry half) {
    return Objects.requireNonNull(meetings.get(KeyUpdates.idOf(half)));
  }
}
