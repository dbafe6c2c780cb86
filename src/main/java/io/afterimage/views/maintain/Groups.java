package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.ViewDialect.Pair;
import io.afterimage.views.parse.Query;
import io.afterimage.views.parse.Term;
import io.afterimage.views.parse.Term.Aggregate;
import io.afterimage.views.parse.Term.AggregateFunction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns signed rows of a join into signed rows of its aggregates. One table has a row for each
 * group, with its key, its {@link Totals} and its extremes. For each argument of a MIN or MAX
 * another has every value by group and in order, so the next extreme is one step away.
 */
final class Groups {
  /** How many groups are in memory at once. */
  private static final int CHUNK = 20_000;

  private final Workspace work;
  private final Query query;
  private final String table;
  private final String changes;
  private final Totals totals;
  private final List<Aggregate> extremes;
  private final List<Term> ordered;

  Groups(Workspace work, Query query) {
    this.work = work;
    this.query = query;
    this.table = work.helper("groups");
    this.changes = work.helper("joined");
    List<Aggregate> all =
        query.outputs().stream().flatMap(o -> o.term().find(Aggregate.class)).distinct().toList();
    this.extremes = all.stream().filter(Aggregate::extreme).toList();
    this.ordered = extremes.stream().map(Aggregate::argument).distinct().toList();
    this.totals = new Totals(work, query, all.stream().filter(a -> !a.extreme()).toList());
  }

  /** The scratch table that takes the signed rows of the join. */
  Scratch input() {
    Map<String, String> columns = new LinkedHashMap<>();
    query.groups().forEach(group -> columns.put("g" + columns.size(), group.sql()));
    columns.putAll(totals.inputs());
    for (int i = 0; i < ordered.size(); i++) {
      columns.put("v" + i, ordered.get(i).sql());
    }
    return new Scratch(changes, columns);
  }

  /** The tables that outlast a transaction. */
  List<String> tables() {
    List<String> tables = new ArrayList<>(List.of(table));
    IntStream.range(0, ordered.size()).forEach(i -> tables.add(values(i)));
    return tables;
  }

  /** Creates the tables, in the types of the {@link #input}. */
  void create() throws SQLException {
    totals.sums();
    Map<String, String> declared = new LinkedHashMap<>();
    totals.counters().forEach(column -> declared.put(column.name(), column.sqlType()));
    List<String> copied = new ArrayList<>(keys());
    for (int i = 0; i < extremes.size(); i++) {
      copied.add("v" + ordered.indexOf(extremes.get(i).argument()) + " AS extreme" + i);
    }

    copied.add(0, "group_id AS id");
    work.sql.run(
        work.viewDialect.createTable(
            table, declared, "SELECT " + String.join(", ", copied) + " FROM " + changes));
    work.index(table + "_id", table, orderedIndex("SELECT id FROM " + table));
    if (!keys().isEmpty()) {
      work.index(table + "_key", table, work.viewDialect.lookupIndex(keyColumns()));
    }
    for (int i = 0; i < ordered.size(); i++) {
      String select = "SELECT group_id, v" + i + " AS v FROM " + changes;
      work.sql.run(work.viewDialect.createTable(values(i), Map.of(), select));
      work.index(values(i) + "_order", values(i), orderedIndex("SELECT * FROM " + values(i)));
    }
  }

  /** Forgets every group. Without GROUP BY there is always one, whose row goes to the output. */
  void clear(Scratch output) throws SQLException {
    for (String each : tables()) {
      work.sql.run("DELETE FROM " + each);
    }
    if (keys().isEmpty()) {
      work.sql.run(
          "INSERT INTO %s (id%s) VALUES (1%s)".formatted(table, extremeColumns(), noExtremes()));
      emit(output, 1, "1");
    }
  }

  /** Takes in the {@link #input}, and gives each changed group's old row and new row. */
  void follow(Scratch output) throws SQLException {
    assignGroups();
    for (int i = 0; i < ordered.size(); i++) {
      new MultisetTable(work, values(i), changes, List.of("group_id", "v" + i), true).follow();
    }
    long last = 0;
    List<long[]> chunk;
    do {
      String after = "group_id > " + last;
      String next =
          "SELECT DISTINCT group_id FROM %s WHERE %s ORDER BY group_id".formatted(changes, after);
      chunk = work.sql.numbers(work.limit(next, CHUNK));
      if (chunk.isEmpty()) {
        return;
      }
      last = chunk.get(chunk.size() - 1)[0];
      String ids = chunk.stream().map(id -> Long.toString(id[0])).collect(joining(","));
      emit(output, -1, ids);
      totals.add(table, ids, changes, after + " AND group_id <= " + last);
      findExtremes(ids);
      emit(output, 1, ids);
      if (!keys().isEmpty()) {
        work.sql.run("DELETE FROM " + table + " WHERE count0 = 0 AND id IN (" + ids + ")");
      }
    } while (chunk.size() == CHUNK);
  }

