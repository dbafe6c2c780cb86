package io.afterimage.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The index by which a removal finds its row in a table with no key. It has the columns of the
 * latest events, since a removal knows no others, and its name is a digest of them. One that was
 * made before further columns came still serves.
 */
final class RowIndex {
  private record WantedIndex(TableName table, List<SqlColumn> columns) {}

  private final Ddl ddl;
  private final OptionalIndexes indexes;

  /** Each is made only once, or old and new events in turn would replace it again and again. */
  private final Set<WantedIndex> seen = new HashSet<>();

  RowIndex(Ddl ddl, OptionalIndexes indexes) {
    this.ddl = ddl;
    this.indexes = indexes;
  }

  /** Runs no statement for columns that it has seen. Call it outside a transaction. */
  void ensure(TableLayout layout, Collection<RowSchema> schemas) throws SQLException {
    WantedIndex wanted = wanted(layout, schemas);
    if (!wanted.columns().isEmpty() && !seen.contains(wanted)) {
      indexes.ensure(
          layout.name(),
          layout.state().name(),
          () -> replacement(wanted),
          "Each update or delete reads all of " + wanted.table() + ", which has no key,");
      seen.add(wanted);
    }
  }

  private List<String> replacement(WantedIndex wanted) throws SQLException {
    List<String> statements = new ArrayList<>(creation(ddl, wanted));
    if (!statements.isEmpty()) {
      statements.addAll(ddl.dropRowIndexes(wanted.table()));
    }
    return statements;
  }

  /** The statement that makes the index, unless the table has one that serves. */
  static List<String> creation(Ddl ddl, TableLayout layout, Collection<RowSchema> schemas)
      throws SQLException {
    return creation(ddl, wanted(layout, schemas));
  }

  private static List<String> creation(Ddl ddl, WantedIndex wanted) throws SQLException {
    List<SqlColumn> columns = ddl.rowIndexColumns(wanted.columns());
    if (columns.isEmpty()) {
      return List.of();
    }
    List<String> existing = ddl.rowIndexes(wanted.table());
    for (int first = 1; first <= columns.size(); first++) {
      if (existing.contains(name(wanted.table(), columns.subList(0, first)))) {
        return List.of();
      }
    }
    return List.of(ddl.createRowIndex(name(wanted.table(), columns), wanted.table(), columns));
  }

  /** A row schema that was inferred from values says nothing of what the source has dropped. */
  private static WantedIndex wanted(TableLayout layout, Collection<RowSchema> schemas) {
    return new WantedIndex(
        layout.state().name(),
        schemas.stream()
            .filter(schema -> !schema.columns().isEmpty())
            .reduce((earlier, later) -> later)
            .map(last -> last.inferred() ? layout.state().columns() : layout.columnsOf(last))
            .orElse(List.of()));
  }

  private static String name(TableName table, List<SqlColumn> columns) {
    StringBuilder text = new StringBuilder(table.toString());
    columns.forEach(column -> text.append('\n').append(column.name() + " " + column.sqlType()));
    return Ddl.ROW_INDEX
        + UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).toString().substring(24);
  }
}
