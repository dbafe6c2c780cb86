package io.afterimage.erase;

import io.afterimage.change.Change;
import io.afterimage.change.LogKind;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation.Flag;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.reduce.KeyUpdate;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.store.changelog.EntryRows;
import io.afterimage.store.erasure.Erasure.Span;
import io.afterimage.store.keyed.StoredKeyUpdates;
import io.afterimage.store.staging.StagedTable;
import io.afterimage.store.table.StoredTable;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Follows a key's rows back through the keys that they had before. An update of a key is a delete
 * and a create at one position. Of an earlier key, only the stretch in which it held that row
 * counts, since it may have held somebody else's before or since.
 */
final class KeyTrail {
  /**
   * A row's stay under an earlier key.
   *
   * @param after the position of the key's last entry from before the stay, or the start
   * @param upTo that of the delete that ended it
   */
  record Stay(Row key, Position after, Position upTo, Span span) {
    boolean holds(Position position) {
      return position.isAfter(after) && !position.isAfter(upTo);
    }
  }

  /** A change that is logged or staged. */
  private record KeyedChange(Row key, String log, ChangelogEntry entry) {}

  private final StoredTable table;
  private final Session session;
  private final List<TableLayout> changelogs;
  private final StagedTable staged;
  private final List<Stay> stays = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();

  /** Takes the table with each log that it has. */
  KeyTrail(StoredTable table, List<TableLayout> logs, Row key) throws SQLException {
    this.table = table;
    session = table.session();
    changelogs = logs.stream().filter(TableLayout::keepsHistory).toList();
    staged = new StagedTable(session, table.layout());
    follow(key, position -> true);
    ChangelogEntry last = table.lastEntries(List.of(key), false).get(0);
    if (stays.isEmpty() && last != null && mayHideKeyUpdate(key, last)) {
      notes.add(
          "The row's first change is not logged with its position, so a key that it had before cannot be told. If it had one, erase that too.");
    }
    if (!stays.isEmpty()) {
      notes.add("The row is also erased under the keys that it had before: " + stays.size() + ".");
    }
  }

  List<Stay> stays() {
    return stays;
  }

  List<String> notes() {
    return List.copyOf(notes);
  }

  private boolean mayHideKeyUpdate(Row key, ChangelogEntry last) throws SQLException {
    boolean[] begins = {false};
    forEachChange(
        key,
        change -> begins[0] |= change.entry().op() == Op.CREATE || change.entry().op() == Op.READ);
    return !begins[0] || table.rules().streams().get(last.stream()).ordersByOffset();
  }

  private void follow(Row key, Predicate<Position> within) throws SQLException {
    for (KeyedChange change : insertsAndDeletes(key)) {
      ChangelogEntry entry = change.entry();
      if (entry.op() == Op.CREATE && within.test(entry.position())) {
        Optional<KeyedChange> delete = deleteOf(change);
        if (delete.isPresent()) {
          addStay(delete.get());
        } else if (entry.has(Flag.KEY_CHANGE)) {
          notes.add(
              "The row came from another key, which cannot be told: its delete has not come, or is gone. Erase that key too.");
        }
      } else if (entry.has(Flag.KEY_CHANGE)
          && stays.stream().noneMatch(stay -> stay.key().equals(key))) {
        notes.add(
            "A row of this key went on under another key, where it stays. To erase it there too, name that key.");
      }
    }
    if (!table.layout().keepsHistory()) {
      followStoredUpdates(key);
    }
  }

  /** With no history, only the rows that the halves left for each other tell of a key update. */
  private void followStoredUpdates(Row key) throws SQLException {
    List<KeyUpdate> updates =
        new StoredKeyUpdates(session, table.layout()).find(update -> key.equals(update.newKey()));
    for (KeyUpdate update : updates) {
      Row oldRow = update.oldRow();
      Row oldKey = oldRow == null ? null : oldRow.select(table.layout().keyColumns());
      ChangelogEntry last =
          oldKey == null ? null : table.lastEntries(List.of(oldKey), false).get(0);
      if (oldKey != null && last != null && KeyUpdate.idOf(last).equals(update.id())) {
        addStay(logged(oldKey, last));
      }
    }
  }

