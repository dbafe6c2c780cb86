package io.afterimage.store.keyless;

import io.afterimage.change.Position;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.Derivation;
import io.afterimage.change.entry.Suspect;
import io.afterimage.change.keyless.KeylessDeduplicator;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.TypedRows;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Column;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import io.afterimage.types.Type;
import io.afterimage.types.ValueEquality;
import io.afterimage.types.ValueText;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a table with no key. Records of such a table go to any partition, so a row's removal
 * can come before the row. The removal is then kept as a debt, which that row pays.
 */
public final class KeylessState {
  private final TableContext work;
  private final Session session;
  private final Layout layout;
  private final SqlTable debts;
  private boolean debtsChanged;

  KeylessState(TableContext work) {
    this.work = work;
    session = work.session();
    layout = work.layout();
    debts = new Bookkeeping(session.dialect()).debts();
  }

  /** The copies of one row that a batch adds and takes, each with the position of its change. */
  private static final class Moves {
    final List<Position> adds = new ArrayList<>(1);
    final List<Position> takes = new ArrayList<>(0);
    List<Position> owed = List.of();
    long excused;
    @Nullable Object owedRow;
    @Nullable Row added;
    @Nullable Row taken;

    /** The columns that the removal's event did not have. */
    List<Integer> absent = List.of();
  }

  void clear() throws SQLException {
    work.clearState();
    session.delete(debts.withKey(debts.key().subList(0, 1)), List.of(Row.of(layout.name())));
    debtsChanged = true;
    work.suspects().end(Suspect.Reason.UNKNOWN_VALUE);
  }

  /**
   * Keeps the table suspect while a removal waits, since the change that added its row may be lost.
   */
  void markDebts() throws SQLException {
    if (debtsChanged) {
      work.suspects().set(Suspect.Reason.GAP, hasUnexcusedDebt());
    }
  }

  private boolean hasUnexcusedDebt() throws SQLException {
    List<Row> page = session.page(debts, Row.of(layout.name(), ""), 1);
    while (!page.isEmpty()) {
      for (Row debt : page) {
        if (!layout.name().equals(debt.get(0))) {
          return false;
        } else if (positions(debt.get(2)).size() > excused(debt.get(2))) {
          return true;
        }
      }
      Row last = page.get(page.size() - 1);
      page = session.page(debts, last.select(new int[] {0, 1}), StoredTable.PAGE);
    }
    return false;
  }

  /** Notes, by their rows' hashes, how many removals are no sign of a loss. They still wait. */
  void excuse(Map<String, Long> removals) throws SQLException {
    List<Row> changed = new ArrayList<>();
    for (Row debt : Cells.under(session, debts, layout.name())) {
      String hash = Cells.text(debt, 1);
      long count = removals.getOrDefault(hash, 0L);
      if (count != excused(debt.get(2))) {
        changed.add(debt(hash, positions(debt.get(2)), count, rowOf(debt.get(2))));
      }
    }
    session.upsert(debts, changed);
    debtsChanged |= !changed.isEmpty();
  }

  /**
   * Adds and takes the rows of these entries. A removal never takes a row that was added after it,
   * or deleting a row that we never saw would cost a later twin its life. But a removal that is
   * late may find that a later one took its copy, and then it takes that one's instead.
   *
   * @param applied no removal that was applied earlier has a higher position
   */
  void apply(List<ChangelogEntry> entries, Position applied) throws SQLException {
    // A removal names its row by the columns of its own schema, so older schemas' rows go in first.
    Map<List<Integer>, List<ChangelogEntry>> bySchema = new LinkedHashMap<>();
    for (ChangelogEntry entry :
        entries.stream().sorted(Comparator.comparing(ChangelogEntry::position)).toList()) {
      bySchema.computeIfAbsent(entry.derivation().absent(), absent -> new ArrayList<>()).add(entry);
    }
    for (List<ChangelogEntry> ofOneSchema : bySchema.values()) {
      apply(moves(ofOneSchema, applied));
    }
    ChangelogEntry unseen = entries.stream().filter(this::lacksValue).findFirst().orElse(null);
    if (unseen != null) {
      List<Integer> unknown = unseen.derivation().unknown();
      String column = unknown.isEmpty() ? null : layout.columns().get(unknown.get(0)).name();
      work.suspects().raise(Suspect.Reason.UNKNOWN_VALUE, column);
    }
  }

