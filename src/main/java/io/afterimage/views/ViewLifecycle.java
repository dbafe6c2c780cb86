package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.ReplicaIdentities;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.BlockedException;
import io.afterimage.sql.Session;
import io.afterimage.text.Log;
import io.afterimage.views.ViewRegistry.StoredView;
import io.afterimage.views.maintain.MaterializedView;
import io.afterimage.views.plan.Plan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings the stored views in line with the settings and with the tables that they read, and knows
 * which of them are kept. The configured definitions are stored once, at the start. From then on it
 * follows the stored ones, so a task with older settings or none keeps every view right.
 */
final class ViewLifecycle {
  private static final Log LOG = Log.of(Views.class);

  private final Map<String, String> configured;
  private final @Nullable String connector;
  private final boolean mayIndexState;

  private final Set<String> reportedWaiting = new HashSet<>();

  /**
   * The views whose readers or dependents were in the way. Only a write to their own tables tries
   * again.
   */
  private final Set<String> blocked = new HashSet<>();

  private @Nullable Session session;
  private boolean defined;
  private boolean outdated;
  private Map<String, StoredView> entries = Map.of();
  private List<TableLayout> layouts = List.of();
  private Definitions definitions;
  private Map<String, MaterializedView> kept = Map.of();

  ViewLifecycle(Map<String, String> nameToSql, @Nullable String connector, boolean mayIndexState) {
    this.configured = new TreeMap<>(nameToSql);
    this.definitions = new Definitions(configured);
    this.connector = connector;
    this.mayIndexState = mayIndexState;
  }

  /** The kept views that read this table. */
  List<MaterializedView> readersOf(String table) {
    return kept.values().stream().filter(view -> view.tables().contains(table)).toList();
  }

  /** Builds what is missing or out of date. Call it outside a transaction. */
  void prepare(Session current, Catalog catalog, Predicate<String> written) throws SQLException {
    if (!current.equals(session)) {
      kept = Map.of();
      catalog.ensure(ViewRegistry.table(current.dialect()));
      ReplicaIdentities.ensure(current, current.readCommitted(new ViewRegistry(current)::tables));
    } else if (defined && kept.isEmpty() && configured.isEmpty() && !outdated) {
      return;
    }
    session = current;
    outdated = true;
    ViewBuilder builder = new ViewBuilder(current, catalog, definitions, mayIndexState);
    if (!defined) {
      read(catalog);
      Definitions wanted = wanted();
      retireUnwanted(builder);
      defineConfigured(wanted, builder);
      defined = true;
    }
    read(catalog);
    if (repairAll(builder, written)) {
      read(catalog);
    }
    load();
    outdated = false;
  }

  /**
   * Under a table's lock, no view of it can change. If one did since {@link #prepare}, the batch
   * may hold the wrong locks or need DDL.
   */
  boolean isCurrent(List<TableLayout> written) throws SQLException {
    boolean current = new ViewRegistry(session()).read().equals(entries);
    List<MaterializedView> readers =
        written.stream().flatMap(table -> readersOf(table.name()).stream()).distinct().toList();
    if (!readers.isEmpty()) {
      Map<String, TableLayout> present = new LinkedHashMap<>();
      layouts.forEach(table -> present.put(table.name(), table));
      written.forEach(table -> present.replace(table.name(), table));
      Definitions now =
          definitions.at(
              session(), ViewRegistry.sqlOf(entries.values()), List.copyOf(present.values()));
      for (MaterializedView view : readers) {
        StoredView entry = Objects.requireNonNull(entries.get(view.plan().name()));
        current &= entry.isBuiltFor(now.plan(entry.name(), session()));
      }
    }
    outdated |= !current;
    return current;
  }

  private void read(Catalog catalog) throws SQLException {
    definitions =
        session()
            .inSnapshot(
                () -> {
                  entries = new ViewRegistry(session()).read();
                  layouts =
                      entries.isEmpty() && configured.isEmpty() ? List.of() : catalog.layouts();
                  return definitions.at(session(), ViewRegistry.sqlOf(entries.values()), layouts);
                });
  }

  /** The definitions that the settings ask for. It refuses them before anything is changed. */
  private Definitions wanted() throws SQLException {
    Map<String, String> sql = ViewRegistry.sqlOf(entries.values(), connector, configured);
    Definitions wanted = session().inSnapshot(() -> definitions.at(session(), sql, layouts));
    configured.keySet().forEach(name -> wanted.plan(name, session()));
    return wanted;
  }

