package io.afterimage.store.table;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.entry.TruncatePoints;
import io.afterimage.change.migration.SchemaHistory;
import io.afterimage.schema.layout.Equalities;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.store.bookkeeping.Bookkeeping;
import io.afterimage.store.bookkeeping.Cells;
import io.afterimage.store.bookkeeping.ScanCursor;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.ReadBudget;
import io.afterimage.types.Bytes;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import io.afterimage.util.StableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's source streams, truncate points and progress. A writer reads it under the table's lock,
 * and caches it between batches. Each change raises a stored revision, so a task sees when another
 * has made one, and reads only that.
 */
public final class TableMetadata {
  private final Session session;
  private final Bookkeeping tables;
  private final String table;
  private final List<SourceStream> streams = new ArrayList<>();
  private final Map<SourceStream, Integer> streamIds = new HashMap<>();
  private final TruncatePoints points = new TruncatePoints();
  private final Set<TruncatePoint> unlogged = new LinkedHashSet<>();

  /** The keys of the truncate points that this batch has saved or removed. */
  private final Set<Row> revised = new LinkedHashSet<>();

  private @Nullable SnapshotTracker snapshots;
  private @Nullable ReadBudget budget;
  private @Nullable StoredSchemas schemas;
  private final Map<String, ScanCursor> cursors = new HashMap<>();
  private TableProgress progress;
  private long revision;
  private Position highest;
  private SourceMetadata latest;

  /** Whether other tasks may be writing other keys of the table during this batch. */
  private boolean shared;

  /** Whether this batch has done what only the table's sole writer may do. */
  private boolean neededWholeTable;

  private TableMetadata(Session session, String table, TableProgress progress) {
    this.session = session;
    this.tables = new Bookkeeping(session.dialect());
    this.table = table;
    this.progress = progress;
    revision = progress.revision();
    highest = progress.highest();
    latest = progress.latest();
  }

  public static TableMetadata read(Session session, String table) throws SQLException {
    return read(
        session,
        table,
        TableProgress.read(session, List.of(table)).getOrDefault(table, TableProgress.NONE));
  }

  public static TableMetadata read(Session session, String table, TableProgress progress)
      throws SQLException {
    TableMetadata metadata = new TableMetadata(session, table, progress);
    if (progress.revision() > 0) {
      metadata.loadStreams();
      Cells.under(session, metadata.tables.truncatePoints(), table)
          .forEach(metadata::loadTruncatePoint);
    }
    return metadata;
  }

  /** The streams of all tables, by the table's name. */
  public static Map<String, List<SourceStream>> streamsByTable(Session session)
      throws SQLException {
    return Select.from(session, new Bookkeeping(session.dialect()).streams()).rows().stream()
        .collect(
            Collectors.groupingBy(
                row -> row.text(0),
                Collectors.mapping(TableMetadata::streamOf, Collectors.toList())));
  }

  private static SourceStream streamOf(Row row) {
    return new SourceStream(row.text(2), row.text(3), row.flag(4));
  }

  private void loadStreams() throws SQLException {
    List<Row> rows = Cells.under(session, tables.streams(), table);
    rows.sort(Comparator.comparingLong(row -> row.number(1)));
    for (Row row : rows.subList(streams.size(), rows.size())) {
      remember(streamOf(row));
    }
  }

  private void loadTruncatePoint(Row row) {
    TruncatePoint point =
        new TruncatePoint(
            StableName.parse(TruncatePoint.Cause.class, row.text(3)),
            (int) row.number(1),
            new Position(row.text(2)),
            Cells.source(row, 4),
            (Long) row.get(8));
    points.add(point);
    if (!row.flag(9)) {
      unlogged.add(point);
    }
  }

  /** Reads what other tasks have changed, unless a step on the way is not on record. */
  private boolean catchUp(long target) throws SQLException {
    Set<Row> keys = new LinkedHashSet<>();
    while (revision < target) {
      List<Row> step = Cells.find(session, tables.revisions(), List.of(Row.of(table, revision)));
      if (step.isEmpty()) {
        return false;
      }
      revision = step.get(0).number(2);
      Stream.of(RowSerializer.unpack(step.get(0).get(3)).toArray())
          .forEach(key -> keys.add((Row) key));
    }
    if (revision != target) {
      return false;
    }
    loadStreams();
    keys.forEach(this::forget);
    session.lookup(tables.truncatePoints(), List.copyOf(keys), (row, i) -> loadTruncatePoint(row));
    snapshots = null;
    budget = null;
    schemas = null;
    return true;
  }

  /** Takes up the stored progress, and says whether it could. If not, it is of no more use. */
  public boolean resume(TableProgress stored) throws SQLException {
    if (stored.revision() != revision && !catchUp(stored.revision())) {
      return false;
    }
    progress = stored;
    highest = stored.highest();
    latest = stored.latest();
    return true;
  }

  /** Begins a batch. */
  void begin(boolean sharesTable) {
    shared = sharesTable;
    neededWholeTable = false;
  }

  /**
   * Call it before anything that reads or writes more than the batch's own keys. A batch that
   * shares the table then starts again as its only writer.
   */
  public void requireWholeTable() {
    if (shared) {
      throw new CannotShareException();
    }
    neededWholeTable = true;
  }

  boolean neededWholeTable() {
    return neededWholeTable;
  }

  /** The progress before this batch. */
  public TableProgress progress() {
    return progress;
  }

  /** The highest position so far, this batch included. */
  public Position highest() {
    return highest;
  }

  public List<SourceStream> streams() {
    return Collections.unmodifiableList(streams);
  }

  public TruncatePoints truncatePoints() {
    return points;
  }

