package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.OptionalIndexes;
import io.afterimage.schema.layout.Layout;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.sql.SqlTable;
import io.afterimage.store.table.StateWriteListener;
import io.afterimage.text.Log;
import io.afterimage.types.Row;
import io.afterimage.views.ViewRegistry.Entry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the database's views current as one store writes. Its own definitions are stored once, when
 * it starts; from then on it follows the stored ones, so a task with older settings or none keeps
 * every view right.
 */
public final class Views implements StateWriteListener {
  private static final Log LOG = Log.of(Views.class);

  private final Map<String, ViewDefinition> configured = new TreeMap<>();
  private final @Nullable String connector;
  private final boolean mayIndexState;
  private final Map<String, ViewDefinition> parsed = new HashMap<>();
  private final Set<String> reportedWaiting = new HashSet<>();

  /** The views whose readers were in the way. Only a write to their own tables tries again. */
  private final Set<String> blocked = new HashSet<>();

  private @Nullable Session session;
  private boolean defined;
  private boolean outdated;
  private Map<String, Entry> entries = Map.of();
  private List<Layout> layouts = List.of();
  private Map<String, MaterializedView> kept = Map.of();

  private Views(Map<String, String> nameToSql, @Nullable String connector, boolean mayIndexState) {
    nameToSql.forEach((name, sql) -> configured.put(name, ViewDefinition.parse(name, sql)));
    this.parsed.putAll(configured);
    this.connector = connector;
    this.mayIndexState = mayIndexState;
  }

  /** These views beside those that the database has. It retires none. */
  public static Views of(Map<String, String> nameToSql) {
    return new Views(nameToSql, null, true);
  }

  /**
   * The views of one connector.
   *
   * @param connector its name; views that it had before and that are not among these are retired
   * @param mayIndexState whether join columns are indexed, or their statements only logged
   */
  public static Views of(
      Map<String, String> nameToSql, @Nullable String connector, boolean mayIndexState) {
    return new Views(nameToSql, connector, mayIndexState);
  }

  /** The table that holds the definitions. */
  public static SqlTable bookkeeping(Dialect dialect) {
    return ViewRegistry.table(dialect);
  }

  /** The queries, by name, of the views whose tables somebody dropped. Call it in a snapshot. */
  public static Map<String, String> dropped(Session session) throws SQLException {
    Map<String, String> dropped = new TreeMap<>();
    if (session.ddl().exists(bookkeeping(session.dialect()).name())) {
      for (Entry entry : new ViewRegistry(session).read().values()) {
        if (entry.signature() != null && !session.ddl().exists(Binder.tableOf(entry.name()))) {
          dropped.put(entry.name(), entry.sql());
        }
      }
    }
    return dropped;
  }

  /**
   * Compares each view that has a table with its query. Call it in a snapshot; it writes nothing.
   */
  public static List<ViewCheck> check(Session session, Catalog catalog) throws SQLException {
    if (!session.ddl().exists(bookkeeping(session.dialect()).name())) {
      return List.of();
    }
    List<Layout> layouts = catalog.layouts();
    Set<String> dropped = dropped(session).keySet();
    List<ViewCheck> checks = new ArrayList<>();
    for (Entry entry : new ViewRegistry(session).read().values()) {
      if (entry.isRetired() || dropped.contains(entry.name())) {
        continue;
      }
      Optional<Query> query =
          entry.signature() == null
              ? Optional.empty()
              : Binder.bind(ViewDefinition.parse(entry.name(), entry.sql()), layouts, session);
      checks.add(
          query.isPresent() && query.get().signature().equals(entry.signature())
              ? new ViewComparison(query.get(), session).run()
              : new ViewCheck(entry.name(), false, 0, 0));
    }
    return checks;
  }

  @Override
  public void prepare(Session current, Catalog catalog, Predicate<String> written)
      throws SQLException {
    if (!current.equals(session)) {
      kept = Map.of();
      catalog.ensure(bookkeeping(current.dialect()));
    } else if (defined && kept.isEmpty() && configured.isEmpty() && !outdated) {
      return;
    }
    session = current;
    outdated = true;
    ViewBuilder builder = new ViewBuilder(current, catalog);
    OptionalIndexes indexes = new OptionalIndexes(current, catalog, mayIndexState);
    if (!defined) {
      define(builder, catalog, indexes);
      defined = true;
    }
    read(catalog);
    boolean rebuilt = false;
    for (Entry entry : entries.values()) {
      if (blocked.contains(entry.name()) && !reads(entry, written)) {
        continue;
      }
      try {
        rebuilt |= repair(entry, builder, indexes);
        blocked.remove(entry.name());
      } catch (BlockedException e) {
        blocked.add(entry.name());
        if (reads(entry, written)) {
          throw e;
        }
        rebuilt = true; // Where DDL commits, its entry has changed all the same.
      }
    }
    if (rebuilt) {
      read(catalog);
    }
    load();
    outdated = false;
  }

  private boolean reads(Entry entry, Predicate<String> tables) {
    return !entry.isRetired()
        && Binder.layoutsOf(definition(entry), layouts).stream().map(Layout::name).anyMatch(tables);
  }

  private void define(ViewBuilder builder, Catalog catalog, OptionalIndexes indexes)
      throws SQLException {
    read(catalog);
    for (Entry entry : entries.values()) {
      if (!configured.containsKey(entry.name())
          && ((connector != null && connector.equals(entry.connector())) || wasDropped(entry))) {
        builder.retire(entry.name());
      }
    }
    for (ViewDefinition view : configured.values()) {
      Optional<Query> query = Binder.bind(view, layouts, session());
      index(query, indexes);
      if (!stands(view, query)) {
        blaming(view.name, () -> builder.define(view, connector));
      }
    }
  }