  /** Whether a placeholder left a NULL in the entry's row, or kept a delete from naming its own. */
  private boolean lacksValue(ChangelogEntry entry) {
    return !entry.derivation().unknown().isEmpty()
        || (entry.isDelete() && entry.before() == null && takes(entry, work.options()));
  }

  private void apply(Map<String, Moves> byRow) throws SQLException {
    List<String> hashes = List.copyOf(byRow.keySet());
    List<Moves> moves = List.copyOf(byRow.values());
    List<Row> keys = hashes.stream().map(hash -> Row.of(layout.name(), hash)).toList();
    session.lookup(
        debts,
        keys,
        (row, i) -> {
          moves.get(i).owed = positions(row.get(2));
          moves.get(i).excused = excused(row.get(2));
          moves.get(i).owedRow = rowOf(row.get(2));
        });

    List<Row> added = new ArrayList<>();
    List<Row> paid = new ArrayList<>();
    List<Row> owing = new ArrayList<>();
    for (int i = 0; i < moves.size(); i++) {
      Moves row = moves.get(i);
      List<Position> owed = new ArrayList<>(row.owed);
      cancel(row.adds, owed);
      cancel(row.adds, row.takes);
      added.addAll(Collections.nCopies(row.adds.size(), row.added));
      if (!row.takes.isEmpty()) {
        int found = take(Objects.requireNonNull(row.taken), row.absent, row.takes.size());
        owed.addAll(row.takes.subList(found, row.takes.size()));
      }
      if (owed.isEmpty() && !row.owed.isEmpty()) {
        paid.add(keys.get(i));
      } else if (!owed.equals(row.owed)) {
        Object typed = row.taken == null ? row.owedRow : new TypedRows(layout).wrap(row.taken);
        owing.add(debt(hashes.get(i), owed, row.excused, typed));
      }
    }
    session.delete(debts, paid);
    session.upsert(debts, owing);
    debtsChanged |= !paid.isEmpty() || !owing.isEmpty();
    insert(added);
  }

  void insert(List<Row> rows) throws SQLException {
    if (!rows.isEmpty()) {
      session.insert(layout.state(), rows);
      work.listener().afterRows(layout, rows, List.of());
    }
  }

  /** Takes back a copy of each of these rows. One that a removal has taken meanwhile is owed. */
  void remove(List<Row> rows) throws SQLException {
    Map<String, Moves> byRow = new LinkedHashMap<>();
    for (Row row : rows) {
      Moves moves = byRow.computeIfAbsent(hash(row, layout.columns()), hash -> new Moves());
      moves.takes.add(work.metadata().highest());
      moves.taken = row;
    }
    apply(byRow);
  }

  private Row debt(String hash, List<Position> owed, long excused, @Nullable Object typedRow) {
    Row positions = new Row(owed.stream().map(Position::text).toArray());
    return Row.of(
        layout.name(),
        hash,
        RowSerializer.pack(
            (excused == 0 ? positions : positions.followedBy(excused)).followedBy(typedRow)));
  }

  /** Files each debt under the hash that its row has in today's types. */
  void rehashDebts() throws SQLException {
    TypedRows typed = new TypedRows(layout);
    List<Row> old = Cells.under(session, debts, layout.name());
    Map<String, List<Position>> owed = new HashMap<>();
    Map<String, Long> excused = new HashMap<>();
    Map<String, Object> rows = new HashMap<>();
    for (Row debt : old) {
      Object typedRow = rowOf(debt.get(2));
      String hash = Cells.text(debt, 1);
      if (typedRow != null) {
        hash = hash(typed.row(typedRow), layout.columns());
        rows.put(hash, typedRow);
      }
      excused.merge(hash, excused(debt.get(2)), Long::sum);
      owed.computeIfAbsent(hash, key -> new ArrayList<>()).addAll(positions(debt.get(2)));
    }
    session.delete(debts, old.stream().map(debt -> debt.select(new int[] {0, 1})).toList());
    session.insert(
        debts,
        owed.entrySet().stream()
            .map(
                e ->
                    debt(
                        e.getKey(),
                        e.getValue(),
                        excused.getOrDefault(e.getKey(), 0L),
                        rows.get(e.getKey())))
            .toList());
  }

