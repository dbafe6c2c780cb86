package io.afterimage.store.keyed;

import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.Suspect;
import io.afterimage.change.entry.Suspect.Reason;
import io.afterimage.change.reduce.KeyDelta;
import io.afterimage.schema.layout.Equalities;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.table.KeyMarks;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import io.afterimage.types.ValueEquality;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a state table whose collation may take two of the changelog's keys for one, such as
 * {@code 'ann'} and {@code 'Ann'}. Of the keys that share a row, the one that changed last holds
 * it, in its own spelling, and each other is suspect until it is deleted. So a key that changes its
 * case ends right, whichever half comes first.
 */
final class CollationConflicts {

  private final TableContext table;
  private final KeyLog log;
  private final KeyedState state;
  private final SqlTable stateKeys;
  private final ValueEquality equality;

  /** The keys that have a row at the source and none of their own here, with their marks. */
  private final Map<Row, Suspect> hidden = new HashMap<>();

  CollationConflicts(TableContext table, KeyLog log, KeyedState state) {
    this.table = table;
    this.log = log;
    this.state = state;
    SqlTable rows = table.layout().state();
    stateKeys = rows.keyOnly();
    equality = Equalities.of(table.layout().looseKeyParts(), List.of(rows.key()));
  }

  /** Call it once the changelog holds the deltas. */
  void write(List<KeyDelta> deltas) throws SQLException {
    StateMatches before = match(deltas.stream().filter(KeyDelta::rowChanged).toList());
    List<KeyDelta> fresh = before.rowless.stream().filter(r -> r.current() != null).toList();
    List<KeyDelta> writes = new ArrayList<>(before.alone);
    writes.addAll(fresh);
    writes.addAll(settle(before));
    state.write(writes);

    if (table.options().mode() != WriteOptions.Mode.UPDATE) {
      // Only the database knows which of the new keys it takes for one.
      StateMatches after = match(fresh);
      state.write(settle(after));
      after.rowless.forEach(this::hide);
    }
    mark(deltas);
  }

  /** Keys by what they find in the state. */
  private static final class StateMatches {
    final List<KeyDelta> rowless = new ArrayList<>();
    final List<KeyDelta> alone = new ArrayList<>();

    /** By the key that the row has now. */
    final Map<Row, List<KeyDelta>> rivals = new LinkedHashMap<>();
  }

  private StateMatches match(List<KeyDelta> deltas) throws SQLException {
    @Nullable Row[] found = new Row[deltas.size()];
    table
        .session()
        .lookup(
            stateKeys,
            deltas.stream().map(KeyDelta::key).toList(),
            (spelling, i) -> {
              // DuckDB's index lets such keys have a row each, and its statements then hit both.
              if (found[i] != null) {
                Stream.of(found[i], spelling).forEach(key -> hidden.putIfAbsent(key, markAt(null)));
                hide(deltas.get(i));
              }
              found[i] = found[i] == null ? spelling : deltas.get(i).key();
            });

    StateMatches matches = new StateMatches();
    Map<Row, List<KeyDelta>> byRow = new LinkedHashMap<>();
    for (int i = 0; i < found.length; i++) {
      (found[i] == null
              ? matches.rowless
              : byRow.computeIfAbsent(found[i], row -> new ArrayList<>(1)))
          .add(deltas.get(i));
    }
    byRow.forEach(
        (spelling, rivals) -> {
          Optional<Row> own =
              rivals.stream()
                  .map(KeyDelta::key)
                  .filter(key -> equality.differences(key, spelling).isEmpty())
                  .findFirst();
          if (own.isPresent() && rivals.size() == 1) {
            matches.alone.addAll(rivals);
          } else {
            matches.rivals.put(own.orElse(spelling), rivals);
          }
        });
    return matches;
  }

  /** Gives each row that several keys found to one of them, and says what is left to write. */
  private List<KeyDelta> settle(StateMatches matches) throws SQLException {
    List<Row> holders = List.copyOf(matches.rivals.keySet());
    List<HistoryWindow> ends = log.ends(holders, false);
    List<KeyDelta> writes = new ArrayList<>();
    for (int i = 0; i < holders.size(); i++) {
      Row holder = holders.get(i);
      settle(holder, ends.get(i).last(), Objects.requireNonNull(matches.rivals.get(holder)))
          .ifPresent(writes::add);
    }
    return writes;
  }

