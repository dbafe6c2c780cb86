package io.afterimage.change;

import io.afterimage.types.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an event carries. Events of one schema share one instance, so callers may cache
 * by identity.
 *
 * @param key the names of the key's columns, all among {@code columns}; empty if there is no key
 * @param inferred whether the types were guessed from values, for want of a schema
 * @param recordKey the fields of the record's key where the key has others too, and else empty
 * @param documentId null unless the rows are MongoDB documents
 */
public record RowSchema(
    List<Column> columns,
    List<String> key,
    boolean inferred,
    List<String> recordKey,
    @Nullable DocumentId documentId) {
  public RowSchema(List<Column> columns, List<String> key, boolean inferred) {
    this(columns, key, inferred, List.of(), null);
  }

  /** The key's columns, in the key's order. */
  public List<Column> keyColumns() {
    List<String> names = columns.stream().map(Column::name).toList();
    return key.stream().map(name -> columns.get(names.indexOf(name))).toList();
  }

  public RowSchema with(List<Column> others) {
    return new RowSchema(others, key, inferred, recordKey, documentId);
  }
}
