package io.afterimage.store;

import io.afterimage.change.Bytes;
import io.afterimage.change.Cut;
import io.afterimage.change.Cuts;
import io.afterimage.change.Origin;
import io.afterimage.change.Position;
import io.afterimage.change.Row;
import io.afterimage.change.Spelt;
import io.afterimage.change.Stamp;
import io.afterimage.change.TableRules;
import io.afterimage.schema.Layout;
import io.afterimage.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's origins, cuts and progress. A writer reads it under the table's lock, and keeps it up
 * to date by the stored revisions.
 */
public final class Ledger {
  private final Session session;
  private final Bookkeeping tables;
  private final String table;
  private final List<Origin> origins = new ArrayList<>();
  private final Map<Origin, Integer> originIds = new HashMap<>();
  private final Cuts cuts = new Cuts();
  private final Set<Cut> unlogged = new LinkedHashSet<>();

  /** The keys of the cuts that this batch has saved or removed. */
  private final Set<Row> revised = new LinkedHashSet<>();

  private @Nullable Snapshots snapshots;
  private @Nullable Budget budget;
  private Progress progress;
  private long revision;
  private Position highest;
  private Stamp latest;

  private Ledger(Session session, String table, Progress progress) {
    this.session = session;
    this.tables = new Bookkeeping(session.dialect());
    this.table = table;
    this.progress = progress;
    revision = progress.revision();
    highest = progress.highest();
    latest = progress.latest();
  }

  public static Ledger read(Session session, String table) throws SQLException {
    return read(
        session, table, Progress.read(session, List.of(table)).getOrDefault(table, Progress.NONE));
  }

  static Ledger read(Session session, String table, Progress progress) throws SQLException {
    Ledger ledger = new Ledger(session, table, progress);
    if (progress.revision() > 0) {
      ledger.loadOrigins();
      Cells.under(session, ledger.tables.cuts(), table).forEach(ledger::loadCut);
    }
    return ledger;
  }

  private void loadOrigins() throws SQLException {
    List<Row> rows = Cells.under(session, tables.origins(), table);
    rows.sort(Comparator.comparingLong(row -> Cells.number(row, 1)));
    for (Row row : rows.subList(origins.size(), rows.size())) {
      remember(new Origin(Cells.text(row, 2), Cells.text(row, 3), Cells.flag(row, 4)));
    }
  }

  private void loadCut(Row row) {
    Cut cut =
        new Cut(
            Spelt.parse(Cut.Reason.class, Cells.text(row, 3)),
            (int) Cells.number(row, 1),
            new Position(Cells.text(row, 2)),
            Cells.stamp(row, 4),
            (Long) row.get(8));
    cuts.add(cut);
    if (!Cells.flag(row, 9)) {
      unlogged.add(cut);
    }
  }

  /** Reads what other tasks have changed, unless a step on the way is not on record. */
  private boolean catchUp(long target) throws SQLException {
    Set<Row> keys = new LinkedHashSet<>();
    while (revision < target) {
      List<Row> step = new ArrayList<>();
      session.lookup(
          tables.revisions(), List.of(Row.of(table, revision)), (row, i) -> step.add(row));
      if (step.isEmpty()) {
        return false;
      }
      revision = Cells.number(step.get(0), 2);
      Stream.of(Packing.unpack(step.get(0).get(3)).toArray()).forEach(key -> keys.add((Row) key));
    }
    if (revision != target) {
      return false;
    }
    loadOrigins();
    keys.forEach(this::forget);
    session.lookup(tables.cuts(), List.copyOf(keys), (row, i) -> loadCut(row));
    snapshots = null;
    budget = null;
    return true;
  }

  /** Takes up the stored progress, and says whether it could. If not, it is of no more use. */
  boolean resume(Progress stored) throws SQLException {
    if (stored.revision() != revision && !catchUp(stored.revision())) {
      return false;
    }
    progress = stored;
    highest = stored.highest();
    latest = stored.latest();
    return true;
  }

  /** The progress before this batch. */
  public Progress progress() {
    return progress;
  }

  /** The highest position so far, this batch included. */
  Position highest() {
    return highest;
  }

  public List<Origin> origins() {
    return Collections.unmodifiableList(origins);
  }

  Cuts cuts() {
    return cuts;
  }

  public TableRules rules(Layout layout, WriteOptions options) {
    return new TableRules(
        layout.columns(),
        IntStream.of(layout.keyColumns()).boxed().toList(),
        Likeness.withStandIns(session, layout),
        origins(),
        cuts(),
        options.epoch(),
        layout.keepsHistory(),
        options.deletes());
  }