  private void assignGroups() throws SQLException {
    List<Pair> pairs = new ArrayList<>();
    for (ResultColumn column : keyColumns()) {
      pairs.add(new Pair(column, "g." + column.name(), changes + "." + column.name()));
    }
    // A column that follows from the key must show its present spelling, not an equal one.
    List<Pair> dependents = pairs.subList(query.declaredGroups(), pairs.size());
    String assign =
        "UPDATE %s SET group_id = (SELECT g.id FROM %s g WHERE %s AND %s) WHERE group_id IS NULL"
            .formatted(
                changes,
                table,
                work.viewDialect.equal(pairs),
                work.viewDialect.identical(dependents));
    work.sql.run(assign);
    if (pairs.isEmpty()) {
      return;
    }
    List<String> groupBy = new ArrayList<>(keys());
    dependents.forEach(
        pair -> groupBy.addAll(work.viewDialect.identity(pair.column(), pair.wanted())));
    long added =
        work.sql.run(
            """
            INSERT INTO %1$s (id, %2$s%6$s) SELECT %3$s + ROW_NUMBER() OVER (), %2$s%7$s
            FROM (SELECT %2$s FROM %4$s WHERE group_id IS NULL GROUP BY %5$s) unseen"""
                .formatted(
                    table,
                    String.join(", ", keys()),
                    work.sql.text("SELECT COALESCE(MAX(id), 0) FROM " + table),
                    changes,
                    String.join(", ", groupBy),
                    extremeColumns(),
                    noExtremes()));
    if (added > 0) {
      work.sql.run(assign);
    }
  }

  /** Named in each INSERT, since the copy of a NOT NULL column may have no default. */
  private String extremeColumns() {
    return IntStream.range(0, extremes.size()).mapToObj(i -> ", extreme" + i).collect(joining());
  }

  private String noExtremes() {
    return ", NULL".repeat(extremes.size());
  }

  private void findExtremes(String ids) throws SQLException {
    List<String> assignments = new ArrayList<>();
    for (Aggregate extreme : extremes) {
      String inOrder =
          "SELECT v FROM %1$s e WHERE e.group_id = %2$s.id ORDER BY e.group_id %3$s, v %3$s"
              .formatted(
                  values(ordered.indexOf(extreme.argument())),
                  table,
                  extreme.function() == AggregateFunction.MIN ? "ASC" : "DESC");
      assignments.add("extreme%s = (%s)".formatted(assignments.size(), work.limit(inOrder, 1)));
    }
    if (!assignments.isEmpty()) {
      work.sql.run(
          "UPDATE %s SET %s WHERE id IN (%s)"
              .formatted(table, String.join(", ", assignments), ids));
    }
  }

  /** Writes the view's rows for these groups as they now stand. */
  private void emit(Scratch output, int weight, String ids) throws SQLException {
    List<ResultColumn> sums = totals.sums();
    List<String> row =
        query.outputs().stream().map(o -> o.term().replace(t -> stored(t, sums)).sql()).toList();
    String present = keys().isEmpty() ? "" : " AND count0 > 0";
    work.sql.run(
        output.insert(weight, row, " FROM " + table + " WHERE id IN (" + ids + ")" + present));
  }

  /** The term as a group's row gives it, if it is an aggregate or a part of the group's key. */
  private @Nullable Term stored(Term term, List<ResultColumn> sums) {
    if (term instanceof Aggregate aggregate) {
      int extreme = extremes.indexOf(aggregate);
      return Term.of(extreme < 0 ? totals.result(aggregate, sums) : "extreme" + extreme);
    }
    int group = term instanceof Term.Text ? -1 : query.groups().indexOf(term);
    return group < 0 ? null : Term.of("g" + group);
  }

  private List<String> keys() {
    return IntStream.range(0, query.groups().size()).mapToObj(i -> "g" + i).toList();
  }

  private List<ResultColumn> keyColumns() throws SQLException {
    return keys().isEmpty()
        ? List.of()
        : work.columnsOf("SELECT " + String.join(", ", keys()) + " FROM " + table);
  }

  private Optional<String> orderedIndex(String select) throws SQLException {
    return work.viewDialect.orderedIndex(work.describe(select));
  }

  private String values(int argument) {
    return work.helper("values" + argument);
  }
}
