package io.afterimage.views;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.types.Row;
import io.afterimage.views.maintain.MaterializedView;
import io.afterimage.views.query.ViewErrors;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the database's views current as one store writes, in the transaction of each write. */
public final class Views implements StateWriteListener {
  private final ViewLifecycle lifecycle;

  private Views(ViewLifecycle lifecycle) {
    this.lifecycle = lifecycle;
  }

  /**
   * The views of one connector.
   *
   * @param connector its name; views that it had before and that are not among these are retired
   * @param mayIndexState whether join columns are indexed, or their statements only logged
   */
  public static Views of(
      Map<String, String> nameToSql, @Nullable String connector, boolean mayIndexState) {
    return new Views(new ViewLifecycle(nameToSql, connector, mayIndexState));
  }

  /** The table that holds the definitions. */
  public static SqlTable bookkeeping(Dialect dialect) {
    return ViewRegistry.table(dialect);
  }

  @Override
  public void prepare(Session session, Catalog catalog, Predicate<String> written)
      throws SQLException {
    lifecycle.prepare(session, catalog, written);
  }

  @Override
  public boolean follows(String table) {
    return !lifecycle.readersOf(table).isEmpty();
  }

  @Override
  public Set<String> lockedWith(String table) {
    Set<String> tables = new TreeSet<>(Set.of(table));
    lifecycle.readersOf(table).forEach(view -> tables.addAll(view.tables()));
    return tables;
  }

  @Override
  public boolean isCurrent(List<TableLayout> written) throws SQLException {
    return lifecycle.isCurrent(written);
  }

  @Override
  public void beforeKeys(TableLayout table, List<Row> keys) throws SQLException {
    forEachReader(table, view -> view.retract(table, keys));
  }

  @Override
  public void afterKeys(TableLayout table) throws SQLException {
    forEachReader(table, MaterializedView::restore);
  }

  @Override
  public void afterRows(TableLayout table, List<Row> added, List<Row> removed) throws SQLException {
    forEachReader(table, view -> view.replace(table, removed, added));
  }

  @Override
  public void afterAll(TableLayout table) throws SQLException {
    forEachReader(table, MaterializedView::refill);
  }

  private void forEachReader(TableLayout table, SqlConsumer<MaterializedView> step)
      throws SQLException {
    for (MaterializedView view : lifecycle.readersOf(table.name())) {
      try {
        step.accept(view);
      } catch (SQLException e) {
        throw new ViewErrors(view.plan().name()).refusedBy(view.dialect(), e);
      }
    }
  }
}
