package io.afterimage.erase;

import io.afterimage.change.Position;
import io.afterimage.change.SourceStream;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.TableName;
import io.afterimage.store.RepairWriter;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.erasure.Erasure.Span;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Erases from one table while tasks go on writing. Each erasure is one transaction under the
 * table's lock, so it is done whole or not at all. Call it outside a transaction.
 */
public final class Eraser {
  /**
   * What was removed, or would be.
   *
   * @param rows by a table of the database, how many of its rows held some of it
   * @param notes what a person should know, such as what was out of reach
   */
  public record Erased(Map<String, Long> rows, List<String> notes) {}

  /** What is to be erased. */
  interface Target {
    /** The indexes of the columns; none for a row. */
    Set<Integer> columns();

    /**
     * Counts what holds any of it, in one transaction.
     *
     * @param logs the table with each log that it has
     */
    Map<TableName, Long> count(StoredTable table, List<TableLayout> logs) throws SQLException;

    /**
     * Removes it, and remembers that.
     *
     * @param soFar all changes that the table holds, without the staged ones
     */
    void erase(TableContext table, List<TableLayout> logs, List<Span> soFar) throws SQLException;
  }

  private final Session session;
  private final Catalog catalog;
  private final TableLayout layout;
  private final RepairWriter writer;
  private final boolean dryRun;

  /** With a catalog that was opened for writing. */
  public Eraser(
      Session session,
      Catalog catalog,
      StateWriteListener views,
      TableLayout layout,
      boolean dryRun)
      throws SQLException {
    this.session = session;
    this.catalog = catalog;
    this.layout = layout;
    this.dryRun = dryRun;
    RepairWriter.requireCurrentFormat(session, "an erasure");
    writer = new RepairWriter(session, catalog, WriteOptions.DEFAULTS, views);
  }

  /** Erases all that a key has held, and what its rows held under their earlier keys. */
  public Erased row(Row key) throws SQLException {
    // This reads the whole changelog, and so takes no lock.
    KeyTrail trail =
        session.inSnapshot(
            () ->
                new KeyTrail(
                    new StoredTable(session, layout), catalog.withEachLog(layout.name()), key));
    return erase(new RowErasure(key, trail.stays()), trail.notes());
  }

  /** Erases a column outside the key, under its present name and those that it had before. */
  public Erased column(String name) throws SQLException {
    Set<Integer> columns = new TreeSet<>(layout.indexesOfField(name));
    if (IntStream.of(layout.keyColumns()).anyMatch(columns::contains)) {
      throw new OperatorException(
          "Column %s is part of the key of table %s, so its rows cannot do without it. Erase them with --key, or write the table under a new name with the column in field.hash.list."
              .formatted(name, layout.name()));
    }
    Set<Integer> former =
        session.inSnapshot(
            () -> new StoredTable(session, layout).rules().schemas().formerNames(columns));
    List<String> notes = new ArrayList<>();
    former.stream()
        .filter(columns::add)
        .forEach(
            index ->
                notes.add(
                    "Column %s is erased too, since it was renamed to %s."
                        .formatted(layout.columns().get(index).name(), name)));
    notes.add(
        layout.hasKey()
            ? "The source's later changes will fill the column again, unless field.exclude.list or field.hash.list names it."
            : "The table has no key, so the column stays empty in its later rows too.");
    return erase(new ColumnErasure(columns), notes);
  }

  private Erased erase(Target target, List<String> found) throws SQLException {
    List<String> notes = new ArrayList<>(found);
    session
        .inSnapshot(() -> catalog.setAside(layout.name()))
        .forEach(
            copy ->
                notes.add(
                    "Table %s was set aside when the key changed, and is not reached. Clean it or drop it."
                        .formatted(copy)));
    Map<TableName, Long> counts;
    if (dryRun) {
      counts =
          session.inSnapshot(
              () ->
                  target.count(
                      new StoredTable(session, layout), catalog.withEachLog(layout.name())));
    } else {
      catalog.expectErasure(layout.name(), target.columns());
      counts = writer.write(layout, table -> eraseLocked(target, table));
    }
    Map<String, Long> rows = new LinkedHashMap<>();
    counts.forEach((table, count) -> rows.put(table.toString(), count));
    return new Erased(rows, notes);
  }

  private Map<TableName, Long> eraseLocked(Target target, TableContext table) throws SQLException {
    List<TableLayout> logs = catalog.withEachLog(layout.name());
    Map<TableName, Long> counts = target.count(new StoredTable(session, table.layout()), logs);
    target.erase(table, logs, changesSoFar(table));
    return counts;
  }

  /** For each of the source's logs, the changes up to the last one that has come. */
  private List<Span> changesSoFar(TableContext table) throws SQLException {
    TableLayout locked = table.layout();
    TableProgress progress = table.metadata().progress();
    List<SourceStream> streams = table.rules().streams();
    Map<String, Position> highest = new HashMap<>();
    if (table.metadata().hasOneLog()) {
      streams.forEach(stream -> highest.put(stream.log(), progress.highest()));
    } else {
      Select.from(session, locked.log())
          .columns(
              List.of(
                  locked.logColumn(ChangelogColumn.ORIGIN_ID),
                  locked.logColumn(ChangelogColumn.POSITION)))
          .stream(
              row ->
                  highest.merge(
                      streams.get((int) row.number(0)).log(),
                      new Position(row.text(1)).inFirstGeneration(),
                      BinaryOperator.maxBy(Comparator.naturalOrder())));
    }
    List<Span> spans = new ArrayList<>();
    highest.forEach(
        (log, position) -> {
          if (position.isAfter(Position.START)) {
            spans.add(
                new Span(log, Position.START, position.andAllBehind(), progress.latest().millis()));
          }
        });
    return spans;
  }
}
