package io.afterimage.schema.layout;

import static java.util.Objects.requireNonNull;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.Select;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the catalog's own tables, in the caller's transaction. */
public final class CatalogRows {
  public static final TableName FORMAT = new TableName(null, "afterimage_format");
  public static final TableName TABLES = new TableName(null, "afterimage_tables");
  private static final TableName NAMINGS = new TableName(null, "afterimage_namings");
  public static final long FORMAT_VERSION = 2;

  /**
   * One table's row.
   *
   * @param version rises with every change, so that other tasks load the table again
   * @param definition null while the table has no columns
   * @param pending what the table is being changed to, on a database whose DDL commits
   */
  public record CatalogEntry(
      String name,
      long version,
      @Nullable TableDefinition definition,
      @Nullable TableDefinition pending) {

    public CatalogEntry finished(@Nullable TableDefinition result) {
      return new CatalogEntry(name, version + 1, result, null);
    }

    /** The tables and views that stand, or are about to stand, for this source table. */
    public Set<TableName> names() {
      return Stream.concat(Stream.ofNullable(definition), Stream.ofNullable(pending))
          .flatMap(each -> each.tables().all().stream())
          .collect(Collectors.toSet());
    }
  }

  private final Session session;
  private final Dialect dialect;
  private final SqlColumn name;
  private final SqlColumn version;
  private final SqlTable format;
  private final SqlTable tables;
  private final SqlTable namings;
  private final Map<Object, CatalogEntry> seen = new HashMap<>();

  public CatalogRows(Session session) {
    this.session = session;
    dialect = session.dialect();
    name = dialect.column("name", Type.of(Kind.TEXT), true);
    version = dialect.column("version", Type.of(Kind.INT64), false);
    SqlColumn definition = dialect.column("definition", Type.of(Kind.TEXT), false);
    SqlColumn pending = dialect.column("pending", Type.of(Kind.TEXT), false);
    format = new SqlTable(FORMAT, List.of(version), List.of(version));
    tables = new SqlTable(TABLES, List.of(name, version, definition, pending), List.of(name));
    SqlColumn serial = dialect.column("serial", Type.of(Kind.INT64), true);
    namings = new SqlTable(NAMINGS, List.of(serial, name), List.of(serial));
  }

  public List<SqlTable> tables() {
    return List.of(format, tables, namings);
  }

  /**
   * The format that the database holds, or 0 where it does not say.
   *
   * @throws OperatorException if that is a newer one
   */
  public long format() throws SQLException {
    if (!session.ddl().exists(FORMAT)) {
      return 0;
    }
    Object found = Select.from(session, format).max(version);
    if (found instanceof Long number && number > FORMAT_VERSION) {
      throw new OperatorException(
          ("This database holds Afterimage tables of format %d, and this release knows formats up"
                  + " to %d. Nothing was changed. Use the release that wrote them, or a later one.")
              .formatted(number, FORMAT_VERSION));
    }
    return found == null ? 0 : (Long) found;
  }

  /**
   * What brings the database to this release's format, with these tables in it beside its own.
   * Formats have only added tables so far. The version comes last, so that work cut short is taken
   * up again.
   */
  public List<String> installation(List<SqlTable> bookkeeping) throws SQLException {
    long found = format();
    List<String> statements = new ArrayList<>();
    for (SqlTable table : Stream.concat(tables().stream(), bookkeeping.stream()).toList()) {
      statements.addAll(creation(table));
    }
    if (found < FORMAT_VERSION) {
      String sql = found == 0 ? "INSERT INTO %s (%s) VALUES (%d)" : "UPDATE %s SET %s = %d";
      statements.add(
          sql.formatted(dialect.quote(FORMAT), dialect.quote("version"), FORMAT_VERSION));
    }
    return statements;
  }

  /** The statements that create a bookkeeping table; none where it exists. */
  public List<String> creation(SqlTable table) throws SQLException {
    if (session.ddl().exists(table.name())) {
      return List.of();
    }
    List<NewColumn> columns =
        table.columns().stream()
            .map(column -> new NewColumn(column, !table.key().contains(column), null))
            .toList();
    return session.ddl().createTable(table.name(), columns, table.key());
  }

  /**
   * Locks the rows in the order of their names, and gives the version of each.
   *
   * @throws BlockedException if one is held for longer than a batch should take
   */
  public Map<String, Long> lock(Collection<String> names) throws SQLException {
    try {
      return versions(selectVersions().whereIn(name, names).lock());
    } catch (SQLException e) {
      if (dialect.singleWriter() || !dialect.isLockTimeout(e)) {
        throw e;
      }
      session.rollback();
      Set<String> free = versions(selectVersions().whereIn(name, names).lockThoseFree()).keySet();
      String held =
          names.stream().filter(n -> !free.contains(n)).findFirst().orElse(names.iterator().next());
      throw session.locks().blockedByWriters("Table " + held + " cannot be written", TABLES);
    }
  }

