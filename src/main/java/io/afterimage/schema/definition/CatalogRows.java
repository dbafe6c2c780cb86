package io.afterimage.schema.definition;

import static java.util.Objects.requireNonNull;

import io.afterimage.sql.Dialect;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the catalog's own tables, in the caller's transaction. {@code afterimage_tables}
 * has a {@link CatalogEntry} for each source table. {@code afterimage_namings} logs each time that
 * one got other names, so that a task need not read every entry to learn which names are taken.
 */
public final class CatalogRows {
  public static final TableName TABLES = new TableName(null, "afterimage_tables");
  public static final TableName LANES = new TableName(null, "afterimage_lanes");
  private static final TableName NAMINGS = new TableName(null, "afterimage_namings");

  /** One time that a source table got other names. They are numbered in order of commit. */
  public record Naming(long serial, String table) {}

  private final Session session;
  private final Dialect dialect;
  private final SqlColumn name;
  private final SqlColumn version;
  private final SqlColumn definition;
  private final SqlColumn serial;
  private final SqlTable tables;
  private final SqlTable namings;

  private final SqlTable lanes;

  private boolean hasLanes;

  /** The entries as {@link #readAll} last saw them. */
  private final Map<String, CatalogEntry> seen = new HashMap<>();

  public CatalogRows(Session session) {
    this.session = session;
    dialect = session.dialect();
    name = dialect.column("name", Type.of(Kind.TEXT), true);
    version = dialect.column("version", Type.of(Kind.INT64), false);
    definition = dialect.column("definition", Type.of(Kind.TEXT), false);
    SqlColumn pending = dialect.column("pending", Type.of(Kind.TEXT), false);
    serial = dialect.column("serial", Type.of(Kind.INT64), true);
    tables = new SqlTable(TABLES, List.of(name, version, definition, pending), List.of(name));
    lanes = new SqlTable(LANES, laneKey(dialect), laneKey(dialect));
    namings = new SqlTable(NAMINGS, List.of(serial, name), List.of(serial));
  }

  /** The key of {@link #LANES}, whose rows are locks here and hold progress in the bookkeeping. */
  public static List<SqlColumn> laneKey(Dialect dialect) {
    return List.of(
        dialect.column("table_name", Type.of(Kind.TEXT, 255), true),
        dialect.column("lane", Type.of(Kind.INT32), true));
  }

  /** False while the database is of a format with no lanes, or has one writer at a time. */
  public static boolean lanesExist(Session session) throws SQLException {
    return !session.dialect().singleWriter() && session.ddl().exists(LANES);
  }

  public List<SqlTable> tables() {
    return List.of(tables, namings);
  }

  /**
   * Locks tables, and gives the version of each that exists. A table's sole writer locks its entry
   * and all its lanes, and one that shares it only one lane. Entries go before lanes, and each in
   * the order of their names.
   *
   * @throws BlockedException if one is locked for longer than a batch should take
   */
  public Map<String, Long> lock(Collection<String> names, Set<String> shared, int lane)
      throws SQLException {
    List<String> whole = names.stream().filter(each -> !shared.contains(each)).toList();
    Map<String, Long> versions = new TreeMap<>();
    if (!whole.isEmpty()) {
      versions.putAll(lockEntries(whole));
    }
    hasLanes = hasLanes || lanesExist(session);
    Deque<String> left = new ArrayDeque<>(hasLanes ? new TreeSet<>(names) : Set.of());
    while (!left.isEmpty()) {
      boolean sharing = shared.contains(left.peek());
      List<String> run = new ArrayList<>();
      while (!left.isEmpty() && shared.contains(left.peek()) == sharing) {
        run.add(left.pop());
      }
      Select select =
          Select.from(session, lanes).whereIn(lanes.key().get(0), run).orderBy(lanes.key());
      lock(sharing ? select.where("{lane} = ?", (long) lane) : select, LANES, run);
    }
    if (!shared.isEmpty()) {
      versions.putAll(versions(selectVersions().whereIn(name, shared).rows()));
    }
    return versions;
  }

  /** Locks only the entries, and gives their versions. */
  public Map<String, Long> lockEntries(List<String> names) throws SQLException {
    return versions(lock(selectVersions().whereIn(name, names), TABLES, names));
  }

  /** As {@link #lock} last found it. */
  public boolean hasLanes() {
    return hasLanes;
  }

  /** Takes a query of rows whose first column is one of these names. */
  private List<Row> lock(Select select, TableName table, List<String> names) throws SQLException {
    try {
      return select.lock();
    } catch (SQLException e) {
      if (dialect.singleWriter() || !dialect.isLockTimeout(e)) {
        throw e;
      }
      List<Row> busy = session.outsideTransaction(() -> session.readCommitted(() -> busy(select)));
      String first = busy.isEmpty() ? names.get(0) : busy.get(0).text(0);
      throw session.locks().blockedByWriters("Table " + first + " cannot be written", table);
    }
  }