  private Map<String, Moves> moves(List<ChangelogEntry> entries, Position applied) {
    Map<String, Moves> byRow = new LinkedHashMap<>();
    for (ChangelogEntry entry : entries) {
      if (entry.before() != null && takes(entry, work.options())) {
        Moves moves =
            byRow.computeIfAbsent(hash(entry.before(), layout.columns()), hash -> new Moves());
        moves.takes.add(applied.isAfter(entry.position()) ? applied : entry.position());
        moves.taken = entry.before();
        moves.absent = entry.derivation().absent();
      }
      Row after = entry.after();
      if (after != null && !entry.has(Derivation.Flag.NOT_APPLIED)) {
        if (entry.derivation().borrows()) {
          work.requireNullsAllowed(after);
        }
        Moves moves = byRow.computeIfAbsent(hash(after, layout.columns()), hash -> new Moves());
        moves.adds.add(KeylessDeduplicator.takenFrom(entry));
        moves.added = after;
      }
    }
    return byRow;
  }

  /** Whether the entry takes its before-image out of the state. */
  static boolean takes(ChangelogEntry entry, WriteOptions options) {
    return options.mode() != WriteOptions.Mode.INSERT && (options.deletes() || !entry.isDelete());
  }

  /** Pairs each removal with the latest addition that is not after it, and drops both. */
  private static void cancel(List<Position> adds, List<Position> takes) {
    if (takes.isEmpty()) {
      return;
    }
    Collections.sort(adds);
    Collections.sort(takes);
    Deque<Position> open = new ArrayDeque<>();
    List<Position> unpaired = new ArrayList<>();
    int next = 0;
    for (Position take : takes) {
      while (next < adds.size() && !adds.get(next).isAfter(take)) {
        open.addLast(adds.get(next++));
      }
      if (open.pollLast() == null) {
        unpaired.add(take);
      }
    }
    open.addAll(adds.subList(next, adds.size()));
    adds.clear();
    adds.addAll(open);
    takes.clear();
    takes.addAll(unpaired);
  }

  /** Takes copies of a row, going by the columns that its event had. */
  private int take(Row before, List<Integer> absent, int copies) throws SQLException {
    int[] present =
        IntStream.of(layout.valueColumns()).filter(index -> !absent.contains(index)).toArray();
    SqlTable state = layout.state();
    SqlTable matched =
        state.withColumns(IntStream.of(present).mapToObj(state.columns()::get).toList());
    // The copy that goes may hold anything in the other columns.
    @Nullable Object[] known = before.toArray();
    absent.forEach(place -> known[place] = Missing.ABSENT);
    int removed = session.deleteCopies(matched, before.select(present), copies);
    work.listener().afterRows(layout, List.of(), Collections.nCopies(removed, new Row(known)));
    return removed;
  }

  /** How many removals of this row wait for it. */
  static int owed(Session session, Layout layout, Row row) throws SQLException {
    List<Position> owed = new ArrayList<>();
    session.lookup(
        new Bookkeeping(session.dialect()).debts(),
        List.of(Row.of(layout.name(), hash(row, layout.columns()))),
        (debt, i) -> owed.addAll(positions(debt.get(2))));
    return owed.size();
  }

  private static List<Position> positions(@Nullable Object packed) {
    return Stream.of(RowSerializer.unpack(packed).toArray())
        .filter(String.class::isInstance)
        .map(text -> new Position((String) text))
        .toList();
  }

  private static long excused(@Nullable Object packed) {
    return Stream.of(RowSerializer.unpack(packed).toArray())
        .mapToLong(part -> part instanceof Long count ? count : 0)
        .sum();
  }

  /** A debt's row with its types, which follows its positions from format 2 on. */
  private static @Nullable Object rowOf(@Nullable Object packed) {
    Row debt = RowSerializer.unpack(packed);
    return debt.get(debt.size() - 1) instanceof Row typed ? typed : null;
  }

  /** A digest of a row's values as they are spelt in these types. A new, empty column keeps it. */
  public static String hash(@Nullable Row row, List<Column> columns) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; row != null && i < row.size(); i++) {
      Object value = row.get(i);
      if (value != null && !(value instanceof Missing)) {
        Type type = columns.get(i).type();
        values.add((long) i);
        values.add(
            ValueText.plain(type, Objects.requireNonNull(ValueEquality.canonical(type, value))));
      }
    }
    try {
      byte[] packed = RowSerializer.pack(new Row(values.toArray())).array();
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(packed), 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
