package io.afterimage.repair;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.keyless.KeylessChangelog;
import io.afterimage.store.table.ForeignKeyOrder;
import io.afterimage.store.table.RowDifference;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableTransactions;
import io.afterimage.types.Row;
import io.afterimage.verify.StateDiff;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes state tables the reduction of their changelogs again, while tasks go on writing. It writes
 * only the rows that differ, and only the source's columns.
 */
public final class Rebuilder {

  private final Session session;
  private final Catalog catalog;
  private final LongConsumer progress;

  /**
   * A rebuilder on a session with no open transaction.
   *
   * @param progress told of each further number of rows that were looked at
   */
  public Rebuilder(Session session, Catalog catalog, LongConsumer progress) {
    this.session = session;
    this.catalog = catalog;
    this.progress = progress;
  }

  /** What was done to one table. */
  public static final class Repairs {
    private final long[] rows = new long[RowDifference.Way.values().length];
    private boolean recreated;
    private @Nullable String obstacle;

    /** How many rows that departed in this way were mended. */
    public long rows(RowDifference.Way way) {
      return rows[way.ordinal()];
    }

    /** Whether the table, or a column of it, had been dropped. */
    public boolean recreated() {
      return recreated;
    }

    /** Why there is no changelog to go by, so that the table was left as it is. */
    public Optional<String> obstacle() {
      return Optional.ofNullable(obstacle);
    }

    private void count(RowDifference difference) {
      rows[difference.way().ordinal()] += difference.copies();
    }
  }

  /**
   * Mends the tables, and then fills the views that read them. The mending goes past the views:
   * they never saw the damage, so they must not see it undone.
   */
  public Map<String, Repairs> rebuild(List<Layout> tables, StateWriteListener views)
      throws SQLException {
    Map<String, Layout> layouts = new TreeMap<>();
    Map<String, Repairs> repairs = new TreeMap<>();
    for (Layout layout : tables) {
      layouts.put(layout.name(), layout);
      repairs.put(layout.name(), session.inSnapshot(() -> inspect(layout)));
    }
    // Extra rows go first and from the children up, which frees unique values and foreign keys.
    List<String> order = ForeignKeyOrder.parentsFirst(layouts.keySet(), layouts);
    List<String> mendable =
        order.stream()
            .filter(table -> Objects.requireNonNull(repairs.get(table)).obstacle == null)
            .toList();
    for (int i = mendable.size() - 1; i >= 0; i--) {
      removeExtraRows(mendable.get(i), Objects.requireNonNull(repairs.get(mendable.get(i))));
    }
    for (String table : mendable) {
      restoreRows(
          Objects.requireNonNull(layouts.get(table)), Objects.requireNonNull(repairs.get(table)));
    }
    for (String table : order) {
      refillViews(table, views);
    }
    return repairs;
  }

  private Repairs inspect(Layout layout) throws SQLException {
    StoredTable table = new StoredTable(session, layout);
    Repairs repairs = new Repairs();
    repairs.obstacle =
        layout.keepsHistory()
            ? table.lossOfLog().orElse(null)
            : "it is written with changelog.enabled=false";
    repairs.recreated = repairs.obstacle == null && table.lack(layout.state()).isPresent();
    return repairs;
  }

  private void removeExtraRows(String name, Repairs repairs) throws SQLException {
    if (repairs.recreated) {
      catalog.repair(name);
    }
    KeyCursor cursor = new KeyCursor();
    lock(name)
        .repeat(
            table -> {
              SqlTable state = table.layout().state();
              List<Row> keys = table.hasKey() ? nextKeys(table, state, cursor) : List.of();
              List<RowDifference> extra = new StateDiff(table).extra(keys);
              session.delete(state, extra.stream().map(RowDifference::id).toList());
              extra.forEach(repairs::count);
              return !keys.isEmpty();
            });
  }

  private void restoreRows(Layout layout, Repairs repairs) throws SQLException {
    if (layout.keyColumns().length == 0) {
      restoreCopies(layout.name(), repairs);
      return;
    }
    KeyCursor cursor = new KeyCursor();
    lock(layout.name())
        .repeat(
            table -> {
              List<Row> keys = nextKeys(table, table.layout().log(), cursor);
              List<RowDifference> found = new StateDiff(table).missingOrWrong(keys);
              if (!table.layout().keepsHistory()) {
                throw new OperatorException(
                    "The changelog of table "
                        + layout.name()
                        + " was switched off during the rebuild, which stopped there.");
              }
              session.update(table.layout().state(), wanted(found, RowDifference.Way.DIFFERENT));
              session.insert(table.layout().state(), wanted(found, RowDifference.Way.MISSING));
              found.forEach(repairs::count);
              return !keys.isEmpty();
            });
  }

  private static List<Row> wanted(List<RowDifference> differences, RowDifference.Way way) {
    return differences.stream()
        .filter(difference -> difference.way() == way)
        .map(difference -> Objects.requireNonNull(difference.wanted()))
        .toList();
  }

  private List<Row> nextKeys(StoredTable table, SqlTable walked, KeyCursor cursor)
      throws SQLException {
    List<Row> keys = table.keysAfter(walked, cursor.in(walked));
    if (!keys.isEmpty()) {
      cursor.moveTo(keys.get(keys.size() - 1));
    }
    progress.accept(keys.size());
    return keys;
  }

  /** With no key there are no pages, so the lock is taken only once damage has been seen. */
  private void restoreCopies(String name, Repairs repairs) throws SQLException {
    if (!session.inSnapshot(() -> isDamaged(name))) {
      return;
    }
    lock(name)
        .take(
            table -> {
              SqlTable state = table.layout().state();
              List<Row> missing = new ArrayList<>();
              new KeylessChangelog(table)
                  .differences(
                      progress,
                      difference -> {
                        repairs.count(difference);
                        int copies = Math.toIntExact(difference.copies());
                        if (difference.way() == RowDifference.Way.EXTRA) {
                          session.deleteCopies(state, difference.id(), copies);
                        } else {
                          missing.addAll(Collections.nCopies(copies, difference.id()));
                        }
                        if (missing.size() >= StoredTable.PAGE) {
                          session.insert(state, missing);
                          missing.clear();
                        }
                      });
              session.insert(state, missing);
              return true;
            });
  }

  private boolean isDamaged(String name) throws SQLException {
    Repairs needed = new Repairs();
    for (Layout layout : catalog.layouts()) {
      if (layout.name().equals(name)) {
        new KeylessChangelog(new StoredTable(session, layout)).differences(progress, needed::count);
      }
    }
    return Arrays.stream(needed.rows).sum() > 0;
  }

  private void refillViews(String name, StateWriteListener views) throws SQLException {
    new TableTransactions(session, catalog, views)
        .run(
            Set.of(name),
            layouts -> {
              Layout layout = layouts.get(name);
              if (layout != null) {
                views.afterAll(layout);
              }
              return true;
            });
  }

  private TableLock lock(String table) {
    return new TableLock(session, catalog, table);
  }
}