  /** Those that this connector no longer names, and any other whose table is gone. */
  private void retireUnwanted(ViewBuilder builder) throws SQLException {
    List<String> readersFirst = new ArrayList<>(definitions.inOrder(entries.keySet()));
    Collections.reverse(readersFirst);
    for (String name : readersFirst) {
      StoredView entry = Objects.requireNonNull(entries.get(name));
      if (entry.isGivenUpBy(connector, configured.keySet())
          || (!configured.containsKey(name) && wasDropped(entry))) {
        builder.retire(name);
      }
    }
  }

  private void defineConfigured(Definitions wanted, ViewBuilder builder) throws SQLException {
    for (String name : wanted.inOrder(configured.keySet())) {
      Optional<Plan> plan = wanted.plan(name, session());
      if (plan.isPresent()) {
        builder.indexJoins(plan.get());
      }
      if (plan.isEmpty() || !isStoredAsConfigured(name)) {
        builder.define(name, Objects.requireNonNull(configured.get(name)), connector);
      }
    }
  }

  /**
   * If it is, a task can start without the DDL lock. One that only lags behind its tables is left
   * to {@link #repairAll}, which holds up no other table for it.
   */
  private boolean isStoredAsConfigured(String name) throws SQLException {
    StoredView entry = entries.get(name);
    return entry != null
        && entry.sql().equals(configured.get(name))
        && (connector == null || connector.equals(entry.connector()))
        && entry.signature() != null
        && !wasDropped(entry);
  }

  private boolean wasDropped(StoredView entry) throws SQLException {
    return session()
        .inSnapshot(() -> entry.helpers() != null && !session().ddl().exists(entry.table()));
  }

  /** Says whether any entry may have changed. */
  private boolean repairAll(ViewBuilder builder, Predicate<String> written) throws SQLException {
    boolean changed = false;
    for (StoredView entry : entries.values()) {
      if (blocked.contains(entry.name()) && !reads(entry, written)) {
        continue;
      }
      try {
        changed |= repair(entry, builder);
        blocked.remove(entry.name());
      } catch (BlockedException | OperatorException e) {
        if (e instanceof OperatorException stop && !stop.parksTable()) {
          throw e;
        }
        blocked.add(entry.name());
        if (entry.signature() != null && definitions.reads(entry.name()).views().size() > 1) {
          // It may be built over tables that it no longer names, and would miss their writes.

          builder.suspend(entry.name());
        }
        if (reads(entry, written)) {
          throw e;
        }
        changed = true; // Where DDL commits, its entry has changed all the same.
      }
    }
    return changed;
  }

  private boolean reads(StoredView entry, Predicate<String> tables) {
    return definitions.reads(entry.name()).tables().stream().anyMatch(tables);
  }

  /** Builds a view whose tables have arrived or changed, and says whether it did. */
  private boolean repair(StoredView entry, ViewBuilder builder) throws SQLException {
    boolean ours = configured.containsKey(entry.name());
    if (entry.isRetired() || (entry.signature() == null && !ours)) {
      return false;
    }
    try {
      Optional<Plan> plan = definitions.plan(entry.name(), session());
      if (plan.isEmpty() && reportedWaiting.add(entry.name())) {
        LOG.warn(
            "The view '{}' waits until all of these tables exist: {}.",
            entry.name(),
            definitions.reads(entry.name()).missing());
      }
      if (Objects.equals(plan.map(Plan::signature).orElse(null), entry.signature())) {
        return false;
      }
      if (ours && plan.isPresent()) {
        builder.indexJoins(plan.get());
      }
      builder.rebuild(entry.name());
    } catch (OperatorException e) {
      if (ours) {
        throw e;
      }
      LOG.warn("{} Until then its table stands still.", e.getMessage());
      builder.suspend(entry.name());
    }
    return true;
  }

  private void load() {
    Map<String, MaterializedView> loaded = new TreeMap<>();
    for (StoredView entry : entries.values()) {
      MaterializedView known = kept.get(entry.name());
      if (known != null && known.plan().signature().equals(entry.signature())) {
        loaded.put(entry.name(), known);
      } else if (entry.signature() != null) {
        definitions
            .plan(entry.name(), session())
            .ifPresent(plan -> loaded.put(entry.name(), new MaterializedView(plan, session())));
      }
    }
    kept = loaded;
  }

  private Session session() {
    return Objects.requireNonNull(session, "prepare() comes first");
  }
}