  /** Whether the view is built as configured, so that a task can start without the DDL lock. */
  private boolean stands(ViewDefinition view, Optional<Query> query) throws SQLException {
    Entry entry = entries.get(view.name);
    return entry != null
        && entry.sql().equals(view.sql)
        && (connector == null || connector.equals(entry.connector()))
        && query.isPresent()
        && query.get().signature().equals(entry.signature())
        && !wasDropped(entry);
  }

  private boolean wasDropped(Entry entry) throws SQLException {
    session().beginSnapshot();
    try {
      return entry.helpers() != null && !session().ddl().exists(Binder.tableOf(entry.name()));
    } finally {
      session().rollback();
    }
  }

  private void read(Catalog catalog) throws SQLException {
    session().beginSnapshot();
    try {
      entries = new ViewRegistry(session()).read();
      layouts = entries.isEmpty() && configured.isEmpty() ? List.of() : catalog.layouts();
    } finally {
      session().rollback();
    }
  }

  /** Builds a view whose tables have arrived or changed, and says whether it did. */
  private boolean repair(Entry entry, ViewBuilder builder, OptionalIndexes indexes)
      throws SQLException {
    boolean ours = configured.containsKey(entry.name());
    if (entry.isRetired() || (entry.signature() == null && !ours)) {
      return false;
    }
    try {
      Optional<Query> query = bind(entry, layouts);
      if (query.isEmpty() && reportedWaiting.add(entry.name())) {
        LOG.warn(
            "The view '{}' waits until all of these tables exist: {}.",
            entry.name(),
            definition(entry).from.stream().map(ViewDefinition.From::table).toList());
      }
      if (Objects.equals(query.map(Query::signature).orElse(null), entry.signature())) {
        return false;
      }
      if (ours) {
        index(query, indexes);
      }
      blaming(entry.name(), () -> builder.rebuild(entry.name()));
    } catch (OperatorException e) {
      if (ours) {
        throw e;
      }
      LOG.warn("{} Until then its table stands still.", e.getMessage());
      builder.suspend(entry.name());
    }
    return true;
  }

  private void index(Optional<Query> query, OptionalIndexes indexes) throws SQLException {
    if (query.isPresent()) {
      new JoinIndexes(session(), query.get(), indexes).ensure();
    }
  }

  private void load() throws SQLException {
    Map<String, MaterializedView> loaded = new TreeMap<>();
    for (Entry entry : entries.values()) {
      MaterializedView known = kept.get(entry.name());
      if (known != null && known.query.signature().equals(entry.signature())) {
        loaded.put(entry.name(), known);
      } else if (entry.signature() != null) {
        Optional<Query> query = bind(entry, layouts);
        if (query.isPresent()) {

          loaded.put(entry.name(), new MaterializedView(query.get(), session()));
        }
      }
    }
    kept = loaded;
  }

  @Override
  public Set<String> lockedWith(String table) {
    Set<String> tables = new TreeSet<>(Set.of(table));
    readersOf(table).forEach(view -> tables.addAll(view.query.tables()));
    return tables;
  }

  @Override
  public void beforeKeys(Layout table, List<Row> keys) throws SQLException {
    for (MaterializedView view : readersOf(table.name())) {
      blaming(view.query.name(), () -> view.retract(table, keys));
    }
  }

  @Override
  public void afterKeys(Layout table) throws SQLException {
    for (MaterializedView view : readersOf(table.name())) {
      blaming(view.query.name(), () -> view.restore(table));
    }
  }

  @Override
  public void afterRows(Layout table, List<Row> added, List<Row> removed) throws SQLException {
    for (MaterializedView view : readersOf(table.name())) {
      blaming(view.query.name(), () -> view.replace(table, removed, added));
    }
  }

  @Override
  public void afterAll(Layout table) throws SQLException {
    for (MaterializedView view : readersOf(table.name())) {
      blaming(view.query.name(), view::refill);
    }
  }

  /**
   * Under a table's lock, no view of it can change. If one did since {@link #prepare}, the batch
   * may hold the wrong locks or need DDL.
   */
  @Override
  public boolean isCurrent(List<Layout> written) throws SQLException {
    boolean current = new ViewRegistry(session()).read().equals(entries);
    for (Layout table : written) {
      List<Layout> present =
          layouts.stream().map(each -> each.name().equals(table.name()) ? table : each).toList();
      for (MaterializedView view : readersOf(table.name())) {
        Entry entry = Objects.requireNonNull(entries.get(view.query.name()));
        current &=
            bind(entry, present)
                .map(Query::signature)
                .equals(Optional.ofNullable(entry.signature()));
      }
    }
    outdated |= !current;
    return current;
  }

  private List<MaterializedView> readersOf(String table) {
    return kept.values().stream().filter(view -> view.query.tables().contains(table)).toList();
  }

  private Optional<Query> bind(Entry entry, List<Layout> against) {
    return Binder.bind(definition(entry), against, session());
  }

  private ViewDefinition definition(Entry entry) {
    return parsed.compute(
        entry.name(),
        (name, known) ->
            known != null && known.sql.equals(entry.sql())
                ? known
                : ViewDefinition.parse(name, entry.sql()));
  }

  /** An error in a view's SQL is no record's fault, so no record may be set aside for it. */
  private void blaming(String view, SqlRunnable work) throws SQLException {
    try {
      work.run();
    } catch (SQLException e) {
      Dialect dialect = session().dialect();
      if (dialect.classify(e) == ErrorKind.TRANSIENT) {
        throw e;
      }
      throw new ViewErrors(view).because(dialect.name() + " says: " + dialect.describe(e));
    }
  }

  private Session session() {
    return Objects.requireNonNull(session, "prepare() comes first");
  }
}
