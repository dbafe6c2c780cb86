package io.afterimage.schema;

import io.afterimage.change.Change;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.types.Column;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Collects each table's distinct row schemas from a stream of changes, in the order in which they
 * first come. That is what {@link Catalog#prepare} and {@link DdlScript#add} take.
 */
public final class SchemaCollector {
  private final Map<String, TableSchemas> tables = new LinkedHashMap<>();

  private static final class TableSchemas {
    /** Spares nearly every change the hashing of all its columns. */
    private final Set<RowSchema> instances = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Set<RowSchema> distinct = new LinkedHashSet<>();
  }

  /**
   * What to prepare for a batch: each table that it touches, by name. One that is only truncated
   * has no row schema. The map may be changed.
   */
  public static SortedMap<String, List<RowSchema>> ofBatch(List<Change> changes) {
    SchemaCollector collector = new SchemaCollector();
    for (Change change : changes) {
      TableSchemas schemas = collector.schemasOf(change);
      if (change.op() != Op.TRUNCATE && schemas.instances.add(change.schema())) {
        schemas.distinct.add(change.schema());
      }
    }
    return new TreeMap<>(collector.tables());
  }

  /**
   * Notes what a {@link DdlScript} must provide for this change. A script cannot react to the data
   * later, so a column whose value the source left out as unchanged is made nullable now.
   */
  public void add(Change change) {
    // A tombstone's key may not be its table's, as MongoDB's is not.
    if (change.op() != Op.TRUNCATE && change.op() != Op.TOMBSTONE) {
      schemasOf(change).distinct.add(withUnchangedNullable(change));
    }
  }

  /** The tables in the order in which they first came. */
  public Map<String, List<RowSchema>> tables() {
    Map<String, List<RowSchema>> copy = new LinkedHashMap<>();
    tables.forEach((table, schemas) -> copy.put(table, List.copyOf(schemas.distinct)));
    return copy;
  }

  private TableSchemas schemasOf(Change change) {
    return tables.computeIfAbsent(change.table(), table -> new TableSchemas());
  }

  /** A value that the source left out as unchanged is NULL if the sink never saw it. */
  private static RowSchema withUnchangedNullable(Change change) {
    RowSchema schema = change.schema();
    Row after = change.after();
    if (after == null || change.before() != null) {
      return schema;
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    for (int i = 0; i < columns.size(); i++) {
      if (after.get(i) == Missing.UNCHANGED) {
        columns.set(i, columns.get(i).asOptional());
      }
    }
    return schema.with(columns);
  }
}
