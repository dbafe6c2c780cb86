package io.afterimage.views;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.OptionalIndexes;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlConsumer;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.sql.TableName;
import io.afterimage.text.Log;
import io.afterimage.views.ViewRegistry.StoredView;
import io.afterimage.views.maintain.JoinIndexes;
import io.afterimage.views.maintain.MaterializedView;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.ViewErrors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds, rebuilds and retires views. Each step holds the lock on DDL and those of the view's tables.
 * Where DDL commits, the entry loses its signature first: writers then pass the view by, and after
 * a crash it is built again.
 */
final class ViewBuilder {
  private static final Log LOG = Log.of(ViewBuilder.class);

  private final Session session;
  private final Catalog catalog;
  private final ViewRegistry registry;
  private final OptionalIndexes indexes;

  /** As they stood under the last lock. */
  private Definitions definitions;

  ViewBuilder(Session session, Catalog catalog, Definitions known, boolean mayIndexState) {
    this.definitions = known;
    this.session = session;
    this.catalog = catalog;
    this.registry = new ViewRegistry(session);
    this.indexes = new OptionalIndexes(session, catalog, mayIndexState);
  }

  /** Creates the indexes that the plan's joins lack, or logs their statements. */
  void indexJoins(Plan plan) throws SQLException {
    new JoinIndexes(session, plan, indexes).ensure();
  }

  /** Makes this the view's definition, and builds it if its tables exist. */
  void define(String name, String sql, @Nullable String connector) throws SQLException {
    try {
      exclusively(
          () -> {
            StoredView old = registry.read().get(name);
            String owner = connector == null && old != null ? old.connector() : connector;
            StoredView entry = new StoredView(name, sql, owner, null, null);
            build(old, old == null ? entry : entry.with(old.signature(), old.helpers()));
          });
    } catch (SQLException e) {
      throw new ViewErrors(name).refusedBy(session.dialect(), e);
    }
  }

  /** Builds the view by its stored definition, unless another task just did. */
  void rebuild(String name) throws SQLException {
    try {
      ifStored(
          name,
          old -> {
            if (!old.isRetired()) {
              build(old, old);
            }
          });
    } catch (SQLException e) {
      throw new ViewErrors(name).refusedBy(session.dialect(), e);
    }
  }

  /** Stops keeping the view until a task whose settings name it builds it again. */
  void suspend(String name) throws SQLException {
    ifStored(name, old -> registry.put(old.with(null, old.helpers())));
  }

  /**
   * Stops keeping the view, and leaves its table to the user. It is forgotten once that is gone.
   */
  void retire(String name) throws SQLException {
    ifStored(
        name,
        old -> {
          catalog.lock(definitionsWith(old, catalog.layouts()).reads(name).tables());
          registry.put(old.with(null, old.helpers()));
          drop(old.helpers());
          if (!session.ddl().exists(old.table()) || old.helpers() == null) {
            registry.remove(name);
          } else {
            registry.put(StoredView.retired(name));
            LOG.warn("The view '{}' is no longer kept. Its table can be dropped.", name);
          }
        });
  }

  private void build(@Nullable StoredView old, StoredView entry) throws SQLException {
    List<TableLayout> layouts = catalog.layouts();
    TableName table = entry.table();
    boolean exists = session.ddl().exists(table) || session.ddl().viewExists(table);
    if ((exists && entry.helpers() == null)
        || layouts.stream()
            .anyMatch(l -> l.state().name().toString().equalsIgnoreCase(entry.name()))) {
      throw new ViewErrors(entry.name())
          .because("a table of that name exists and is not this view's, so rename one or drop it");
    }
    Set<String> tables = new TreeSet<>();
    if (old != null) {
      tables.addAll(definitionsWith(old, layouts).reads(old.name()).tables());
    }
    tables.addAll(definitionsWith(entry, layouts).reads(entry.name()).tables());
    Optional<Plan> plan = definitions.plan(entry.name(), session);
    if (exists && entry.isBuiltFor(plan)) {
      registry.put(entry);
      return;
    }
    if (exists && !session.dialect().transactionalDdl()) {
      session.locks().claim(table); // A reader must be met while the view is still whole.
    }
    catalog.lock(tables);
    if (plan.isPresent()) {
      fill(entry, new MaterializedView(plan.get(), session), exists);
      return;
    }
    registry.put(entry.with(null, entry.helpers()));
    if (exists) {
      drop(entry.helpers());
      MaterializedView.drop(session, table);
    }
    registry.put(entry.with(null, null));
  }

  private void fill(StoredView entry, MaterializedView view, boolean exists) throws SQLException {
    view.validate();
    List<String> either = new ArrayList<>(Objects.requireNonNullElse(entry.helpers(), List.of()));
    view.helpers().stream().filter(helper -> !either.contains(helper)).forEach(either::add);
    registry.put(entry.with(null, either));
    drop(either);
    view.create(exists);
    if (!session.dialect().transactionalDdl()) {
      catalog.lock(view.tables());
    }
    view.refill();
    registry.put(entry.with(view.plan().signature(), view.helpers()));
    LOG.info("Filled the view '{}' from {}.", entry.name(), view.tables());
  }

  private void drop(@Nullable List<String> helpers) throws SQLException {
    for (String helper : Objects.requireNonNullElse(helpers, List.<String>of())) {
      MaterializedView.drop(session, new TableName(null, helper));
    }
  }

  /** The stored definitions, with this one in place of its own. */
  private Definitions definitionsWith(StoredView entry, List<TableLayout> layouts)
      throws SQLException {
    Map<String, String> sql = ViewRegistry.sqlOf(registry.read().values());
    sql.put(entry.name(), entry.sql());
    definitions = definitions.at(session, sql, layouts);
    return definitions;
  }

  /** Does the work on the view's entry as it stands under the lock, unless it is gone by then. */
  private void ifStored(String name, SqlConsumer<StoredView> work) throws SQLException {
    exclusively(
        () -> {
          StoredView stored = registry.read().get(name);
          if (stored != null) {
            work.accept(stored);
          }
        });
  }

  private void exclusively(SqlRunnable work) throws SQLException {
    session
        .locks()
        .exclusively(
            () -> {
              work.run();
              return true;
            });
  }
}
