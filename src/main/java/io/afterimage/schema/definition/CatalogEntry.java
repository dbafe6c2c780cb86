package io.afterimage.schema.definition;

import io.afterimage.sql.TableName;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source table's row in {@code afterimage_tables}. Whoever locks it is the table's only writer.
 *
 * @param version rises with every change, so that other tasks load the table again
 * @param definition null while the table has no columns
 * @param pending what the table is being changed to, on a database whose DDL commits
 */
public record CatalogEntry(
    String name,
    long version,
    @Nullable TableDefinition definition,
    @Nullable TableDefinition pending) {

  /** The next version, which announces a change that is about to start. */
  public CatalogEntry changing(@Nullable TableDefinition from, TableDefinition to) {
    return new CatalogEntry(name, version + 1, from, to);
  }

  /** The next version, with no change under way. */
  public CatalogEntry finished(@Nullable TableDefinition result) {
    return new CatalogEntry(name, version + 1, result, null);
  }

  /** The tables and views that stand, or are about to stand, for this source table. */
  public Set<TableName> names() {
    return Stream.concat(Stream.ofNullable(definition), Stream.ofNullable(pending))
        .flatMap(each -> each.tables().all().stream())
        .collect(Collectors.toSet());
  }
}
