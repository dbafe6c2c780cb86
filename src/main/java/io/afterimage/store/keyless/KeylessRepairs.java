package io.afterimage.store.keyless;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.reduce.RowImages;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.RowDigest;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.EntryRows;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The copies that repairs add to a table with no key, or remove from it. With no key to be replaced
 * by, a repair would count twice if its event came after all. So such an event takes its place: one
 * that adds or removes the same row, and that was committed before the source was read.
 */
public final class KeylessRepairs {
  /** Starts their ids, which makes them sort behind those of all events. */
  private static final String PREFIX = "repair ";

  private final TableContext table;
  private final TableLayout layout;
  private final EntryRows rows;
  private final KeylessState state;

  public KeylessRepairs(TableContext table) {
    this(table, new KeylessState(table));
  }

  KeylessRepairs(TableContext table, KeylessState state) {
    this.table = table;
    this.state = state;
    layout = table.layout();
    rows = new EntryRows(layout);
  }

  /** Logs and applies the repairs, right behind all that the table has seen. */
  public void write(List<Change> repairs) throws SQLException {
    List<ChangelogEntry> entries = new ArrayList<>();
    List<Row> logged = new ArrayList<>();
    for (Change repair : repairs) {
      // The last number of a position counts the copies that share the rest.
      Position highest = table.metadata().highest();
      Position position = highest.withoutLast().then(Position.of(highest.last() + 1));
      ChangelogEntry sent =
          RowImages.entryOf(
              repair, table.metadata().idOf(repair.stream()), position, table.rules());
      ChangelogEntry entry = RowImages.complete(sent, null, true, null, table.rules());
      table.added(entry);
      entries.add(entry);
      logged.add(
          rows.row(
              entry.isDelete() ? idOf(entry.before(), false) : idOf(entry.after(), true), entry));
    }
    table.session().insert(layout.log(), logged);
    state.apply(entries, Position.START);
  }

  /** Lets later changes still find their duplicates and their rows, now that all were so edited. */
  public void followRewrite(UnaryOperator<Row> edit) throws SQLException {
    state.pendingDeletes().rehash(edit);
    KeylessTypeChange.forget(table);
  }

  /** Notes that the removals which found no row have left nothing wrong behind. */
  public void excusePendingDeletes() throws SQLException {
    state.pendingDeletes().excuseAll();
  }

  /**
   * Drops the repairs that these new entries stand for, and gives the entries that take them back
   * in the state.
   */
  List<ChangelogEntry> yieldTo(List<ChangelogEntry> events) throws SQLException {
    Session session = table.session();
    SqlTable ids = layout.log().keyOnly();
    if (events.isEmpty() || session.page(ids, Row.of(PREFIX), 1).isEmpty()) {
      return List.of();
    }
    Map<Row, Deque<ChangelogEntry>> claims = new LinkedHashMap<>();
    for (ChangelogEntry event : events) {
      if (event.after() != null) {
        claims.computeIfAbsent(idOf(event.after(), true), id -> new ArrayDeque<>()).add(event);
      }
      if (event.before() != null && state.removesRow(event)) {
        claims.computeIfAbsent(idOf(event.before(), false), id -> new ArrayDeque<>()).add(event);
      }
    }
    List<Row> keys = List.copyOf(claims.keySet());
    List<Row> dropped = new ArrayList<>();
    List<ChangelogEntry> undoing = new ArrayList<>();
    session.lookup(
        layout.log(),
        keys,
        (row, i) -> {
          ChangelogEntry repair = rows.entry(row);
          Deque<ChangelogEntry> waiting = Objects.requireNonNull(claims.get(keys.get(i)));
          if (!waiting.isEmpty()
              && waiting.getFirst().source().millis() <= repair.source().millis()
              && table.rules().truncatePointEnding(repair) == null) {
            dropped.add(Changelog.entryId(keys.get(i), repair.position()));
            undoing.add(inverse(repair, waiting.removeFirst()));
          }
        });
    session.delete(rows.byPosition(), dropped);
    return undoing;
  }

  /** It stands where the event does, so that the two cancel out. */
  private static ChangelogEntry inverse(ChangelogEntry repair, ChangelogEntry event) {
    boolean added = !repair.isDelete();
    return new ChangelogEntry(
        event.position(),
        Op.UPDATE,
        event.stream(),
        event.source(),
        null,
        null,
        null,
        added ? event.after() : null,
        added ? null : event.before(),
        Derivation.NONE.withMissing(List.of(), event.derivation().absent()));
  }

  private Row idOf(@Nullable Row row, boolean added) {
    return Row.of(PREFIX + (added ? "+" : "-") + RowDigest.of(row, layout.columns()));
  }
}
