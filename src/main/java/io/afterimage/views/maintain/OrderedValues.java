package io.afterimage.views.maintain;

import io.afterimage.sql.syntax.SurplusRows.Holder;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * For each argument of a MIN, a MAX or a DISTINCT aggregate, a table of every value by group and in
 * order. So the next extreme is one step away, and so is whether a value is the last of its kind.
 */
final class OrderedValues {
  private final Workspace work;
  private final String changes;
  private final List<Aggregate> aggregates;
  private final List<Term> arguments;

  OrderedValues(Workspace work, String changes, List<Aggregate> all) {
    this.work = work;
    this.changes = changes;
    this.aggregates = all.stream().filter(each -> each.extreme() || each.distinct()).toList();
    this.arguments = aggregates.stream().map(Aggregate::argument).distinct().toList();
  }

  /** The columns that the signed rows need, with their expressions. */
  Map<String, String> inputs() {
    return Scratch.numbered("v", arguments);
  }

  List<String> tables() {
    return IntStream.range(0, arguments.size()).mapToObj(this::table).toList();
  }

  void create() throws SQLException {
    for (int i = 0; i < arguments.size(); i++) {
      String select = "SELECT group_id, v" + i + " AS v FROM " + changes;
      work.sql.run(work.viewDialect.createTable(table(i), Map.of(), select));
      work.orderedIndex(table(i) + "_order", table(i), "*");
    }
  }

  /**
   * Follows the signed rows, and adds some for the DISTINCT aggregates: -1 for each of their values
   * that a group had before, and +1 for each that it has now.
   */
  void follow(Scratch input, Totals totals) throws SQLException {
    for (int i = 0; i < arguments.size(); i++) {
      countPresent(i, input, totals, -1);
      new MultisetTable(work, table(i), changes, List.of("group_id", "v" + i), Holder.ORDERED)
          .follow();
      countPresent(i, input, totals, 1);
    }
  }

  private void countPresent(int argument, Scratch input, Totals totals, int weight)
      throws SQLException {
    List<Aggregate> distinct =
        aggregates.stream()
            .filter(a -> a.distinct() && a.argument().equals(arguments.get(argument)))
            .toList();
    if (distinct.isEmpty()) {
      return;
    }
    // All are named, since the copy of a NOT NULL column may have no default.
    Map<String, String> columns = new LinkedHashMap<>();
    input.names().forEach(name -> columns.put(name, "NULL"));
    columns.putAll(totals.distinctInputs(distinct, "d.v"));
    columns.put("group_id", "d.group_id");
    String present =
        "SELECT 1 FROM %s e WHERE e.group_id = d.group_id AND e.v = d.v".formatted(table(argument));
    String fromWhere =
        " FROM (SELECT DISTINCT group_id, v%s AS v FROM %s) d WHERE (%s) IS NOT NULL"
            .formatted(argument, changes, work.limit(present, 1));
    work.sql.run(new Scratch(changes, columns).insert(weight, fromWhere));
  }

  /** An expression over the signed rows that has an extreme's type. */
  String typeOf(Aggregate extreme) {
    return "v" + arguments.indexOf(extreme.argument());
  }

  /** The query of an extreme, for the group of that id. */
  String query(Aggregate extreme, String id) {
    return work.limit(
        "SELECT v FROM %1$s e WHERE e.group_id = %2$s ORDER BY e.group_id %3$s, v %3$s"
            .formatted(
                table(arguments.indexOf(extreme.argument())),
                id,
                extreme.function() == AggregateFunction.MIN ? "ASC" : "DESC"),
        1);
  }

  private String table(int argument) {
    return work.helper("values" + argument);
  }
}
