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
  private static final class KeyUpdate {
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
  private final Map<String, KeyUpdate> updates = new HashMap<>();

  StoredKeyUpdates(Session session, Layout layout, List<ChangelogEntry> halves)
      throws SQLException {
    this.session = session;
    table = new Bookkeeping(session.dialect()).keyChanges();
    name = layout.name();
    typed = new TypedRows(layout);
    halves.forEach(half -> updates.put(KeyUpdates.idOf(half), new KeyUpdate()));
    List<String> ids = List.copyOf(updates.keySet());
    session.lookup(
        table,
        ids.stream().map(id -> Row.of(name, id)).toList(),
        (row, i) -> {
          KeyUpdate update = Objects.requireNonNull(updates.get(ids.get(i)));
          update.oldRow = row.get(2) == null ? null : typed.row(RowSerializer.unpack(row.get(2)));
          if (row.get(3) != null) {
            Row create = RowSerializer.unpack(row.get(3));
            update.newKey = typed.key(Cells.row(create, 0));
            update.position = new Position(Cells.text(create, 1));
          }
        });
  }

  @Override
  public void leave(ChangelogEntry delete, Row oldRow) {
    KeyUpdate update = updateOf(delete);
    if (!oldRow.equals(update.oldRow)) {
      update.oldRow = oldRow;
      update.changed = true;
      update.stale = update.newKey != null;
    }
  }

  @Override
  public @Nullable Row take(ChangelogEntry create, Row newKey) {
    KeyUpdate update = updateOf(create);
    if (update.newKey == null) {
      update.newKey = newKey;
      update.position = create.position();
      update.changed = true;
    } else if (!update.newKey.equals(newKey)) {
      // Two key updates share a position, and the old row may be the other's.
      return null;
    }
    update.stale = false;
    return update.oldRow;
  }

  /** Whether this is a create whose old row has come or changed since it was worked out. */
  boolean isStale(ChangelogEntry half, Row key) {
    return !half.isDelete() && updateOf(half).stale && key.equals(updateOf(half).newKey);
  }

  /** Adds the keys that must be worked out again, each from a position on. */
  void addStaleKeys(Map<Row, Position> keys) {
    for (KeyUpdate update : updates.values()) {
      if (update.stale) {
        keys.merge(
            Objects.requireNonNull(update.newKey),
            Objects.requireNonNull(update.position),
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
    List<Map.Entry<String, KeyUpdate>> changed =
        updates.entrySet().stream().filter(each -> each.getValue().changed).toList();
    for (List<Map.Entry<String, KeyUpdate>> chunk :
        Chunks.ofWeight(changed, each -> budget.note(each.getValue().oldRow), budget.bytes())) {
      session.upsert(
          table, chunk.stream().map(each -> row(each.getKey(), each.getValue(), now)).toList());
    }
  }

  private Row row(String id, KeyUpdate update, long now) {
    Row create =
        update.position == null ? null : Row.of(typed.wrap(update.newKey), update.position.text());
    return Row.of(name, id, packed(typed.wrap(update.oldRow)), packed(create), now);
  }

  private static @Nullable Bytes packed(@Nullable Row row) {
    return row == null ? null : RowSerializer.pack(row);
  }

  private KeyUpdate updateOf(ChangelogEntry half) {
    return Objects.requireNonNull(updates.get(KeyUpdates.idOf(half)));
  }
}
