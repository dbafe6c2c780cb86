package io.afterimage.views.maintain;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.Term.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The COUNTs, SUMs and AVGs of a view's groups. For addend {@code a0} of the signed rows a group
 * has {@code count0}, {@code sum0} and the whole {@link Total} in {@code total0}. The first addend
 * is 1, and so counts the group's rows.
 */
final class Totals {
  private final Workspace work;
  private final String fromWhere;
  private final List<Term> addends;
  private final SqlColumn id;

  /** Takes the FROM and WHERE of the rows that are added up. */
  Totals(Workspace work, String fromWhere, List<Aggregate> aggregates) {
    this.work = work;
    this.fromWhere = fromWhere;
    this.addends =
        Stream.concat(Stream.<Term>of(Text.ONE), aggregates.stream().map(Totals::addend))
            .distinct()
            .toList();
    this.id = integer("id");
  }

  /** A row of the join adds nothing to a DISTINCT aggregate, and only gives its sum a type. */
  private static Term addend(Aggregate aggregate) {
    Term addend = addend(aggregate, aggregate.argument());
    return aggregate.distinct() ? Term.of("CASE WHEN 1 = 0 THEN ", addend, " END") : addend;
  }

  private static Term addend(Aggregate aggregate, Term value) {
    return aggregate.function() == AggregateFunction.COUNT && !value.equals(Text.ONE)
        ? Term.of("CASE WHEN (", value, ") IS NOT NULL THEN 1 END")
        : value;
  }

  /** The columns of a signed row that counts a value towards these DISTINCT aggregates alone. */
  Map<String, String> distinctInputs(List<Aggregate> aggregates, String value) {
    Map<String, String> inputs = new LinkedHashMap<>();
    for (Aggregate aggregate : aggregates) {
      inputs.put(
          "a" + addends.indexOf(addend(aggregate)),
          work.viewDialect.addend(addend(aggregate, Term.of(value)).sql()));
    }
    return inputs;
  }

  /** The columns that the signed rows need, with their expressions. */
  Map<String, String> inputs() {
    Map<String, String> inputs = new LinkedHashMap<>();
    addends.forEach(
        addend -> inputs.put("a" + inputs.size(), work.viewDialect.addend(addend.sql())));
    return inputs;
  }

  /** The columns of a group that are written from here. */
  List<SqlColumn> counters() {
    List<SqlColumn> columns = new ArrayList<>();
    for (int i = 0; i < addends.size(); i++) {
      columns.addAll(List.of(integer("count" + i), text("sum" + i), text("total" + i)));
    }
    return columns;
  }

  /** The aggregate as an expression over a group's columns. */
  String result(Aggregate aggregate, List<ResultColumn> sums) {
    int i = addends.indexOf(addend(aggregate));
    String count = "COALESCE(count" + i + ", 0)";
    return switch (aggregate.function()) {
      case SUM -> work.viewDialect.sum("sum" + i, sums.get(i));
      case AVG ->
          "(%s / NULLIF(%s, 0))"
              .formatted(work.viewDialect.dividend("sum" + i, sums.get(i)), count);
      default -> count;
    };
  }

  /** The type of each addend's sum. */
  List<ResultColumn> sums() throws SQLException {
    List<String> sums = addends.stream().map(addend -> "SUM(" + addend.sql() + ")").toList();
    List<ResultColumn> columns = work.columnsOf("SELECT " + String.join(", ", sums) + fromWhere);
    for (ResultColumn column : columns) {
      work.refuse.when(
          !work.viewDialect.isNumber(column), "SUM or AVG of the type " + column.type());
    }
    return columns;
  }

  /** Adds the signed rows that a condition selects to the groups of those ids. */
  void add(String groups, String ids, String changes, String condition) throws SQLException {
    Map<Object, List<Total>> totals = read(groups, ids);
    addSignedRows(totals, changes, condition);
    List<Row> rows = new ArrayList<>();
    totals.forEach((group, its) -> rows.add(row(group, its)));
    List<SqlColumn> columns = Stream.concat(Stream.of(id), counters().stream()).toList();
    work.session.update(new SqlTable(new TableName(null, groups), columns, List.of(id)), rows);
  }

  /** The stored totals of each group, by its id. */
  private Map<Object, List<Total>> read(String groups, String ids) throws SQLException {
    List<SqlColumn> stored = new ArrayList<>(List.of(id));
    for (int i = 0; i < addends.size(); i++) {
      stored.add(text("total" + i));
    }
    Map<Object, List<Total>> totals = new HashMap<>();
    work.session.stream(
        "SELECT %s FROM %s WHERE id IN (%s)"
            .formatted(work.session.selectList(null, stored), groups, ids),
        stored,
        List.of(),
        Row.of(),
        row ->
            totals.put(
                row.get(0),
                IntStream.range(1, row.size())
                    .mapToObj(i -> Total.parse((String) row.get(i)))
                    .toList()));
    return totals;
  }

  private void addSignedRows(Map<Object, List<Total>> totals, String changes, String condition)
      throws SQLException {
    List<ResultColumn> sums = sums();
    List<SqlColumn> signed = new ArrayList<>(List.of(id, integer("weight")));
    StringBuilder numbers = new StringBuilder("group_id, weight");
    for (int i = 0; i < addends.size(); i++) {
      signed.add(text("a" + i));
      numbers.append(", ").append(work.viewDialect.numberText("a" + i, sums.get(i)));
    }
    work.session.stream(
        "SELECT " + numbers + " FROM " + changes + " WHERE " + condition,
        signed,
        List.of(),
        Row.of(),
        row -> {
          List<Total> group = Objects.requireNonNull(totals.get(row.get(0)));
          long weight = (Long) Objects.requireNonNull(row.get(1));
          for (int i = 0; i < group.size(); i++) {
            if (row.get(i + 2) instanceof String number) {
              group.get(i).add(number, work.viewDialect.floating(number, sums.get(i)), weight);
            }
          }
        });
  }

  private static Row row(Object id, List<Total> totals) {
    List<@Nullable Object> values = new ArrayList<>(List.of(id));
    for (Total total : totals) {
      values.add(total.count());
      values.add(total.value());
      values.add(total.toString());
    }
    return new Row(values.toArray());
  }

  private SqlColumn integer(String name) {
    return work.column(name, Kind.INT64);
  }

  private SqlColumn text(String name) {
    return work.column(name, Kind.TEXT);
  }
}
