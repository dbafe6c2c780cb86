package io.afterimage.store.keyed;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TableRules;
import io.afterimage.schema.definition.MetadataColumn;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Pages;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.StateTable;
import io.afterimage.store.table.StateTable.EndedRow;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Works out a state table's metadata columns and its deleted rows from its log. */
public final class MetadataFiller {
  private final Session session;
  private final TableLayout layout;
  private final TableRules rules;
  private final StateTable state;

  public MetadataFiller(
      Session session, TableLayout layout, TableRules rules, WriteOptions.Mode mode) {
    this.session = session;
    this.layout = layout;
    this.rules = rules;
    state = new StateTable(session, layout, mode);
  }

  /** Fills the columns that the settings have added since the table's last batch. */
  public static void fillNewColumns(TableContext table) throws SQLException {
    TableLayout layout = table.layout();
    Position highest = table.metadata().progress().highest();
    if (table.schemas().metadataRecord().follow(layout.metadata(), highest)
        && !layout.metadata().equals(List.of(MetadataColumn.DELETED))) {
      table.metadata().requireWholeTable();
      MetadataFiller filler =
          new MetadataFiller(table.session(), layout, table.rules(), table.options().mode());
      SqlTable keys = layout.state().keyOnly();
      for (Pages pages = new Pages(table.session(), keys, StoredTable.PAGE); pages.next(); ) {
        filler.correctLiveRows(pages.rows());
      }
    }
  }

  /** Corrects the metadata of those of the keys that have a row, and counts the wrong ones. */
  public int correctLiveRows(List<Row> keys) throws SQLException {
    Map<Row, ChangelogEntry> live = new LinkedHashMap<>();
    lastEntries(keys)
        .forEach(
            (key, last) -> {
              if (rules.reduce(List.of(last)) != null) {
                live.put(key, last);
              }
            });
    return state.correctMetadata(live);
  }

  /** Brings back the keys' rows that were deleted above a position, and counts them. */
  public int restoreDeletedRows(List<Row> keys, Position since) throws SQLException {
    List<Row> ended = new ArrayList<>();
    List<Row> entryIds = new ArrayList<>();
    lastEntries(keys)
        .forEach(
            (key, last) -> {
              if (rules.reduce(List.of(last)) == null && !last.has(Derivation.Flag.NOT_APPLIED)) {
                ended.add(key);
                entryIds.add(Changelog.entryId(key, last.position()));
              }
            });
    List<EndedRow> rows = new ArrayList<>();
    new Changelog(session, layout)
        .lookup(
            entryIds, (last, i) -> rows.add(EndedRow.after(ended.get(i), List.of(last), rules)));
    rows.removeIf(row -> !Objects.requireNonNull(row.cause()).position().isAfter(since));
    return state.restore(rows);
  }

  private Map<Row, ChangelogEntry> lastEntries(List<Row> keys) throws SQLException {
    Map<Row, ChangelogEntry> entries = new LinkedHashMap<>();
    List<HistoryWindow> ends = KeyLog.of(session, layout).ends(keys, false);
    for (int i = 0; i < keys.size(); i++) {
      ChangelogEntry last = ends.get(i).last();
      if (last != null) {
        entries.put(keys.get(i), last);
      }
    }
    return entries;
  }
}