  /**
   * Settles one row.
   *
   * @param last the holder's last change; null for a row that no event brought
   */
  private Optional<KeyDelta> settle(
      Row holder, @Nullable ChangelogEntry last, List<KeyDelta> rivals) throws SQLException {
    Map<Row, ChangelogEntry> claims = new LinkedHashMap<>();
    if (last != null && table.rules().reduce(List.of(last)) != null) {
      claims.put(holder, last);
    }
    for (KeyDelta rival : rivals) {
      if (rival.current() != null) {
        claims.put(rival.key(), rival.current());
      }
    }
    if (claims.isEmpty()) {
      return Optional.of(rivals.get(0));
    }
    Row winner =
        claims.entrySet().stream().reduce(CollationConflicts::later).orElseThrow().getKey();
    claims.remove(winner);
    claims.forEach((key, entry) -> hidden.put(key, markAt(entry)));

    // Another sink may have left a row in an old spelling, but no insert is about that row.
    if (last == null && rivals.stream().anyMatch(CollationConflicts::startsWithInsert)) {
      hidden.put(holder, markAt(null));
    }
    respell(holder, winner);
    return rivals.stream().filter(rival -> rival.key().equals(winner)).findAny();
  }

  /** Where positions cannot be compared, the one that arrived later. */
  private static Map.Entry<Row, ChangelogEntry> later(
      Map.Entry<Row, ChangelogEntry> one, Map.Entry<Row, ChangelogEntry> next) {
    ChangelogEntry first = one.getValue();
    ChangelogEntry second = next.getValue();
    return first.stream() == second.stream()
            && first.position().inFirstGeneration().isAfter(second.position().inFirstGeneration())
        ? one
        : next;
  }

  private static boolean startsWithInsert(KeyDelta delta) {
    return !delta.added().isEmpty() && delta.added().get(0).op() == Op.CREATE;
  }

  /** An upsert leaves the key as it is, and a delete would lose the columns that are not ours. */
  private void respell(Row from, Row to) throws SQLException {
    List<Integer> parts = equality.differences(from, to);
    if (parts.isEmpty()) {
      return;
    }
    List<SqlColumn> changed = parts.stream().map(stateKeys.key()::get).toList();
    String sql =
        "UPDATE %s SET %s WHERE %s"
            .formatted(
                table.session().dialect().quote(stateKeys.name()),
                equalToParameters(changed, ", "),
                equalToParameters(stateKeys.key(), " AND "));
    List<SqlColumn> parameters = Stream.concat(changed.stream(), stateKeys.key().stream()).toList();
    Row values =
        new Row(Stream.concat(parts.stream().map(to::get), Stream.of(from.toArray())).toArray());
    table.listener().beforeKeys(table.layout(), List.of(to));
    table.session().execute(sql, parameters, values);
    table.listener().afterKeys(table.layout());
  }

  private String equalToParameters(List<SqlColumn> columns, String separator) {
    Session session = table.session();
    return columns.stream()
        .map(column -> session.dialect().quote(column.name()) + " = " + session.bindMarker(column))
        .collect(Collectors.joining(separator));
  }

  private void hide(KeyDelta delta) {
    hidden.put(delta.key(), markAt(delta.current()));
  }

  /** The entry is null for a row that no event brought. */
  private Suspect markAt(@Nullable ChangelogEntry entry) {
    return entry == null
        ? new Suspect(Reason.KEYS_MERGED, firstLooseColumn(), 0, Position.START, Position.START)
        : Suspect.at(entry, Reason.KEYS_MERGED, firstLooseColumn());
  }

  /** A key's mark ends when it is deleted at the source, or gets a row of its own. */
  private void mark(List<KeyDelta> deltas) throws SQLException {
    Set<Row> judged = new HashSet<>(hidden.keySet());
    for (KeyDelta delta : deltas) {
      List<ChangelogEntry> entries = delta.entries();
      if (entries.isEmpty() || entries.get(entries.size() - 1).isDelete()) {
        hidden.remove(delta.key());
        judged.add(delta.key());
      } else if (delta.rowChanged()) {
        judged.add(delta.key());
      }
    }
    KeyMarks keys = table.suspects().ofKeys(judged.stream());
    for (Row key : judged) {
      if (keys.markedKeys().contains(key)) {
        keys.edit(key).removeIf(mark -> mark.reason() == Reason.KEYS_MERGED);
      }
      if (hidden.containsKey(key)) {
        keys.edit(key).add(hidden.get(key));
      }
    }
    table.suspects().save(keys);
  }

  private String firstLooseColumn() {
    TableLayout layout = table.layout();
    return layout.columns().get(layout.keyColumns()[layout.looseKeyParts().get(0)]).name();
  }
}