  /** Whether all positions in the table can be compared. */
  boolean hasOneLog() {
    return origins.stream().allMatch(origin -> origin.log().equals(origins.get(0).log()));
  }

  /** Whether a cut at that position or above it ends an origin's rows. */
  boolean cutsFrom(int origin, Position position) {
    return cuts.endFrom(origin, position);
  }

  /** Whether a cut ends every row that the table held before this batch. */
  boolean endsAll(Cut cut) {
    return origins.size() == 1 && cut.position().isAfter(progress.highest());
  }

  int idOf(Origin origin) throws SQLException {
    Integer id = originIds.get(origin);
    if (id != null) {
      return id;
    }
    Row row =
        Row.of(
            table,
            (long) origins.size(),
            origin.log(),
            origin.table(),
            origin.deletesByTombstone());
    session.insert(tables.origins(), List.of(row));
    revision++;
    return remember(origin);
  }

  private int remember(Origin origin) {
    originIds.put(origin, origins.size());
    origins.add(origin);
    return origins.size() - 1;
  }

  /** Remembers a cut, and says whether it is new. */
  boolean add(Cut cut) throws SQLException {
    if (!cuts.add(cut)) {
      return false;
    }
    save(cut, false);
    unlogged.add(cut);
    return true;
  }

  /** Forgets the cut of a snapshot that turned out not to replace the rows. */
  void remove(Cut cut) throws SQLException {
    session.delete(tables.cuts(), List.of(keyOf(cut)));
    forget(keyOf(cut));
    revised.add(keyOf(cut));
    revision++;
  }

  private void forget(Row key) {
    unlogged.remove(cuts.removeAt((int) Cells.number(key, 1), new Position(Cells.text(key, 2))));
  }

  private Row keyOf(Cut cut) {
    return Row.of(table, (long) cut.origin(), cut.position().text());
  }

  /** Read when first asked for, since only writers need them. */
  Snapshots snapshots() throws SQLException {
    if (snapshots == null) {
      snapshots = new Snapshots(session, this, table);
    }
    return snapshots;
  }

  /** Read when first asked for, since only writers need it. */
  Budget budget(Layout layout, WriteOptions options) throws SQLException {
    if (budget == null) {
      budget = new Budget(session, table, options.batchBytes());
    }
    budget.cover(layout);
    return budget;
  }

  /** Makes other tasks read the ledger again. */
  void revise() {
    revision++;
  }

  /** The cuts that have no row in the changelog: a truncate can come before its table exists. */
  List<Cut> unlogged() {
    return List.copyOf(unlogged);
  }

  void markLogged(Cut cut) throws SQLException {
    save(cut, true);
    unlogged.remove(cut);
  }

  private void save(Cut cut, boolean logged) throws SQLException {
    Stamp stamp = cut.stamp();
    Row row =
        Row.of(
            table,
            (long) cut.origin(),
            cut.position().text(),
            cut.reason().spelling(),
            stamp.lsn(),
            stamp.tsMs(),
            stamp.capturedTsMs(),
            stamp.txid(),
            cut.lastCommit(),
            logged);
    session.upsert(tables.cuts(), List.of(row));
    revised.add(keyOf(cut));
    revision++;
  }

  /** Notes something that this batch wrote. */
  void advance(Position position, Stamp stamp) {
    boolean higher = position.isAfter(highest);
    if (higher) {
      highest = position;
    }
    Long captured = stamp.capturedTsMs();
    Long latestCaptured = latest.capturedTsMs();
    int byClock =
        captured == null || latestCaptured == null ? 0 : captured.compareTo(latestCaptured);
    if (byClock > 0 || (byClock == 0 && higher)) {
      latest = stamp;
    }
  }

  /** Records how this batch revised the ledger. Whoever has no revision yet reads it whole. */
  void saveRevision() throws SQLException {
    if (revision != progress.revision() && progress.revision() > 0) {
      Bytes keys = Packing.pack(new Row(revised.toArray()));
      session.upsert(
          tables.revisions(), List.of(Row.of(table, progress.revision(), revision, keys)));
    }
    revised.clear();
  }

  /** The progress after this batch, or null where it has not moved. */
  @Nullable Progress advanced(WriteOptions options, long now) {
    boolean moved =
        revision != progress.revision()
            || !highest.equals(progress.highest())
            || !latest.equals(progress.latest());
    return moved
        ? new Progress(options.epoch(), revision, highest, latest, now, options.mode())
        : null;
  }
}