  private Select selectVersions() {
    return Select.from(session, tables).columns(List.of(name, version)).orderBy(tables.key());
  }

  private static Map<String, Long> versions(List<Row> rows) {
    Map<String, Long> versions = new LinkedHashMap<>();
    for (Row row : rows) {
      versions.put((String) requireNonNull(row.get(0)), (Long) requireNonNull(row.get(1)));
    }
    return versions;
  }

  public Optional<CatalogEntry> read(String table) throws SQLException {
    List<CatalogEntry> found = new ArrayList<>();
    session.lookup(tables, List.of(Row.of(table)), (row, index) -> found.add(entry(row)));
    return found.stream().findFirst();
  }

  /** Every table's row, by name. Only those that changed since the last call are read in full. */
  public List<CatalogEntry> readAll() throws SQLException {
    List<Row> versions = selectVersions().rows();
    List<Row> stale = new ArrayList<>();
    for (Row row : versions) {
      CatalogEntry known = seen.get(row.get(0));
      if (known == null || !Long.valueOf(known.version()).equals(row.get(1))) {
        stale.add(Row.of(row.get(0)));
      }
    }
    session.lookup(tables, stale, (row, index) -> seen.put(requireNonNull(row.get(0)), entry(row)));
    return versions.stream().flatMap(row -> Stream.ofNullable(seen.get(row.get(0)))).toList();
  }

  /** One time that a source table got other names. They are numbered in order of commit. */
  public record Naming(long serial, String table) {}

  /** The serial of the latest naming, or 0. */
  public long lastNaming() throws SQLException {
    return Select.from(session, namings).max(namings.column("serial")) instanceof Long last
        ? last
        : 0;
  }

  /** The naming that came after the one of this serial. */
  public Optional<Naming> namingAfter(long serial) throws SQLException {
    return session.page(namings, Row.of(serial), 1).stream()
        .findFirst()
        .map(
            row ->
                new Naming((Long) requireNonNull(row.get(0)), (String) requireNonNull(row.get(1))));
  }

  /** Replaces a table's row, or adds it. Call it under the DDL lock. */
  public void write(@Nullable CatalogEntry before, CatalogEntry entry) throws SQLException {
    seen.remove(entry.name());
    session.upsert(tables, List.of(row(entry)));
    if (isRenamed(before, entry)) {
      session.execute(naming(session.bindMarker(name)), List.of(name), Row.of(entry.name()));
    }
  }

  private static boolean isRenamed(@Nullable CatalogEntry before, CatalogEntry entry) {
    return !entry.names().equals(before == null ? Set.of() : before.names());
  }

  private String naming(String table) {
    return dialect.sql(
        "INSERT INTO %1$s SELECT COALESCE(MAX({serial}), 0) + 1, %2$s FROM %1$s",
        dialect.quote(NAMINGS), table);
  }

  /** The statements that do what {@link #write} would, for a person to run. */
  public List<String> statements(
      @Nullable CatalogEntry before, String tableName, TableDefinition recorded) {
    String write = statement(tableName, recorded, before != null);
    return isRenamed(before, new CatalogEntry(tableName, 0, recorded, null))
        ? List.of(write, naming(session.ddl().literal(name, tableName)))
        : List.of(write);
  }

  private String statement(String tableName, TableDefinition recorded, boolean exists) {
    String table = dialect.quote(TABLES);
    String key = session.ddl().literal(name, tableName);
    String json = DefinitionJson.write(recorded);
    String definition = session.ddl().literal(tables.columns().get(2), json);
    return exists
        ? dialect.sql(
            "UPDATE %s SET {version} = {version} + 1, {definition} = %s, {pending} = NULL WHERE {name} = %s",
            table, definition, key)
        : dialect.sql(
            "INSERT INTO %s ({name}, {version}, {definition}) VALUES (%s, 1, %s)",
            table, key, definition);
  }

  private static Row row(CatalogEntry entry) {
    return Row.of(entry.name(), entry.version(), json(entry.definition()), json(entry.pending()));
  }

  private static CatalogEntry entry(Row row) {
    String table = (String) requireNonNull(row.get(0));
    long rowVersion = (Long) requireNonNull(row.get(1));
    return new CatalogEntry(table, rowVersion, parse(table, row.get(2)), parse(table, row.get(3)));
  }

  private static @Nullable String json(@Nullable TableDefinition definition) {
    return definition == null ? null : DefinitionJson.write(definition);
  }

  private static @Nullable TableDefinition parse(String table, @Nullable Object json) {
    return json == null ? null : DefinitionJson.read(table, (String) json);
  }
}
