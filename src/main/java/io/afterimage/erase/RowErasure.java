package io.afterimage.erase;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.reduce.KeyUpdate;
import io.afterimage.erase.KeyTrail.Stay;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.RowDigest;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.EntryRows;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.erasure.Erasure;
import io.afterimage.store.erasure.Erasure.KeyStatus;
import io.afterimage.store.erasure.Erasure.Span;
import io.afterimage.store.erasure.ErasureFilter;
import io.afterimage.store.erasure.Erasures;
import io.afterimage.store.keyed.StoredKeyUpdates;
import io.afterimage.store.staging.StagedTable;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The erasure of one key, and of its rows' stays under earlier keys. */
final class RowErasure implements Eraser.Target {
  private final Row key;
  private final List<Stay> stays;
  private final List<Row> keys;

  RowErasure(Row key, List<Stay> stays) {
    this.key = key;
    this.stays = stays;
    keys = Stream.concat(Stream.of(key), stays.stream().map(Stay::key)).distinct().toList();
  }

  @Override
  public Set<Integer> columns() {
    return Set.of();
  }

  @Override
  public Map<TableName, Long> count(StoredTable table, List<TableLayout> logs) throws SQLException {
    Session session = table.session();
    TableLayout layout = table.layout();
    Map<TableName, Long> counts = new LinkedHashMap<>();
    counts.put(
        layout.state().name(),
        (long) Cells.find(session, layout.metadataColumns(), endedKeys(session, layout)).size());
    for (TableLayout log : logs) {
      counts.put(log.log().name(), (long) entryIds(session, log).size());
    }
    StagedTable staged = new StagedTable(session, layout);
    int epoch = table.progress().epoch();
    staged.forEach(
        change -> {
          if (isErased(change, epoch)) {
            counts.merge(staged.name(), 1L, Long::sum);
          }
        });
    StoredKeyUpdates updates = new StoredKeyUpdates(session, layout);
    updates
        .find(update -> isErased(update, layout))
        .forEach(update -> counts.merge(updates.name(), 1L, Long::sum));
    return counts;
  }

  @Override
  public void erase(TableContext table, List<TableLayout> logs, List<Span> soFar)
      throws SQLException {
    Session session = table.session();
    TableLayout layout = table.layout();
    List<Row> ended = endedKeys(session, layout);
    Erasures stored = new Erasures(session, layout);
    boolean[] deleted = {isDeleted(new StoredTable(session, layout), stored)};
    table.listener().beforeKeys(layout, ended);
    session.delete(layout.state(), ended);
    table.listener().afterKeys(layout);
    for (TableLayout log : logs) {
      session.delete(new EntryRows(log).byPosition(), entryIds(session, log));
    }
    List<Span> whole = new ArrayList<>(soFar);
    int epoch = table.options().epoch();
    new StagedTable(session, layout)
        .replace(
            change -> {
              if (change.key().equals(key)) {
                whole.add(Span.upTo(change, epoch));
                // The staged changes come in no order, so any that is no delete may be the last.
                deleted[0] &= change.op() == Op.DELETE;
              }
              return isErased(change, epoch) ? ErasureFilter.erased(change) : change;
            });
    StoredKeyUpdates updates = new StoredKeyUpdates(session, layout);
    updates.delete(updates.find(update -> isErased(update, layout)));
    for (Row each : ended) {
      table.suspects().endSubject(RowDigest.ofKey(each, layout));
    }
    table.schemas().history().forgetSamples();
    remember(stored, whole, ended, deleted[0]);
  }

  /** Whether the source is known to have no row of the key. */
  private boolean isDeleted(StoredTable table, Erasures stored) throws SQLException {
    ChangelogEntry last = table.lastEntries(List.of(key), false).get(0);
    return last == null
        ? stored.ofKeys(List.of(key)).getOrDefault(key, Erasure.NONE).status() == KeyStatus.DELETED
        : last.isDelete() || table.truncateEnding(last) != null;
  }

  private void remember(Erasures stored, List<Span> whole, List<Row> ended, boolean deleted)
      throws SQLException {
    Map<Row, Erasure> erasures = stored.ofKeys(keys);
    for (Row each : keys) {
      List<Span> spans =
          each.equals(key)
              ? whole
              : stays.stream().filter(stay -> stay.key().equals(each)).map(Stay::span).toList();
      Erasure erasure = erasures.getOrDefault(each, Erasure.NONE).and(spans);
      KeyStatus status = each.equals(key) && !deleted ? KeyStatus.WITHHELD : KeyStatus.DELETED;
      erasures.put(each, ended.contains(each) ? erasure.as(status) : erasure);
    }
    stored.saveKeys(erasures);
  }

  private boolean isErased(Row itsKey, Position position) {
    return itsKey.equals(key)
        || stays.stream().anyMatch(stay -> stay.key().equals(itsKey) && stay.holds(position));
  }

  private boolean isErased(Change staged, int epoch) {
    return isErased(staged.key(), staged.positionIn(epoch));
  }

  private boolean isErased(KeyUpdate update, TableLayout layout) {
    Row newKey = update.newKey();
    Row oldRow = update.oldRow();
    return (newKey != null && isErased(newKey, Objects.requireNonNull(update.position())))
        || (oldRow != null && key.equals(oldRow.select(layout.keyColumns())));
  }

  /** The keys that have had no other row since, so that their row in the state is an erased one. */
  private List<Row> endedKeys(Session session, TableLayout layout) throws SQLException {
    List<HistoryWindow> ends = KeyLog.of(session, layout).ends(keys, false);
    List<Row> ended = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      ChangelogEntry last = ends.get(i).last();
      if (last == null || isErased(keys.get(i), last.position())) {
        ended.add(keys.get(i));
      }
    }
    return ended;
  }

  private List<Row> entryIds(Session session, TableLayout layout) throws SQLException {
    List<Row> ids = new ArrayList<>();
    session.lookup(
        layout.log().withColumns(List.of(layout.logColumn(ChangelogColumn.POSITION))),
        keys,
        (row, i) -> {
          Position position = new Position(row.text(0));
          if (isErased(keys.get(i), position)) {
            ids.add(Changelog.entryId(keys.get(i), position));
          }
        });
    return ids;
  }
}