  public TableRules rules(TableLayout layout, WriteOptions options, SchemaHistory history) {
    return new TableRules(
        layout.columns(),
        IntStream.of(layout.keyColumns()).boxed().toList(),
        Equalities.withSubstitutes(session, layout),
        streams(),
        truncatePoints(),
        history,
        options.epoch(),
        layout.keepsHistory(),
        options.deletes());
  }

  /** Whether all positions in the table can be compared. */
  public boolean hasOneLog() {
    return streams.stream().allMatch(stream -> stream.log().equals(streams.get(0).log()));
  }

  /** Whether a truncate point at that position or above it ends a stream's rows. */
  public boolean truncatesFrom(int stream, Position position) {
    return points.endFrom(stream, position);
  }

  /** Whether a truncate point ends every row that the table held before this batch. */
  public boolean endsAll(TruncatePoint point) {
    return streams.size() == 1 && point.position().isAfter(progress.highest());
  }

  /** Numbers streams in order of arrival. A tombstone takes its row's stream instead. */
  public void register(Change change) throws SQLException {
    if (change.op() != Op.TOMBSTONE) {
      idOf(change.stream());
    }
  }

  /** The number under which the changelog knows the stream. A new stream gets the next one. */
  public int idOf(SourceStream stream) throws SQLException {
    Integer id = streamIds.get(stream);
    if (id != null) {
      return id;
    }
    Row row =
        Row.of(
            table,
            (long) streams.size(),
            stream.log(),
            stream.table(),
            stream.deletesByTombstone());
    revise();
    session.insert(tables.streams(), List.of(row));
    return remember(stream);
  }

  private int remember(SourceStream stream) {
    streamIds.put(stream, streams.size());
    streams.add(stream);
    return streams.size() - 1;
  }

  /** Remembers a truncate point, and says whether it is new. */
  public boolean add(TruncatePoint point) throws SQLException {
    if (!points.add(point)) {
      return false;
    }
    save(point, false);
    unlogged.add(point);
    return true;
  }

  /** Forgets the truncate point of a snapshot that turned out not to replace the rows. */
  void remove(TruncatePoint point) throws SQLException {
    session.delete(tables.truncatePoints(), List.of(keyOf(point)));
    forget(keyOf(point));
    revised.add(keyOf(point));
    revise();
  }

  private void forget(Row key) {
    unlogged.remove(points.removeAt((int) key.number(1), new Position(key.text(2))));
  }

  private Row keyOf(TruncatePoint point) {
    return Row.of(table, (long) point.stream(), point.position().text());
  }

  /** Read when first asked for, since only writers need them. */
  public SnapshotTracker snapshots() throws SQLException {
    if (snapshots == null) {
      snapshots = new SnapshotTracker(session, this, table);
    }
    return snapshots;
  }

  /** Read when first asked for, since only writers need it. */
  public ReadBudget budget(TableLayout layout, WriteOptions options) throws SQLException {
    if (budget == null) {
      budget = new ReadBudget(session, table, options.batchBytes());
    }
    budget.cover(layout);
    return budget;
  }

  /** Asked for once in a batch, when its streams are registered. */
  public StoredSchemas schemas(TableLayout layout) throws SQLException {
    if (schemas == null || !schemas.resume(layout)) {
      schemas = new StoredSchemas(session, this, layout);
    }
    return schemas;
  }

  /** Has all tasks read the schemas again, since the source's DDL may have come meanwhile. */
  public void expireSchemas() {
    schemas = null;
    revise();
  }

  /** By a mark's subject. They outlive a revision, but not a failed transaction. */
  public Map<String, ScanCursor> cursors() {
    return cursors;
  }

  /** Tells other tasks that their cached metadata is out of date. */
  void revise() {
    requireWholeTable();
    revision++;
  }

  /** The truncate points with no entry yet, since a truncate can come before its table exists. */
  public List<TruncatePoint> unlogged() {
    return List.copyOf(unlogged);
  }

  public void markLogged(TruncatePoint point) throws SQLException {
    save(point, true);
    unlogged.remove(point);
  }

  private void save(TruncatePoint point, boolean logged) throws SQLException {
    SourceMetadata source = point.source();
    Row row =
        Row.of(
            table,
            (long) point.stream(),
            point.position().text(),
            point.cause().spelling(),
            source.lsn(),
            source.tsMs(),
            source.capturedTsMs(),
            source.txid(),
            point.lastCommit(),
            logged);
    session.upsert(tables.truncatePoints(), List.of(row));
    revised.add(keyOf(point));
    revise();
  }

  /** Notes something that this batch wrote, with its source if it came from the stream. */
  public void advance(Position position, @Nullable SourceMetadata source) {
    boolean higher = position.isAfter(highest);
    if (higher) {
      highest = position;
    }
    if (source != null) {
      latest = TableProgress.later(latest, source, higher);
    }
  }

  /** Records which truncate points this batch changed. A reader with no revision reads them all. */
  public void saveRevision() throws SQLException {
    if (revision != progress.revision() && progress.revision() > 0) {
      Bytes keys = RowSerializer.pack(new Row(revised.toArray()));
      session.upsert(
          tables.revisions(), List.of(Row.of(table, progress.revision(), revision, keys)));
    }
    revised.clear();
  }

  /** The progress after this batch, or null where it has not moved. */
  public @Nullable TableProgress advanced(WriteOptions options, long now) {
    boolean moved =
        revision != progress.revision()
            || !highest.equals(progress.highest())
            || !latest.equals(progress.latest());
    return moved
        ? new TableProgress(options.epoch(), revision, highest, latest, now, options.mode())
        : null;
  }
}