  /** The rows that another session still has locked. */
  private static List<Row> busy(Select select) throws SQLException {
    List<Row> rows = new ArrayList<>(select.rows());
    rows.removeAll(select.lockThoseFree());
    return rows;
  }

  public Optional<CatalogEntry> read(String table) throws SQLException {
    List<CatalogEntry> found = new ArrayList<>();
    session.lookup(tables, List.of(Row.of(table)), (row, index) -> found.add(entry(row)));
    return found.stream().findFirst();
  }

  /** Every entry, by name. Only those that changed since the last call are read in full. */
  public List<CatalogEntry> readAll() throws SQLException {
    Map<String, Long> versions = versions(selectVersions().rows());
    List<Row> stale = new ArrayList<>();
    versions.forEach(
        (table, latest) -> {
          CatalogEntry known = seen.get(table);
          if (known == null || known.version() != latest) {
            stale.add(Row.of(table));
          }
        });
    session.lookup(tables, stale, (row, index) -> seen.put(text(row, 0), entry(row)));
    return versions.keySet().stream().flatMap(table -> Stream.ofNullable(seen.get(table))).toList();
  }

  /** The serial of the latest naming, or 0. */
  public long lastNaming() throws SQLException {
    return Select.from(session, namings).max(serial) instanceof Long last ? last : 0;
  }

  /** The naming that came after the one of this serial. */
  public Optional<Naming> namingAfter(long previous) throws SQLException {
    return session.page(namings, Row.of(previous), 1).stream()
        .findFirst()
        .map(row -> new Naming(number(row, 0), text(row, 1)));
  }

  /** Replaces an entry, or adds it. Call it under the DDL lock, which keeps the serials unique. */
  public void write(@Nullable CatalogEntry before, CatalogEntry entry) throws SQLException {
    seen.remove(entry.name());
    Row row =
        Row.of(entry.name(), entry.version(), json(entry.definition()), json(entry.pending()));
    session.upsert(tables, List.of(row));
    if (isRenamed(before, entry.names())) {
      session.execute(insertNaming(session.bindMarker(name)), List.of(name), Row.of(entry.name()));
    }
  }

  /** The statements that do what {@link #write} would, for a person to run. */
  public List<String> statements(@Nullable CatalogEntry before, TableDefinition table) {
    String key = session.ddl().literal(name, table.name());
    String json = session.ddl().literal(definition, DefinitionJson.write(table));
    String write =
        before == null
            ? dialect.sql(
                "INSERT INTO %s ({name}, {version}, {definition}) VALUES (%s, 1, %s)",
                dialect.quote(TABLES), key, json)
            : dialect.sql(
                "UPDATE %s SET {version} = {version} + 1, {definition} = %s, {pending} = NULL"
                    + " WHERE {name} = %s",
                dialect.quote(TABLES), json, key);
    return isRenamed(before, Set.copyOf(table.tables().all()))
        ? List.of(write, insertNaming(key))
        : List.of(write);
  }

  private static boolean isRenamed(@Nullable CatalogEntry before, Set<TableName> names) {
    return !names.equals(before == null ? Set.of() : before.names());
  }

  private String insertNaming(String table) {
    return dialect.sql(
        "INSERT INTO %1$s SELECT COALESCE(MAX({serial}), 0) + 1, %2$s FROM %1$s",
        dialect.quote(NAMINGS), table);
  }

  private Select selectVersions() {
    return Select.from(session, tables).columns(List.of(name, version)).orderBy(tables.key());
  }

  private static Map<String, Long> versions(List<Row> rows) {
    Map<String, Long> versions = new LinkedHashMap<>();
    rows.forEach(row -> versions.put(text(row, 0), number(row, 1)));
    return versions;
  }

  private static CatalogEntry entry(Row row) {
    String table = text(row, 0);
    return new CatalogEntry(
        table, number(row, 1), parse(table, row.get(2)), parse(table, row.get(3)));
  }

  private static @Nullable String json(@Nullable TableDefinition table) {
    return table == null ? null : DefinitionJson.write(table);
  }

  private static @Nullable TableDefinition parse(String table, @Nullable Object json) {
    return json == null ? null : DefinitionJson.read(table, (String) json);
  }

  private static String text(Row row, int index) {
    return (String) requireNonNull(row.get(index));
  }

  private static long number(Row row, int index) {
    return (Long) requireNonNull(row.get(index));
  }
}
