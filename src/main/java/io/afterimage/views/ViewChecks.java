package io.afterimage.views;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.views.ViewRegistry.StoredView;
import io.afterimage.views.ViewStatus.ViewState;
import io.afterimage.views.maintain.MaterializedView;
import io.afterimage.views.maintain.Stage;
import io.afterimage.views.plan.Plan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Looks at the views that a database holds, and writes nothing. Call it in a snapshot. */
public final class ViewChecks {
  private ViewChecks() {}

  /** The queries, by name, of the views whose tables somebody dropped. */
  public static Map<String, String> dropped(Session session) throws SQLException {
    Map<String, String> dropped = new TreeMap<>();
    for (StoredView entry : new ViewRegistry(session).readIfAny()) {
      if (isDropped(entry, session)) {
        dropped.put(entry.name(), entry.sql());
      }
    }
    return dropped;
  }

  /** Says of each view whether it is kept, or what it waits for. */
  public static List<ViewStatus> status(Session session, List<TableLayout> layouts)
      throws SQLException {
    Collection<StoredView> entries = new ViewRegistry(session).readIfAny();
    Definitions definitions = Definitions.of(session, ViewRegistry.sqlOf(entries), layouts);
    List<ViewStatus> views = new ArrayList<>();
    for (StoredView entry : entries) {
      if (!entry.isRetired()) {
        views.add(status(entry, definitions, session));
      }
    }
    return views;
  }

  private static ViewStatus status(StoredView entry, Definitions definitions, Session session)
      throws SQLException {
    Definitions.Reads reads = definitions.reads(entry.name());
    ViewState state = reads.missing().isEmpty() ? ViewState.UNBUILT : ViewState.WAITING;
    String error = null;
    try {
      if (entry.isBuiltFor(definitions.plan(entry.name(), session))) {
        state = isDropped(entry, session) ? ViewState.DROPPED : ViewState.KEPT;
      }
    } catch (OperatorException e) {
      error = e.getMessage();
    }
    return new ViewStatus(
        entry.name(), state, List.copyOf(reads.tables()), List.copyOf(reads.missing()), error);
  }

  /** Compares each view that has a table with its query. */
  public static List<ViewCheck> compare(Session session, Catalog catalog) throws SQLException {
    Collection<StoredView> entries = new ViewRegistry(session).readIfAny();
    List<TableLayout> layouts = entries.isEmpty() ? List.of() : catalog.layouts();
    Definitions definitions = Definitions.of(session, ViewRegistry.sqlOf(entries), layouts);
    List<ViewCheck> checks = new ArrayList<>();
    for (StoredView entry : entries) {
      if (!entry.isRetired() && !isDropped(entry, session)) {
        checks.add(compare(entry, definitions, session));
      }
    }
    return checks;
  }

  /** If each stage equals its query over those before it, the last equals the view's. */
  private static ViewCheck compare(StoredView entry, Definitions definitions, Session session)
      throws SQLException {
    Optional<Plan> plan =
        entry.signature() == null ? Optional.empty() : definitions.plan(entry.name(), session);
    ViewCheck check = new ViewCheck(entry.name(), false, 0, 0);
    if (entry.isBuiltFor(plan)) {
      for (Stage stage : new MaterializedView(plan.orElseThrow(), session).stages()) {
        check = check.differs() ? check : new ViewComparison(entry.name(), stage, session).run();
      }
    }
    return check;
  }

  private static boolean isDropped(StoredView entry, Session session) throws SQLException {
    return entry.signature() != null && !session.ddl().exists(entry.table());
  }
}