  private void addStay(KeyedChange delete) throws SQLException {
    Row key = delete.key();
    Position end = delete.entry().position();
    if (stays.stream().anyMatch(stay -> stay.key().equals(key) && stay.holds(end))) {
      return;
    }
    Position start = startOfStay(key, end);
    Span span =
        new Span(
            delete.log(),
            start.equals(Position.START) ? start : start.inFirstGeneration(),
            end.inFirstGeneration().andAllBehind(),
            delete.entry().source().millis());
    Stay stay = new Stay(key, start, end.andAllBehind(), span);
    stays.add(stay);
    follow(key, stay::holds);
  }

  /** The position of the key's last entry below that one after which it had no row. */
  private Position startOfStay(Row key, Position end) throws SQLException {
    Position[] start = {Position.START};
    forEachChange(
        key,
        change -> {
          ChangelogEntry entry = change.entry();
          TruncatePoint truncate = table.truncateEnding(entry);
          boolean ends = entry.isDelete() || (truncate != null && end.isAfter(truncate.position()));
          if (ends && end.isAfter(entry.position()) && entry.position().isAfter(start[0])) {
            start[0] = entry.position();
          }
        });
    return start[0];
  }

  private List<KeyedChange> insertsAndDeletes(Row key) throws SQLException {
    List<KeyedChange> found = new ArrayList<>();
    forEachChange(
        key,
        change -> {
          if (change.entry().op() == Op.CREATE || change.entry().isDelete()) {
            found.add(change);
          }
        });
    return found;
  }

  private void forEachChange(Row key, Consumer<KeyedChange> to) throws SQLException {
    for (TableLayout changelog : changelogs) {
      new StoredTable(session, changelog).forEachEntry(key, entry -> to.accept(logged(key, entry)));
    }
    staged.forEach(
        change -> {
          if (change.key().equals(key)) {
            to.accept(staged(change));
          }
        });
  }

  /**
   * The other half of a create, if it is half of a key update. Where positions can tie, a delete at
   * the same one may be of another row, so it needs Debezium's header or the same values.
   */
  private Optional<KeyedChange> deleteOf(KeyedChange create) throws SQLException {
    ChangelogEntry half = create.entry();
    List<KeyedChange> deletes = deletesAt(half);
    deletes.removeIf(each -> each.key().equals(create.key()));
    boolean unique = SourceStream.kindOf(create.log()) == LogKind.LSN;
    if (deletes.size() != 1 || !(unique || deletes.get(0).entry().has(Flag.KEY_CHANGE))) {
      boolean any = !deletes.isEmpty();
      deletes.removeIf(
          each -> !RowImages.agrees(each.entry().before(), half.after(), table.rules()));
      if (any && deletes.size() != 1) {
        notes.add(
            "Another key was deleted at the position of this row's insert, and is left as it is. If the row had that key before, erase it too.");
      }
    }
    return deletes.size() == 1 ? Optional.of(deletes.get(0)) : Optional.empty();
  }

  private List<KeyedChange> deletesAt(ChangelogEntry create) throws SQLException {
    List<KeyedChange> deletes = new ArrayList<>();
    Long lsn = create.source().lsn();
    for (TableLayout changelog : changelogs) {
      Select select = Select.from(session, changelog.log()).where("{op} = 'd'");
      if (lsn != null) {
        select.where("{lsn} = ?", lsn);
      } else {
        select.where(
            "{position} LIKE ?", "%" + create.ownPosition().rank().withoutLast().text() + ".%");
      }
      EntryRows rows = new EntryRows(changelog);
      select.rows().forEach(row -> deletes.add(logged(rows.key(row), rows.entry(row))));
    }
    String id = KeyUpdate.idOf(create);
    deletes.removeIf(each -> each.entry().isRepair() || !KeyUpdate.idOf(each.entry()).equals(id));
    staged.forEach(
        change -> {
          if (change.op() == Op.DELETE
              && change.key().size() > 0
              && KeyUpdate.idOf(staged(change).entry()).equals(id)) {
            deletes.add(staged(change));
          }
        });
    return deletes;
  }

  private KeyedChange logged(Row key, ChangelogEntry entry) {
    return new KeyedChange(key, table.rules().streams().get(entry.stream()).log(), entry);
  }

  private KeyedChange staged(Change change) {
    Position position = change.positionIn(table.progress().epoch());
    int stream = table.rules().streams().indexOf(change.stream());
    return new KeyedChange(
        change.key(),
        change.stream().log(),
        RowImages.entryOf(change, stream, position, table.rules()));
  }
}
