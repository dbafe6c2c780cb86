package io.afterimage.schema.evolution;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.Op;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.Derivation;
import io.afterimage.schema.definition.TableDefinition;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.PlannedTables;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Pages;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies each key's last change from one kind of log to the other when {@code changelog.enabled}
 * changes, so that an old event still cannot overwrite a newer row. History is never removed.
 */
final class ChangelogSwitch {
  private static final int PAGE = 2000;

  private final Session session;
  private final boolean toHistory;

  /** The table with its changelog. Up to the images, the other log has the same columns. */
  private final TableLayout layout;

  private final SqlTable changelog;
  private final SqlTable lastChanges;
  private final int keySize;

  ChangelogSwitch(Session session, MetadataCache metadata, TableDefinition table)
      throws SQLException {
    this.session = session;
    toHistory = table.tables().history();
    layout = new TableLayout(metadata, table.withHistory(true));
    changelog = layout.log();
    PlannedTables tables = new PlannedTables(metadata, table);
    lastChanges = tables.withActualTypes(tables.log(requireNonNull(table.tables().lastChanges())));
    keySize = table.key().size();
  }

  void run() throws SQLException {
    if (toHistory) {
      toChangelog();
    } else {
      toLastChanges();
    }
  }

  /** Entries come by key and position, so each key's last one is written last. */
  private void toLastChanges() throws SQLException {
    SqlTable entries =
        changelog
            .withColumns(changelog.columns().subList(0, layout.beforeImageStart()))
            .withKey(changelog.columns().subList(0, layout.logIndex(ChangelogColumn.POSITION) + 1));
    for (Pages pages = new Pages(session, entries, PAGE); pages.next(); ) {
      Map<Row, Row> last = new LinkedHashMap<>();
      for (Row entry : pages.rows()) {
        last.put(entry.prefix(keySize), new Row(detached(entry, lastChanges)));
      }
      session.upsert(lastChanges, List.copyOf(last.values()));
    }
  }

  private void toChangelog() throws SQLException {
    for (Pages pages = new Pages(session, lastChanges, PAGE); pages.next(); ) {
      session.insert(changelog, missingEntries(pages.rows()));
    }
    session.execute("DELETE FROM " + session.dialect().quote(lastChanges.name()));
  }

  /**
   * The changelog's entries for those of these last changes that it lacks. One whose row has gone
   * from the state gets none: a truncate ended it, and that is recorded elsewhere.
   */
  private List<Row> missingEntries(List<Row> changes) throws SQLException {
    List<Row> keys = changes.stream().map(change -> change.prefix(keySize)).toList();
    @Nullable Row[] rows = new Row[keys.size()];
    session.lookup(layout.state(), keys, (row, i) -> rows[i] = row);
    @Nullable Object[] logged = new Object[keys.size()];
    SqlColumn position = layout.logColumn(ChangelogColumn.POSITION);
    session.lookupLast(
        changelog.withColumns(List.of(position)),
        keys,
        position,
        (row, i) -> logged[i] = row.get(0));
    List<Row> entries = new ArrayList<>();
    for (int i = 0; i < changes.size(); i++) {
      Row change = changes.get(i);
      boolean deleted = is(Op.DELETE, change);
      boolean isLogged =
          requireNonNull(change.get(layout.logIndex(ChangelogColumn.POSITION))).equals(logged[i]);
      if (!isLogged && (deleted || rows[i] != null)) {
        entries.add(entry(change, deleted ? null : rows[i]));
      }
    }
    return entries;
  }

  private Row entry(Row change, @Nullable Row after) {
    @Nullable Object[] values = detached(change, changelog);
    if (after == null || is(Op.UPDATE, change)) {
      values[layout.logIndex(ChangelogColumn.BEFORE_ORIGIN)] = BeforeImageOrigin.UNKNOWN.code();
    }
    int[] valueColumns = layout.valueColumns();
    for (int i = 0; after != null && i < valueColumns.length; i++) {
      values[layout.afterImageStart() + i] = after.get(valueColumns[i]);
    }
    return new Row(values);
  }

  /**
   * A row for the other log, with the entry's key and own columns. It no longer depends on earlier
   * entries, which that log lacks.
   */
  private @Nullable Object[] detached(Row entry, SqlTable log) {
    @Nullable Object[] values =
        Arrays.copyOf(entry.prefix(layout.beforeImageStart()).toArray(), log.columns().size());
    int derivation = layout.logIndex(ChangelogColumn.DERIVATION);
    values[derivation] = Derivation.parse((String) values[derivation]).frozen().text();
    values[layout.logIndex(ChangelogColumn.BEFORE_ORIGIN)] = null;
    return values;
  }

  private boolean is(Op op, Row entry) {
    return op.code().equals(entry.get(layout.logIndex(ChangelogColumn.OP)));
  }
}
