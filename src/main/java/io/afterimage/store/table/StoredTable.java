package io.afterimage.store.table;

import io.afterimage.change.Position;
import io.afterimage.change.SourceStream;
import io.afterimage.change.entry.ChangelogEntry;
import io.afterimage.change.entry.HistoryWindow;
import io.afterimage.change.entry.TableRules;
import io.afterimage.change.entry.TruncatePoint;
import io.afterimage.change.migration.SchemaHistory;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.ChangelogColumn;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.Pages;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.bookkeeping.TableProgress;
import io.afterimage.store.bookkeeping.WriteOptions;
import io.afterimage.store.changelog.Changelog;
import io.afterimage.store.changelog.EntryRows;
import io.afterimage.store.changelog.KeyLog;
import io.afterimage.types.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's changelog and state a page at a time, by their indexes. It belongs to the
 * transaction that it was opened in, and writes nothing.
 */
public final class StoredTable {
  /** How many rows are in memory at once. */
  public static final int PAGE = 1000;

  /** An entry with its key, which in a table with no key is the change's id. */
  public record Logged(Row key, ChangelogEntry entry) {}

  private final Session session;
  private final TableLayout layout;
  private final TableMetadata metadata;
  private final TableRules rules;
  private final EntryRows rows;
  private final Position softSince;

  public StoredTable(Session session, TableLayout layout) throws SQLException {
    this.session = session;
    this.layout = layout;
    metadata = TableMetadata.read(session, layout.name());
    // Any options will do, since the changelog marks what the settings kept from the state.
    // Format 1 recorded no row schemas.
    StoredSchemas stored = Catalog.format(session) < 2 ? null : metadata.schemas(layout);
    SchemaHistory schemas = stored == null ? SchemaHistory.none() : stored.history();
    softSince = stored == null ? Position.END : stored.metadataRecord().softSince();
    rules = metadata.rules(layout, WriteOptions.DEFAULTS, schemas);
    rows = new EntryRows(layout);
  }

  public Session session() {
    return session;
  }

  public TableLayout layout() {
    return layout;
  }

  public TableProgress progress() {
    return metadata.progress();
  }

  public TableRules rules() {
    return rules;
  }

  /** The position above which a delete keeps its row in the state. */
  public Position softSince() {
    return softSince;
  }

  /** Whether the source's numbers in all its changes come from one log, and so can be compared. */
  public boolean numbersAreComparable() {
    return rules.streams().stream()
            .filter(stream -> !stream.ordersByOffset())
            .map(SourceStream::log)
            .distinct()
            .count()
        <= 1;
  }

  /** The first truncate that ends the entry's row. A sweep needs no asking: it is an entry. */
  public @Nullable TruncatePoint truncateEnding(ChangelogEntry entry) {
    return rules.truncatePoints().firstTruncateEnding(entry);
  }

  /** Gives every entry but a keyed table's truncates, in order of key and position. */
  public void forEachEntry(SqlConsumer<Logged> to) throws SQLException {
    forEachEntry(PAGE, to);
  }

  /** As {@link #forEachEntry(SqlConsumer)}, holding no more than that many at a time. */
  public void forEachEntry(int most, SqlConsumer<Logged> to) throws SQLException {
    Pages pages = new Pages(session, rows.byPosition(), Math.min(PAGE, most));
    while (pages.next()) {
      for (Row row : pages.rows()) {
        to.accept(new Logged(rows.key(row), rows.entry(row)));
      }
    }
  }

  /** Gives one key's entries in order. */
  public void forEachEntry(Row key, SqlConsumer<ChangelogEntry> to) throws SQLException {
    Changelog changelog = new Changelog(session, layout);
    List<ChangelogEntry> page = changelog.after(key, Position.START, PAGE);
    while (!page.isEmpty()) {
      for (ChangelogEntry entry : page) {
        to.accept(entry);
      }
      page =
          page.size() < PAGE
              ? List.of()
              : changelog.after(key, page.get(PAGE - 1).position(), PAGE);
    }
  }

