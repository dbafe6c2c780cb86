package io.afterimage.schema;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.evolution.Evolution;
import io.afterimage.schema.evolution.Migration;
import io.afterimage.schema.evolution.Migrator;
import io.afterimage.schema.layout.CatalogRows;
import io.afterimage.schema.layout.CatalogRows.Entry;
import io.afterimage.schema.layout.Layout;
import io.afterimage.schema.layout.MetadataCache;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.schema.layout.TableDefinition;
import io.afterimage.schema.naming.TableNames;
import io.afterimage.schema.naming.TakenNames;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.ExistingColumn;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlCallable;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The catalog in {@code afterimage_tables}, with the layouts that this session last saw. */
public final class DatabaseCatalog implements Catalog {
  private record Loaded(long version, @Nullable Layout layout) {}

  private final Session session;
  private final SchemaOptions options;
  private final CatalogRows rows;
  private final Migrator migrator;
  private final Map<String, Loaded> loaded = new HashMap<>();

  /** Views ask for all layouts before each batch, and inspecting a table is slow. */
  private final Map<String, Loaded> listed = new HashMap<>();

  private final TakenNames taken;
  private final RowIndex rowIndex;

  /** The tables that have been held against the database and the options since the start. */
  private final Set<String> checked = new HashSet<>();

  DatabaseCatalog(Session session, SchemaOptions options) {
    this.session = session;
    this.options = options;
    rows = new CatalogRows(session);
    migrator = new Migrator(session, options, rows);
    taken = new TakenNames(session.ddl(), rows);
    rowIndex =
        new RowIndex(session.ddl(), new OptionalIndexes(session, this, options.evolveState()));
  }

  /** Creates the catalog's own tables, unless they are there. */
  void install() throws SQLException {
    create(
        "create the bookkeeping",
        () -> rows.format() == 0 ? rows.installation(List.of()) : List.of());
  }

  @Override
  public void upgrade(List<SqlTable> tables) throws SQLException {
    long format = session.inSnapshot(rows::format);
    create(
        format == CatalogRows.FORMAT_VERSION
            ? "create the bookkeeping"
            : "take the bookkeeping from format %d to format %d"
                .formatted(format, CatalogRows.FORMAT_VERSION),
        () -> rows.installation(tables));
    tables.forEach(table -> taken.reserve(table.name()));
  }

  /** Takes the DDL lock only if something is missing, so that a task can start during a rewrite. */
  private void create(String purpose, SqlCallable<List<String>> missing) throws SQLException {
    if (!session.inSnapshot(missing).isEmpty()) {
      session
          .ddl()
          .exclusively(
              () -> {
                migrator.run(purpose, missing.call());
                return true;
              });
    }
  }

  /** Nothing where the table exists. */
  public static List<String> creation(Session session, SqlTable table) throws SQLException {
    if (session.ddl().exists(table.name())) {
      return List.of();
    }
    List<NewColumn> columns =
        table.columns().stream()
            .map(column -> new NewColumn(column, !table.key().contains(column), null))
            .toList();
    return session.ddl().createTable(table.name(), columns, table.key());
  }

  @Override
  public void ensure(SqlTable table) throws SQLException {
    create("create " + table.name(), () -> creation(session, table));
    taken.reserve(table.name());
  }

  @Override
  public void prepare(String table, Collection<RowSchema> schemas) throws SQLException {
    try {
      if (!isPrepared(table, schemas)) {
        evolve(table, schemas);
      }
      Layout layout = Objects.requireNonNull(loaded.get(table)).layout();
      if (layout != null && layout.keyColumns().length == 0) {
        rowIndex.ensure(layout, schemas);
      }
    } catch (BlockedException e) {
      throw aboutTable(table, e);
    }
  }

  /** Not every lock that a table waits for is its own. */
  private static BlockedException aboutTable(String table, BlockedException blocked) {
    String message = String.valueOf(blocked.getMessage());
    return message.startsWith("Table ")
        ? blocked
        : new BlockedException("Table " + table + " is due for a change. " + message);
  }

  private void evolve(String table, Collection<RowSchema> schemas) throws SQLException {
    List<RowSchema> telling =
        schemas.stream().filter(schema -> !schema.columns().isEmpty()).toList();
    Plan plan =
        (metadata, recorded) ->
            new Evolution(metadata, table, taken::current).of(recorded, telling);
    Optional<Loaded> ready = session.inSnapshot(() -> asItStands(table, plan));
    if (ready.isPresent()) {
      loaded.put(table, ready.get());
      checked.add(table);
      return;
    }
    Evolution.Outcome outcome;
    do {
      outcome = change(table, plan);
    } while (outcome.partial());
    if (outcome.stop() != null) {
      throw outcome.stop();
    }
    checked.add(table);
  }

  /** The table, if the plan leaves it as it is. This takes no lock, as its version will tell. */
  private Optional<Loaded> asItStands(String table, Plan plan) throws SQLException {
    Entry entry = rows.read(table).orElse(null);
    if (entry == null || entry.pending() != null) {
      return Optional.empty();
    }
    MetadataCache metadata = new MetadataCache(session, options);
    Evolution.Outcome outcome = plan.of(metadata, entry.definition());
    TableDefinition to = outcome.to();
    boolean ready =
        outcome.stop() == null
            && (to == null
                || Migrator.leavesAsItIs(entry, Migration.of(metadata, outcome.from(), to), to));
    return ready ? Optional.of(load(entry, metadata)) : Optional.empty();
  }

