package io.afterimage.schema.definition;

import io.afterimage.types.FieldHash.Hashing;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a table hashes, and what has been erased from it. Columns are given by their index.
 *
 * @param erasedRows whether any row has been, so that changes must be checked against the erasures
 */
public record Privacy(
    Map<Integer, Hashing> hashed, Set<Integer> erasedColumns, boolean erasedRows) {
  public static final Privacy NONE = new Privacy(Map.of(), Set.of(), false);

  public boolean hasErasures() {
    return erasedRows || !erasedColumns.isEmpty();
  }

  public Privacy withHashed(Map<Integer, Hashing> columns) {
    return new Privacy(Map.copyOf(columns), erasedColumns, erasedRows);
  }

  /** With these columns erased too. An empty set stands for the erasure of a row. */
  Privacy withErased(Set<Integer> columns) {
    Set<Integer> all = new HashSet<>(erasedColumns);
    all.addAll(columns);
    return new Privacy(hashed, Set.copyOf(all), erasedRows || columns.isEmpty());
  }
}