  /** The page of entries that follows an {@linkplain #idOf entry id}, or the first page. */
  public List<Logged> entriesAfter(@Nullable Row after, boolean withImages, int limit)
      throws SQLException {
    SqlTable log = rows.byPosition();
    SqlTable bare = log.withColumns(log.columns().subList(0, layout.beforeImageStart()));
    return session.page(withImages ? log : bare, after, limit).stream()
        .map(
            row ->
                new Logged(rows.key(row), withImages ? rows.entry(row) : rows.withoutImages(row)))
        .toList();
  }

  /** What finds an entry in the changelog's index. */
  public static Row idOf(Logged logged) {
    return Changelog.entryId(logged.key(), logged.entry().position());
  }

  /** An entry id that sorts after all entries of a key. */
  public static Row endOf(Row key) {
    return key.followedBy(Position.END.text());
  }

  /** The key's last entry that reached the state. */
  public Optional<ChangelogEntry> lastApplied(Row key) throws SQLException {
    return new Changelog(session, layout).lastApplied(key);
  }

  /** Each key's last entry, or null for a key that the changelog does not know. */
  public List<@Nullable ChangelogEntry> lastEntries(List<Row> keys, boolean withImages)
      throws SQLException {
    List<@Nullable ChangelogEntry> entries = new ArrayList<>(keys.size());
    for (HistoryWindow history : KeyLog.of(session, layout).ends(keys, withImages)) {
      entries.add(history.last());
    }
    return entries;
  }

  /** The next distinct keys of the state or the changelog. Empty at the end. */
  public List<Row> keysAfter(SqlTable table, @Nullable Row key) throws SQLException {
    return session.page(table.keyOnly(), key, PAGE).stream().distinct().toList();
  }

  /** Gives all keys of the state or the changelog, some at a time. */
  public void forEachPageOfKeys(SqlTable table, SqlConsumer<List<Row>> to) throws SQLException {
    Pages pages = new Pages(session, table.keyOnly(), PAGE);
    while (pages.next()) {
      to.accept(pages.rows().stream().distinct().toList());
    }
  }

  /** The distinct values of a changelog column, under a condition for {@link Select}. */
  public List<Row> distinct(ChangelogColumn column, String condition, int limit)
      throws SQLException {
    return Select.from(session, layout.log())
        .columns(List.of(layout.logColumn(column)))
        .distinct()
        .where(condition)
        .limit(limit)
        .rows();
  }

  /** Whether the settings have kept a delete or a truncate from the state. */
  public boolean hasIgnoredRemovals() throws SQLException {
    return rules.truncatePoints().stream()
            .anyMatch(point -> point.cause() == TruncatePoint.Cause.IGNORED)
        || (lack(layout.log()).isEmpty()
            && !distinct(ChangelogColumn.OP, "{op} = 'd' AND {derivation} LIKE '%n%'", 1)
                .isEmpty());
  }

  /** A message on what was done to the changelog, if the state can no longer be rebuilt from it. */
  public Optional<String> lossOfLog() throws SQLException {
    Optional<String> lack = lack(layout.log());
    // Pruning always leaves a row, so unless rows were erased an empty changelog is damage.
    if (lack.isEmpty()
        && layout.keepsHistory()
        && !layout.adopted()
        && !layout.privacy().erasedRows()
        && !Select.from(session, layout.log()).exists()
        && progress().highest().isAfter(Position.START)) {
      return Optional.of("table " + layout.log().name() + " has been emptied");
    }
    return lack;
  }

  /** A message on what the database lacks of this table, if it lacks anything. */
  public Optional<String> lack(SqlTable table) throws SQLException {
    ExistingTable existing = session.ddl().inspect(table.name()).orElse(null);
    if (existing == null) {
      return Optional.of("table " + table.name() + " does not exist");
    }
    return Stream.concat(table.columns().stream(), Stream.ofNullable(table.deleted()))
        .filter(column -> existing.column(column.name()).isEmpty())
        .map(column -> "table " + table.name() + " has no column " + column.name())
        .findFirst();
  }
}
