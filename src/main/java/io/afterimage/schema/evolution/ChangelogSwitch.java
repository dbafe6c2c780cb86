package io.afterimage.schema.evolution;

import static java.util.Objects.requireNonNull;

import io.afterimage.change.Op;
import io.afterimage.change.entry.BeforeImageOrigin;
import io.afterimage.change.entry.Derivation;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.PlannedTables;
import io.afterimage.schema.layout.TableDefinition;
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
 * Carries each key's last change from one kind of log to the other when {@code changelog.enabled}
 * changes, so that an old event still cannot overwrite a newer row. History is never removed.
 */
final class ChangelogSwitch {
  private static final int PAGE = 2000;

  private final Session session;
  private final TableDefinition table;
  private final SqlTable state;
  private final SqlTable changelog;
  private final SqlTable lastChanges;
  private final int keySize;
  private final int shared;

  ChangelogSwitch(Session session, MetadataCache metadata, TableDefinition table)
      throws SQLException {
    this.session = session;
    this.table = table;
    PlannedTables tables = new PlannedTables(metadata, table);
    state = tables.withActualTypes(tables.state());
    changelog = tables.withActualTypes(tables.log(requireNonNull(table.tables().changelog())));
    lastChanges = tables.withActualTypes(tables.log(requireNonNull(table.tables().lastChanges())));
    keySize = table.key().size();
    shared = keySize + ChangelogColumn.values().length;
  }

  void run() throws SQLException {
    if (table.tables().history()) {
      toChangelog();
    } else {
      toLastChanges();
    }
  }

  private void toLastChanges() throws SQLException {
    List<SqlColumn> identity = changelog.columns().subList(0, at(ChangelogColumn.POSITION) + 1);
    SqlTable entries =
        changelog.withColumns(changelog.columns().subList(0, shared)).withKey(identity);
    List<Row> page = session.page(entries, null, PAGE);
    while (!page.isEmpty()) {
      Map<Row, Row> last = new LinkedHashMap<>();
      for (Row entry : page) {
        last.put(start(entry, keySize), new Row(withoutPast(entry, shared + 1)));
      }
      session.upsert(lastChanges, List.copyOf(last.values()));
      page = session.page(entries, start(page.get(page.size() - 1), identity.size()), PAGE);
    }
  }

  private void toChangelog() throws SQLException {
    List<Row> page = session.page(lastChanges, null, PAGE);
    while (!page.isEmpty()) {
      List<Row> keys = page.stream().map(entry -> start(entry, keySize)).toList();
      session.insert(changelog, missingEntries(page, keys));
      page = session.page(lastChanges, keys.get(keys.size() - 1), PAGE);
    }
    session.execute("DELETE FROM " + session.dialect().quote(lastChanges.name()));
  }

  /**
   * A change whose row has gone from the state was ended by a truncate, which is kept elsewhere.
   */
  private List<Row> missingEntries(List<Row> marks, List<Row> keys) throws SQLException {
    @Nullable Row[] rows = new Row[keys.size()];
    session.lookup(state, keys, (row, i) -> rows[i] = row);
    @Nullable Object[] logged = new Object[keys.size()];
    SqlColumn position = changelog.columns().get(at(ChangelogColumn.POSITION));
    session.lookupLast(
        changelog.withColumns(List.of(position)),
        keys,
        position,
        (row, i) -> logged[i] = row.get(0));
    List<Row> entries = new ArrayList<>();
    for (int i = 0; i < marks.size(); i++) {
      Row mark = marks.get(i);
      boolean deleted = Op.DELETE.code().equals(mark.get(at(ChangelogColumn.OP)));
      if (!requireNonNull(mark.get(at(ChangelogColumn.POSITION))).equals(logged[i])
          && (deleted || rows[i] != null)) {
        entries.add(entry(mark, deleted ? null : rows[i]));
      }
    }
    return entries;
  }

  private Row entry(Row mark, @Nullable Row after) {
    @Nullable Object[] values = withoutPast(mark, changelog.columns().size());
    boolean hadRow = after == null || Op.UPDATE.code().equals(mark.get(at(ChangelogColumn.OP)));
    values[at(ChangelogColumn.BEFORE_ORIGIN)] = hadRow ? BeforeImageOrigin.UNKNOWN.code() : null;
    List<Integer> places = table.valueColumns();
    for (int i = 0; after != null && i < places.size(); i++) {
      values[shared + places.size() + i] = after.get(places.get(i));
    }
    return new Row(values);
  }

  /** The key and the log's own columns, owing nothing to entries that the other log lacks. */
  private @Nullable Object[] withoutPast(Row entry, int width) {
    @Nullable Object[] values = Arrays.copyOf(start(entry, shared).toArray(), width);
    int derivation = at(ChangelogColumn.DERIVATION);
    values[derivation] = Derivation.parse((String) values[derivation]).frozen().text();
    values[at(ChangelogColumn.BEFORE_ORIGIN)] = null;
    return values;
  }

  private int at(ChangelogColumn column) {
    return keySize + column.ordinal();
  }

  private static Row start(Row row, int length) {
    return new Row(Arrays.copyOf(row.toArray(), length));
  }
}
