package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.SqlConsumer;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.ViewDialect.Pair;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns signed rows of a join into signed rows of its aggregates. One table has a row for each
 * group, with its key, its {@link Totals}, and the aggregates that are looked up in its {@link
 * OrderedValues} and {@link Members}.
 */
final class Groups {
  /** How many groups are in memory at once. */
  private static final int CHUNK = 20_000;

  private final Workspace work;
  private final Query query;
  private final String table;
  private final String changes;
  private final Totals totals;
  private final OrderedValues values;
  private final Members members;
  private final List<Term> key;

  /** The extremes and the lists, which a group has in {@code extreme0} and so on. */
  private final List<Aggregate> lookedUp;

  /** Takes the FROM and WHERE of the query. */
  Groups(Workspace work, Query query, String fromWhere) {
    this.work = work;
    this.query = query;
    this.table = work.helper("groups");
    this.changes = work.helper("joined");
    this.key = query.groupKey();
    List<Aggregate> all = query.aggregateCalls();
    this.lookedUp = all.stream().filter(each -> each.extreme() || each.lists()).toList();
    this.totals =
        new Totals(work, fromWhere, all.stream().filter(a -> !lookedUp.contains(a)).toList());
    this.values = new OrderedValues(work, changes, all);
    this.members = new Members(work, changes, all);
  }

  /** The scratch table that takes the signed rows of the join. */
  Scratch input() {
    Map<String, String> columns = Scratch.numbered("g", key);
    columns.putAll(totals.inputs());
    columns.putAll(values.inputs());
    columns.putAll(members.inputs());
    return new Scratch(changes, columns);
  }

  /** The tables that outlast a transaction. */
  List<String> tables() {
    return Stream.of(List.of(table), values.tables(), members.tables())
        .flatMap(List::stream)
        .toList();
  }

  /** Creates the tables, in the types of the {@link #input}. */
  void create() throws SQLException {
    totals.sums();
    Map<String, String> declared = new LinkedHashMap<>();
    totals.counters().forEach(column -> declared.put(column.name(), column.sqlType()));
    List<String> copied = new ArrayList<>(List.of("group_id AS id"));
    copied.addAll(keys());
    for (Aggregate each : lookedUp) {
      String typed = each.lists() ? members.typeOf(each) : values.typeOf(each);
      copied.add(typed + " AS " + columnOf(each));
    }
    work.sql.run(
        work.viewDialect.createTable(
            table, declared, "SELECT " + String.join(", ", copied) + " FROM " + changes));
    work.orderedIndex(table + "_id", table, "id");
    if (!keys().isEmpty()) {
      work.index(table + "_key", table, work.viewDialect.lookupIndex(keyColumns()));
    }
    values.create();
    members.create();
  }

  /** Forgets every group. Without GROUP BY there is always one. */
  void clear() throws SQLException {
    for (String each : tables()) {
      work.sql.run("DELETE FROM " + each);
    }
    if (keys().isEmpty()) {
      work.sql.run(
          "INSERT INTO %s (id%s) VALUES (1%s)"
              .formatted(table, lookedUpColumns(), lookedUpNulls()));
    }
  }

  /** After {@link #clear}, takes in the {@link #input} and gives every group's row. */
  void fill(Scratch output) throws SQLException {
    if (follow(output, ids -> {}) == 0 && keys().isEmpty()) {
      emit(output, 1, "1");
    }
  }

  /** Takes in the {@link #input}, and gives each changed group's old row and new row. */
  void follow(Scratch output) throws SQLException {
    follow(output, ids -> emit(output, -1, ids));
  }

  /** Gives the highest id of a changed group, or 0. */
  private long follow(Scratch output, SqlConsumer<String> beforeChange) throws SQLException {
    assignGroups();
    members.follow();
    values.follow(input(), totals);
    long last = 0;
    List<long[]> chunk;
    do {
      String after = "group_id > " + last;
      String next =
          "SELECT DISTINCT group_id FROM %s WHERE %s ORDER BY group_id".formatted(changes, after);
      chunk = work.sql.numbers(work.limit(next, CHUNK));
      if (chunk.isEmpty()) {
        break;
      }
      last = chunk.get(chunk.size() - 1)[0];
      String ids = chunk.stream().map(id -> Long.toString(id[0])).collect(joining(","));
      beforeChange.accept(ids);
      totals.add(table, ids, changes, after + " AND group_id <= " + last);
      lookUp(ids);
      emit(output, 1, ids);
      if (!keys().isEmpty()) {
        work.sql.run("DELETE FROM " + table + " WHERE count0 = 0 AND id IN (" + ids + ")");
      }
    } while (chunk.size() == CHUNK);
    work.sql.run("DELETE FROM " + changes);
    return last;
  }

  private void assignGroups() throws SQLException {
    List<Pair> pairs = new ArrayList<>();
    for (ResultColumn column : keyColumns()) {
      pairs.add(new Pair(column, "g." + column.name(), changes + "." + column.name()));
    }
    // A column that follows from the key must show its present spelling, not an equal one.
    List<Pair> dependents = pairs.subList(query.groups().size(), pairs.size());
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
                    lookedUpColumns(),
                    lookedUpNulls()));
    if (added > 0) {
      work.sql.run(assign);
    }
  }

  /** Named in each INSERT, since the copy of a NOT NULL column may have no default. */
  private String lookedUpColumns() {
    return lookedUp.stream().map(each -> ", " + columnOf(each)).collect(joining());
  }

  private String lookedUpNulls() {
    return ", NULL".repeat(lookedUp.size());
  }

  private String columnOf(Aggregate aggregate) {
    return "extreme" + lookedUp.indexOf(aggregate);
  }

  private void lookUp(String ids) throws SQLException {
    List<String> assignments = new ArrayList<>();
    String id = table + ".id";
    for (Aggregate each : lookedUp) {
      String select = each.lists() ? members.query(each, id) : values.query(each, id);
      assignments.add(columnOf(each) + " = (" + select + ")");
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
        query.outputs().stream().map(o -> o.replace(t -> stored(t, sums)).sql()).toList();
    String present = keys().isEmpty() ? "1 = 1" : "count0 > 0";
    String having = query.having().replace(t -> stored(t, sums)).sql();
    // CASE, so that HAVING is not computed for a group that has gone.
    String where = "id IN (%s) AND CASE WHEN %s THEN (%s) END".formatted(ids, present, having);
    work.sql.run(output.insert(weight, row, " FROM " + table + " WHERE " + where));
  }

  /** The term as a group's row gives it, if it is an aggregate or a part of the group's key. */
  private @Nullable Term stored(Term term, List<ResultColumn> sums) {
    if (term instanceof Aggregate aggregate) {
      return Term.of(
          lookedUp.contains(aggregate) ? columnOf(aggregate) : totals.result(aggregate, sums));
    }
    int group = term instanceof Term.Text ? -1 : key.indexOf(term);
    return group < 0 ? null : Term.of("g" + group);
  }

  private List<String> keys() {
    return IntStream.range(0, key.size()).mapToObj(i -> "g" + i).toList();
  }

  private List<ResultColumn> keyColumns() throws SQLException {
    return keys().isEmpty()
        ? List.of()
        : work.columnsOf("SELECT " + String.join(", ", keys()) + " FROM " + table);
  }
}
