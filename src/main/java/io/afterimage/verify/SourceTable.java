package io.afterimage.verify;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.Equalities;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.Pages;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlCallable;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.store.table.StoredTable;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.ValueEquality;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the source, read in the types and the column order of its state table.
 *
 * @param indexes for each of its columns, the index of that column in the state table
 * @param width the number of columns in the state table
 */
record SourceTable(Session session, SqlTable table, List<Integer> indexes, int width) {

  /**
   * Looks for a table under the name that events gave: {@code database.schema.table}, {@code
   * database.table} or a topic's. The URL has chosen the database.
   */
  static Optional<ExistingTable> find(Session source, String dotted) throws SQLException {
    List<String> parts = List.of(dotted.split("\\.", -1));
    String name = parts.get(parts.size() - 1);
    List<TableName> candidates = new ArrayList<>(List.of(new TableName(null, name)));
    if (parts.size() > 1) {
      // Of three parts, the middle one is a schema. Of two, the first is more likely a database.
      candidates.add(parts.size() > 2 ? 0 : 1, new TableName(parts.get(parts.size() - 2), name));
    }
    for (TableName candidate : candidates) {
      Optional<ExistingTable> found = source.ddl().inspect(candidate);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Takes those of the state table's columns that the source has in a comparable type. */
  static SourceTable of(
      Session source, ExistingTable existing, TableLayout layout, Set<String> skipped) {
    Map<Integer, SqlColumn> columns = new TreeMap<>();
    for (int index = 0; index < layout.columns().size(); index++) {
      Column column = layout.columns().get(index);
      SqlColumn found =
          existing.column(column.name()).map(own -> own.as(column.type())).orElse(null);
      if (found != null && !skipped.contains(column.name()) && isReadable(source, found)) {
        columns.put(index, found);
      }
    }
    List<SqlColumn> key =
        IntStream.of(layout.keyColumns()).mapToObj(columns::get).filter(Objects::nonNull).toList();
    return new SourceTable(
        source,
        new SqlTable(existing.name(), List.copyOf(columns.values()), key),
        List.copyOf(columns.keySet()),
        layout.columns().size());
  }

  private static boolean isReadable(Session source, SqlColumn column) {
    try {
      return !source.selectList(null, List.of(column)).isEmpty();
    } catch (OperatorException noConversion) {
      return false;
    }
  }

  /** How its rows are compared with the state's: outside the key, on the columns that both have. */
  ValueEquality equality(TableLayout layout) {
    List<SqlColumn> own = new ArrayList<>(layout.state().columns());
    IntStream.range(0, indexes.size())
        .forEach(i -> own.set(indexes.get(i), table.columns().get(i)));
    return Equalities.of(
        IntStream.of(layout.valueColumns()).boxed().filter(indexes::contains).toList(),
        List.of(layout.state().columns(), own));
  }

  /**
   * Gives all rows in the source's own order of keys. Each page is read in a snapshot of its own.
   */
  void forEachPage(SqlConsumer<List<Row>> to) throws SQLException {
    Pages pages = new Pages(session, table, StoredTable.PAGE);
    while (read(pages::next)) {
      to.accept(pages.rows().stream().map(this::inStateOrder).toList());
    }
  }

  /** Puts each key's row, if it has one, at the key's index in the array. */
  void lookup(List<Row> keys, @Nullable Row[] rows) throws SQLException {
    read(
        () -> {
          session.lookup(table, keys, (row, i) -> rows[i] = inStateOrder(row));
          return true;
        });
  }

  void forEachRow(Consumer<Row> to) throws SQLException {
    read(
        () -> {
          Select.from(session, table).stream(row -> to.accept(inStateOrder(row)));
          return true;
        });
  }

  private <T> T read(SqlCallable<T> work) throws SQLException {
    try {
      return session.inSnapshot(work);
    } catch (SQLException e) {
      throw new SourceCheck.SourceFailure(e);
    }
  }

  private Row inStateOrder(Row row) {
    @Nullable Object[] values = new Object[width];
    IntStream.range(0, indexes.size()).forEach(i -> values[indexes.get(i)] = row.get(i));
    return new Row(values);
  }
}
