package io.afterimage.views.plan;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a view is kept: stages that each read state tables and earlier stages. The last is the view.
 *
 * @param columns the names of the view's columns
 * @param stages each as the branches of a UNION ALL, of which most have one
 * @param signature changes whenever the result or the types of the tables that keep it could
 */
public record Plan(String name, List<String> columns, List<List<Query>> stages, String signature) {

  /** Columns by which a join looks rows up, and which therefore need an index. */
  public record JoinColumns(Relation relation, List<SqlColumn> columns) {}

  /** The name of a stage's column. */
  public static String column(int index) {
    return "c" + index;
  }

  /** Where the result is kept. */
  public TableName table() {
    return Names.tableOf(name);
  }

  public Stream<Query> queries() {
    return stages.stream().flatMap(List::stream);
  }

  /** All that its stages read, each once. */
  public Stream<Relation> relations() {
    return queries().flatMap(query -> query.sources().stream()).map(Source::relation).distinct();
  }

  public Stream<BaseTable> baseTables() {
    return relations().filter(BaseTable.class::isInstance).map(BaseTable.class::cast);
  }

  public boolean reads(Relation relation, SqlColumn column) {
    return queries()
        .anyMatch(
            query ->
                query
                    .terms()
                    .flatMap(Term::columns)
                    .filter(ref -> ref.column().name().equals(column.name()))
                    .anyMatch(ref -> query.source(ref.source()).relation().equals(relation)));
  }

  /** Those that no key serves. The longer come first, since their index may serve a shorter. */
  public List<JoinColumns> joinColumns() {
    return queries()
        .flatMap(query -> new JoinOrder(query).joinColumns())
        .filter(each -> !each.columns().isEmpty())
        .filter(
            each ->
                each.relation().key().isEmpty()
                    || !each.columns().containsAll(each.relation().key()))
        .distinct()
        .sorted(Comparator.comparing(each -> -each.columns().size()))
        .toList();
  }
}
