package io.afterimage.views;

import io.afterimage.schema.Catalog;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.views.ViewRegistry.StoredView;
import io.afterimage.views.parse.Query;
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

  /** Compares each view that has a table with its query. */
  public static List<ViewCheck> compare(Session session, Catalog catalog) throws SQLException {
    Collection<StoredView> entries = new ViewRegistry(session).readIfAny();
    List<TableLayout> layouts = entries.isEmpty() ? List.of() : catalog.layouts();
    List<ViewCheck> checks = new ArrayList<>();
    for (StoredView entry : entries) {
      if (!entry.isRetired() && !isDropped(entry, session)) {
        checks.add(compare(entry, layouts, session));
      }
    }
    return checks;
  }

  private static ViewCheck compare(StoredView entry, List<TableLayout> layouts, Session session)
      throws SQLException {
    Optional<Query> query =
        entry.signature() == null ? Optional.empty() : entry.parse().bind(layouts, session);
    return entry.isBuiltFor(query)
        ? new ViewComparison(query.orElseThrow(), session).run()
        : new ViewCheck(entry.name(), false, 0, 0);
  }

  private static boolean isDropped(StoredView entry, Session session) throws SQLException {
    return entry.signature() != null && !session.ddl().exists(entry.table());
  }
}
