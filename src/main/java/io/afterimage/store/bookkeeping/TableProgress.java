package io.afterimage.store.bookkeeping;

import io.afterimage.change.Position;
import io.afterimage.change.SourceMetadata;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.definition.CatalogRows;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.types.Row;
import io.afterimage.util.StableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How far a table has come. That is its row of {@code afterimage_progress}, together with its rows
 * of {@code afterimage_lanes}.
 *
 * @param revision counts changes to the table's streams and truncate points, so that tasks can
 *     cache them
 * @param highest no entry or truncate point has a higher position
 * @param latest of the change that was captured last
 * @param writtenTsMs when a change was last written, by this machine's clock
 * @param mode of the last write, since the same changelog gives another state in another mode
 */
public record TableProgress(
    int epoch,
    long revision,
    Position highest,
    SourceMetadata latest,
    long writtenTsMs,
    WriteOptions.Mode mode) {
  public static final TableProgress NONE =
      new TableProgress(0, 0, Position.START, SourceMetadata.NONE, 0, WriteOptions.Mode.UPSERT);

  /** The progress of those tables that have any. */
  public static Map<String, TableProgress> read(Session session, Collection<String> tables)
      throws SQLException {
    return read(
        session, tables, CatalogRows.lanesExist(session) ? lanes(session, tables) : List.of());
  }

  /** The same, for a caller who has read the tables' {@link #lanes}. */
  public static Map<String, TableProgress> read(
      Session session, Collection<String> tables, List<Row> lanes) throws SQLException {
    Map<String, TableProgress> found = new HashMap<>();
    session.lookup(
        new Bookkeeping(session.dialect()).progress(),
        tables.stream().map(Row::of).toList(),
        (row, i) -> found.put(row.text(0), of(row)));
    for (Row lane : lanes) {
      found.computeIfPresent(
          lane.text(0),
          (table, progress) ->
              progress.and(new Position(lane.text(2)), source(lane, 3), lane.number(6)));
    }
    return found;
  }

  public static List<Row> lanes(Session session, Collection<String> tables) throws SQLException {
    SqlTable lanes = new Bookkeeping(session.dialect()).lanes();
    return Cells.find(
        session, lanes.withKey(lanes.key().subList(0, 1)), tables.stream().map(Row::of).toList());
  }

  /** The row of the lane with that key, with no claim. */
  public Row toLane(Row key) {
    return Row.of(
        key.get(0),
        key.get(1),
        highest.text(),
        latest.lsn(),
        latest.tsMs(),
        latest.capturedTsMs(),
        writtenTsMs,
        null);
  }

  private TableProgress and(Position position, SourceMetadata source, long writtenMs) {
    boolean higher = position.isAfter(highest);
    return new TableProgress(
        epoch,
        revision,
        higher ? position : highest,
        later(latest, source, higher),
        Math.max(writtenTsMs, writtenMs),
        mode);
  }

  /**
   * The change that was captured later.
   *
   * @param higher whether the other has the higher position, which decides where the clock cannot
   */
  public static SourceMetadata later(SourceMetadata one, SourceMetadata other, boolean higher) {
    Long first = one.capturedTsMs();
    Long second = other.capturedTsMs();
    int byClock = first == null || second == null ? 0 : second.compareTo(first);
    return byClock > 0 || (byClock == 0 && higher) ? other : one;
  }

  private static SourceMetadata source(Row row, int start) {
    return new SourceMetadata(
        (Long) row.get(start), (Long) row.get(start + 1), (Long) row.get(start + 2), null);
  }

  private static TableProgress of(Row row) {
    return new TableProgress(
        (int) row.number(1),
        row.number(2),
        new Position(row.text(3)),
        source(row, 4),
        row.number(7),
        StableName.parse(WriteOptions.Mode.class, row.text(8)));
  }

  public static void write(Session session, Map<String, TableProgress> byTable)
      throws SQLException {
    session.upsert(
        new Bookkeeping(session.dialect()).progress(),
        byTable.entrySet().stream().map(each -> each.getValue().toRow(each.getKey())).toList());
  }

  /**
   * Brings the tables' own rows up to date for those who query them, but waits for no other task.
   * The lanes have what is left out.
   */
  public static void writeWhereFree(Session session, Map<String, TableProgress> byTable)
      throws SQLException {
    if (byTable.isEmpty()) {
      return;
    }
    SqlTable table = new Bookkeeping(session.dialect()).progress();
    Map<String, TableProgress> free = new HashMap<>();
    for (Row row :
        Select.from(session, table).whereIn(table.key().get(0), byTable.keySet()).lockThoseFree()) {
      TableProgress own = Objects.requireNonNull(byTable.get(row.text(0)));
      free.put(row.text(0), of(row).and(own.highest, own.latest, own.writtenTsMs));
    }
    write(session, free);
  }

  /** Stops a task whose {@code position.epoch} is below the one that the table was written with. */
  public void requireEpoch(String table, int configured) {
    if (epoch > configured) {
      throw new OperatorException(
          "Table %s was written with position.epoch=%d, so changes of epoch %d would all rank as old. Set position.epoch=%d."
              .formatted(table, epoch, configured, epoch));
    }
  }

  private Row toRow(String table) {
    return Row.of(
        table,
        (long) epoch,
        revision,
        highest.text(),
        latest.lsn(),
        latest.tsMs(),
        latest.capturedTsMs(),
        writtenTsMs,
        mode.spelling());
  }
}
