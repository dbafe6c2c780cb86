package io.afterimage.store.table;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Orders tables so that new rows usually find the rows that their foreign keys point to. */
public final class ForeignKeyOrder {
  private final Map<TableName, TableLayout> byState = new HashMap<>();
  private final Set<String> visited = new HashSet<>();
  private final List<String> ordered = new ArrayList<>();

  private ForeignKeyOrder() {}

  public static List<String> parentsFirst(Set<String> tables, Map<String, TableLayout> layouts) {
    ForeignKeyOrder order = new ForeignKeyOrder();
    layouts.values().forEach(layout -> order.byState.put(layout.state().name(), layout));
    tables.forEach(table -> order.addAfterParents(table, layouts.get(table)));
    order.ordered.retainAll(tables);
    return order.ordered;
  }

  private void addAfterParents(String table, @Nullable TableLayout layout) {
    if (!visited.add(table)) {
      return;
    }
    for (TableName name : layout == null ? Set.<TableName>of() : layout.parents()) {
      TableLayout parent = byState.get(name);
      if (parent != null) {
        addAfterParents(parent.name(), parent);
      }
    }
    ordered.add(table);
  }
}
