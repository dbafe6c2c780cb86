package io.afterimage.erase;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.store.changelog.CompactedLog;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.store.erasure.Erasure;
import io.afterimage.store.erasure.Erasure.Span;
import io.afterimage.store.erasure.ErasureFilter;
import io.afterimage.store.erasure.Erasures;
import io.afterimage.store.keyed.StoredKeyUpdates;
import io.afterimage.store.keyless.KeylessRepairs;
import io.afterimage.store.staging.StagedTable;
import io.afterimage.store.table.StoredTable;
import io.afterimage.store.table.TableContext;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The erasure of the columns at these indexes, which are left with NULL everywhere. */
record ColumnErasure(Set<Integer> columns) implements Eraser.Target {
  @Override
  public Map<TableName, Long> count(StoredTable table, List<TableLayout> logs) throws SQLException {
    Session session = table.session();
    Map<TableName, Long> counts = new LinkedHashMap<>();
    for (SqlTable place : places(table.layout(), logs)) {
      String count = "SELECT COUNT(*) FROM " + session.dialect().quote(place.name());
      counts.put(
          place.name(), session.plain().number(count + whereFilled(place, session.dialect())));
    }
    StagedTable staged = new StagedTable(session, table.layout());
    staged.forEach(
        change -> {
          if (holdsAny(change.before()) || holdsAny(change.after())) {
            counts.merge(staged.name(), 1L, Long::sum);
          }
        });
    StoredKeyUpdates updates = new StoredKeyUpdates(session, table.layout());
    updates
        .find(update -> holdsAny(update.oldRow()))
        .forEach(update -> counts.merge(updates.name(), 1L, Long::sum));
    return counts;
  }

  @Override
  public void erase(TableContext table, List<TableLayout> logs, List<Span> soFar)
      throws SQLException {
    Session session = table.session();
    TableLayout layout = table.layout();
    Dialect dialect = session.dialect();
    for (SqlTable place : places(layout, logs)) {
      String nulls =
          place.columns().stream()
              .map(column -> dialect.quote(column.name()) + " = NULL")
              .collect(Collectors.joining(", "));
      session.execute(
          "UPDATE " + dialect.quote(place.name()) + " SET " + nulls + whereFilled(place, dialect));
    }
    table.listener().afterAll(layout);
    UnaryOperator<Row> blank =
        row -> Objects.requireNonNull(ErasureFilter.withValue(row, columns, null));
    for (TableLayout log : logs) {
      if (KeyLog.of(session, log) instanceof CompactedLog compacted) {
        compacted.replaceCarriedImages(blank);
      }
    }
    new StoredKeyUpdates(session, layout).replaceOldRows(blank);
    if (!layout.hasKey()) {
      new KeylessRepairs(table).followRewrite(blank);
    }
    table.schemas().history().forget(columns);
    for (int column : columns) {
      table.suspects().endAbout(layout.columns().get(column).name());
    }
    remember(new Erasures(session, layout), eraseStaged(table, soFar));
  }

  /** Gives the changes so far, with the staged ones among them. */
  private Erasure eraseStaged(TableContext table, List<Span> soFar) throws SQLException {
    Erasure[] erasure = {Erasure.NONE.and(soFar)};
    new StagedTable(table.session(), table.layout())
        .replace(
            change -> {
              erasure[0] = erasure[0].and(List.of(Span.upTo(change, table.options().epoch())));
              return ErasureFilter.without(change, columns);
            });
    return erasure[0];
  }

  private void remember(Erasures stored, Erasure erasure) throws SQLException {
    Map<Integer, Erasure> earlier = stored.ofColumns();
    stored.saveColumns(
        columns.stream()
            .collect(
                Collectors.toMap(
                    column -> column,
                    column -> earlier.getOrDefault(column, Erasure.NONE).and(erasure.spans()))));
  }

  /** The state and the changelog, each with just the columns that hold these. */
  private List<SqlTable> places(TableLayout layout, List<TableLayout> logs) {
    List<SqlTable> places = new ArrayList<>();
    places.add(
        layout.state().withColumns(columns.stream().map(layout.state().columns()::get).toList()));
    for (TableLayout log : logs) {
      if (log.keepsHistory()) {
        places.add(
            log.log()
                .withColumns(
                    columns.stream()
                        .flatMap(
                            index -> Stream.of(log.beforeColumn(index), log.afterColumn(index)))
                        .toList()));
      }
    }
    return places;
  }

  private static String whereFilled(SqlTable place, Dialect dialect) {
    return place.columns().stream()
        .map(column -> dialect.quote(column.name()) + " IS NOT NULL")
        .collect(Collectors.joining(" OR ", " WHERE ", ""));
  }

  private boolean holdsAny(@Nullable Row image) {
    return image != null
        && columns.stream()
            .map(image::get)
            .anyMatch(value -> value != null && !(value instanceof Missing));
  }
}
