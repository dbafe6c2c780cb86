package io.afterimage.schema;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.types.Column;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the distinct shapes of a stream of changes, for a {@link DdlScript}. */
public final class SchemaCollector {
  private final Map<String, Set<RowSchema>> tables = new LinkedHashMap<>();

  public void add(Change change) {
    // A tombstone's key may not be its table's, as MongoDB's is not.
    if (change.op() != Op.TRUNCATE && change.op() != Op.TOMBSTONE) {
      tables.computeIfAbsent(change.table(), name -> new LinkedHashSet<>()).add(needed(change));
    }
  }

  /** Tables and their shapes, each in the order in which it first came. */
  public Map<String, List<RowSchema>> tables() {
    Map<String, List<RowSchema>> copy = new LinkedHashMap<>();
    tables.forEach((table, schemas) -> copy.put(table, List.copyOf(schemas)));
    return copy;
  }

  /** A value that the source left out as unchanged is NULL if the sink never saw it. */
  private static RowSchema needed(Change change) {
    RowSchema schema = change.schema();
    Row after = change.after();
    if (after == null || change.before() != null) {
      return schema;
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    for (int i = 0; i < columns.size(); i++) {
      if (after.get(i) == Missing.UNCHANGED) {
        Column column = columns.get(i);
        columns.set(i, new Column(column.name(), column.type(), true, column.defaultValue()));
      }
    }
    return schema.with(columns);
  }
}
