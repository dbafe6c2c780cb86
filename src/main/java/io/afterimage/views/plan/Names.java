package io.afterimage.views.plan;

import io.afterimage.sql.TableName;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.query.Relation.BaseTable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a name in FROM can mean: a state table, or else another view.
 *
 * @param definitions gives a view's query by its name
 * @param ownSchema the schema of a table that is named without one
 */
public record Names(
    List<BaseTable> tables,
    Set<String> views,
    Function<String, ParsedView> definitions,
    @Nullable String ownSchema) {

  /** Where a view of this name is kept. */
  public static TableName tableOf(String view) {
    int dot = view.indexOf('.');
    return new TableName(dot < 0 ? null : view.substring(0, dot), view.substring(dot + 1));
  }

  /** The tables that the name may mean. A query can read it only if there is one. */
  public List<BaseTable> tablesNamed(TableName name) {
    List<BaseTable> found = find(tables, table -> table.table().name(), name);
    return found.isEmpty() && name.schema() == null
        ? named(tables, table -> table.table().name().name(), name.name())
        : found;
  }

  /** Likewise the views. One in another schema must be named with it, or it could hide a table. */
  public List<String> viewsNamed(TableName name) {
    return tablesNamed(name).isEmpty() ? find(views, Names::tableOf, name) : List.of();
  }

  private <T> List<T> find(Collection<T> all, Function<T, TableName> nameOf, TableName wanted) {
    return named(all, each -> shortest(nameOf.apply(each)), shortest(wanted));
  }

  private String shortest(TableName name) {
    return name.schema() != null && name.schema().equalsIgnoreCase(ownSchema)
        ? name.name()
        : name.toString();
  }

  /** Those with exactly this name, or else those that differ from it in letter case. */
  static <T> List<T> named(Collection<T> all, Function<T, String> name, String wanted) {
    List<T> exact = all.stream().filter(each -> name.apply(each).equals(wanted)).toList();
    return exact.isEmpty()
        ? all.stream().filter(each -> name.apply(each).equalsIgnoreCase(wanted)).toList()
        : exact;
  }
}
