package io.afterimage.store.table;

import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.schema.definition.MetadataColumn;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of a state table that has a key, with the {@link MetadataColumn}s that it keeps.
 * The caller holds the table's lock and tells the views.
 */
public final class StateTable {
  /**
   * A key that has lost its row.
   *
   * @param values its last ones, where they are known
   * @param cause the delete or the truncate, where there is one
   */
  public record EndedRow(Row key, @Nullable Row values, @Nullable ChangelogEntry cause) {
    /** For a key whose entries leave it with no row: its last values, and what ended it. */
    public static EndedRow after(Row key, List<ChangelogEntry> entries, TableRules rules) {
      Row values = null;
      ChangelogEntry cause = null;
      for (ChangelogEntry entry : entries) {
        Row image = entry.isDelete() ? entry.before() : entry.after();
        TruncatePoint point = entry.isDelete() ? null : rules.truncatePointEnding(entry);
        values = image == null ? values : image;
        cause = point == null ? entry : point.entry();
      }
      return new EndedRow(key, values, cause);
    }
  }

  private final Session session;
  private final TableLayout layout;
  private final boolean inserts;
  private final SqlTable metadata;
  private final List<SqlColumn> ownColumns;
  private final Instant now = Instant.ofEpochMilli(System.currentTimeMillis());

  public StateTable(Session session, TableLayout layout, WriteOptions.Mode mode) {
    this.session = session;
    this.layout = layout;
    inserts = mode != WriteOptions.Mode.UPDATE;
    metadata = layout.metadataColumns();
    ownColumns = metadata.columns().subList(metadata.key().size(), metadata.columns().size());
  }

  /** Gives each entry's key its after-image. */
  public void put(List<ChangelogEntry> entries) throws SQLException {
    List<Row> rows = new ArrayList<>(entries.size());
    for (ChangelogEntry entry : entries) {
      rows.add(withMetadata(Objects.requireNonNull(entry.after()), entry, false));
    }
    write(rows);
  }

  /** Deletes the rows, or under soft deletes flags them. */
  public void end(List<EndedRow> ended) throws SQLException {
    if (!layout.softDeletes()) {
      session.delete(layout.state(), ended.stream().map(EndedRow::key).toList());
      return;
    }
    List<Row> whole = new ArrayList<>();
    List<Row> flags = new ArrayList<>();
    for (EndedRow row : ended) {
      Row values = row.values();
      if (values != null && layout.canHold(values)) {
        whole.add(withMetadata(values, row.cause(), true));
      } else {
        flags.add(withMetadata(row.key(), row.cause(), true));
      }
    }
    write(whole);
    session.update(metadata, flags);
  }

  /** Does that to every row. */
  public void endAll(@Nullable ChangelogEntry truncate) throws SQLException {
    Dialect dialect = session.dialect();
    String table = dialect.quote(layout.state().name());
    if (!layout.softDeletes()) {
      session.execute("DELETE FROM " + table);
      return;
    }
    String assignments =
        ownColumns.stream()
            .map(column -> dialect.quote(column.name()) + " = " + session.bindMarker(column))
            .collect(Collectors.joining(", "));
    session.execute(
        "UPDATE %s SET %s WHERE %s"
            .formatted(table, assignments, layout.state().isLive(table, dialect).orElseThrow()),
        ownColumns,
        withMetadata(Row.of(), truncate, true));
  }

  /** Gives the rows of these live keys the metadata of their last entries, and counts the wrong. */
  public int correctMetadata(Map<Row, ChangelogEntry> lastEntries) throws SQLException {
    List<Row> keys = List.copyOf(lastEntries.keySet());
    List<Row> wrong = new ArrayList<>();
    session.lookup(
        metadata,
        keys,
        (stored, i) -> {
          Row wanted = withMetadata(keys.get(i), lastEntries.get(keys.get(i)), false);
          if (!agree(stored, wanted)) {
            wrong.add(wanted);
          }
        });
    session.update(metadata, wrong);
    return wrong.size();
  }

  /** Brings back those of the deleted rows that the table lacks, and counts them. */
  public int restore(List<EndedRow> ended) throws SQLException {
    Set<Integer> present = new HashSet<>();
    session.lookup(
        metadata, ended.stream().map(EndedRow::key).toList(), (row, i) -> present.add(i));
    List<EndedRow> lacking =
        IntStream.range(0, ended.size())
            .filter(i -> inserts && !present.contains(i))
            .mapToObj(ended::get)
            .filter(row -> row.values() != null && layout.canHold(row.values()))
            .toList();
    end(lacking);
    return lacking.size();
  }

  private boolean agree(Row stored, Row wanted) {
    int start = metadata.key().size();
    return IntStream.range(start, stored.size())
        .allMatch(
            i ->
                layout.metadata().get(i - start) == MetadataColumn.SYNCED_AT
                    ? stored.get(i) != null
                    : Objects.equals(stored.get(i), wanted.get(i)));
  }

  private void write(List<Row> rows) throws SQLException {
    SqlTable table = layout.state();
    if (!ownColumns.isEmpty()) {
      table =
          table.withColumns(Stream.concat(table.columns().stream(), ownColumns.stream()).toList());
    }
    if (inserts) {
      session.upsert(table, rows);
    } else {
      session.update(table, rows);
    }
  }

  private Row withMetadata(Row start, @Nullable ChangelogEntry change, boolean deleted) {
    Row row = start;
    for (MetadataColumn column : layout.metadata()) {
      row =
          row.followedBy(
              switch (column) {
                case DELETED -> deleted;
                case OP -> change == null ? null : change.op().code();
                case POSITION -> change == null ? null : change.position().text();
                case SOURCE_TS_MS -> change == null ? null : change.source().tsMs();
                case SYNCED_AT -> now;
              });
    }
    return row;
  }
}