  private boolean isPrepared(String table, Collection<RowSchema> schemas) {
    Loaded known = loaded.get(table);
    if (known == null || !checked.contains(table)) {
      return false;
    }
    Layout layout = known.layout();
    return schemas.stream()
        .allMatch(s -> s.columns().isEmpty() || (layout != null && layout.fits(s)));
  }

  @Override
  public void allowNull(String table, int[] indexes) throws SQLException {
    Loaded known = loaded.get(table);
    Layout layout = known == null ? null : known.layout();
    if (layout == null || !Arrays.stream(indexes).allMatch(layout::nullable)) {
      redefine(table, definition -> definition.allowingNull(indexes));
    }
  }

  @Override
  public void repair(String table) throws SQLException {
    redefine(table, definition -> definition);
  }

  private void redefine(String table, UnaryOperator<TableDefinition> edit) throws SQLException {
    change(
        table,
        (metadata, recorded) ->
            Evolution.Outcome.of(recorded, recorded == null ? null : edit.apply(recorded)));
  }

  private interface Plan {
    Evolution.Outcome of(MetadataCache metadata, @Nullable TableDefinition recorded)
        throws SQLException;
  }

  /** Plans and migrates as the only one that changes tables, and the only writer of this one. */
  private Evolution.Outcome change(String table, Plan plan) throws SQLException {
    record Done(Evolution.Outcome outcome, Loaded loaded) {}
    Done done =
        session
            .ddl()
            .exclusively(
                () -> {
                  Entry entry = settledEntry(table);
                  MetadataCache metadata = new MetadataCache(session, options);
                  Evolution.Outcome outcome = plan.of(metadata, entry.definition());
                  Entry result =
                      outcome.to() == null
                          ? entry
                          : migrator.migrate(metadata, entry, outcome.from(), outcome.to());
                  boolean stale = !result.equals(entry);
                  return new Done(
                      outcome,
                      load(result, stale ? new MetadataCache(session, options) : metadata));
                });
    loaded.put(table, done.loaded());
    return done.outcome();
  }

  /** Locks the table's row, and finishes the change that an earlier task left half done. */
  private Entry settledEntry(String table) throws SQLException {
    if (rows.lock(List.of(table)).isEmpty()) {
      rows.write(null, new Entry(table, 0, null, null));
    }
    Entry entry = rows.read(table).orElseThrow();
    if (entry.pending() == null) {
      return entry;
    }
    migrator.finish(entry);
    session.commit(); // What comes next may fail, and names once seen must not be rolled back.
    session.begin();
    return settledEntry(table);
  }

  @Override
  public Map<String, Layout> lock(Collection<String> tables) throws SQLException {
    Map<String, Layout> layouts = new LinkedHashMap<>();
    Map<String, Long> versions = tables.isEmpty() ? Map.of() : rows.lock(tables);
    tables.stream().filter(table -> !versions.containsKey(table)).forEach(loaded::remove);
    for (Map.Entry<String, Long> row : versions.entrySet()) {
      String table = row.getKey();
      Loaded known = loaded.get(table);
      if (known == null || known.version() != row.getValue()) {
        Entry entry = rows.read(table).orElseThrow();
        if (entry.pending() != null) {
          return lockOnceSettled(table, tables);
        }
        known = load(entry, new MetadataCache(session, options));
        loaded.put(table, known);
      }
      if (known.layout() != null) {
        layouts.put(table, known.layout());
      }
    }
    return layouts;
  }

  /** Another task is changing the table, or died doing so. The DDL lock tells which. */
  private Map<String, Layout> lockOnceSettled(String changing, Collection<String> tables)
      throws SQLException {
    session.rollback();
    try {
      session.ddl().exclusively(() -> settledEntry(changing));
    } catch (BlockedException e) {
      throw aboutTable(changing, e);
    }
    session.begin();
    return lock(tables);
  }

  @Override
  public List<Layout> layouts() throws SQLException {
    List<Layout> layouts = new ArrayList<>();
    MetadataCache metadata = new MetadataCache(session, options);
    for (Entry entry : rows.readAll()) {
      if (entry.definition() != null) {
        Loaded known = listed.get(entry.definition().name());
        if (known == null || known.version() != entry.version() || entry.pending() != null) {
          known = load(entry, metadata);
          listed.put(entry.definition().name(), known);
        }
        layouts.add(Objects.requireNonNull(known.layout()));
      }
    }
    return layouts;
  }

  private static Loaded load(Entry entry, MetadataCache metadata) throws SQLException {
    TableDefinition definition = entry.definition();
    return new Loaded(
        entry.version(), definition == null ? null : new Layout(metadata, definition));
  }

  @Override
  public Optional<SqlTable> foreignState(String table, RowSchema key) throws SQLException {
    MetadataCache metadata = new MetadataCache(session, options);
    TableName name = new TableNames(metadata, table, taken.current()).state();
    ExistingTable existing = metadata.table(name).orElse(null);
    List<SqlColumn> columns = new ArrayList<>();
    for (String keyName : key.key()) {
      Column column = key.columns().stream().filter(c -> c.name().equals(keyName)).findAny().get();
      ExistingColumn found = existing == null ? null : existing.column(keyName).orElse(null);
      if (found == null) {
        return Optional.empty();
      }
      columns.add(found.as(column.type()));
    }
    return existing == null ? Optional.empty() : Optional.of(new SqlTable(name, columns, columns));
  }
}
