package io.afterimage.views.maintain;

import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One query of a stage. It turns touched rows into signed rows of the stage's result. */
final class Branch {
  private final Workspace work;
  private final Query query;
  private final Joins joins;
  private final @Nullable Groups groups;
  private final Scratch output;

  /** Takes the signed rows of the join. */
  private final Scratch joined;

  private long pending;

  /** Takes the name of the stage's table of signed rows. */
  Branch(Workspace work, Query query, String result) {
    this.work = work;
    this.query = query;
    this.joins = new Joins(query, work);
    Map<String, String> columns = new LinkedHashMap<>();
    query.outputs().forEach(term -> columns.put(Plan.column(columns.size()), term.sql()));
    this.output = new Scratch(result, columns);
    this.groups = query.aggregates() ? new Groups(work, query, joins.all()) : null;
    this.joined = groups == null ? output : groups.input();
  }

  Query query() {
    return query;
  }

  /** Its query, with columns named {@code c0}, {@code c1} and so on. */
  String select() {
    List<String> groupBy = new ArrayList<>();
    for (Term group : query.groupKey()) {
      // By number where it can, which also serves a constant.
      int index = query.outputs().indexOf(group);
      groupBy.add(index < 0 ? group.sql() : Integer.toString(index + 1));
    }
    String rest =
        joins.all() + (groupBy.isEmpty() ? "" : " GROUP BY " + String.join(", ", groupBy));
    if (query.having().equals(Text.TRUE)) {
      return output.select(rest);
    }
    // Not all databases let HAVING repeat an expression of GROUP BY, as the select list may.
    String kept = ", CASE WHEN " + query.having().sql() + " THEN 1 END AS kept";
    return "SELECT %s FROM (%s) g WHERE kept = 1"
        .formatted(String.join(", ", output.names()), output.select(kept + rest));
  }

  /** Its own scratch tables, each with the query that gives its columns. */
  Map<String, String> scratch() {
    return groups == null ? Map.of() : Map.of(joined.name(), joined.select(joins.all()));
  }

  /** Its tables that outlast a transaction. */
  List<String> tables() {
    return groups == null ? List.of() : groups.tables();
  }

  void create() throws SQLException {
    if (groups != null) {
      groups.create();
    }
  }

  /** Takes a select list, and its FROM and WHERE. */
  interface RowSink {
    void append(String values, String fromWhere) throws SQLException;
  }

  /** Gives all its rows to an empty table, or where it groups them, as signed rows. */
  void refill(RowSink table) throws SQLException {
    if (groups == null) {
      table.append(String.join(", ", output.columns().values()), joins.all());
      return;
    }
    groups.clear();
    work.sql.run(joined.insert(1, joins.all()));
    work.session.preferringIndexes(() -> groups.fill(output));
  }

  /** Forgets what a write that was rolled back has collected. */
  void reset() {
    pending = 0;
  }

  /** Collects what a relation's touched rows contribute, with that sign. */
  void collect(Relation relation, List<Relation> takenOut, int sign) throws SQLException {
    for (Joins.Signed part : joins.contribution(relation, takenOut)) {
      pending += work.sql.run(joined.insert(sign * part.weight(), part.fromWhere()));
    }
  }

  /** Completes its signed rows of the result, and says whether there may be any. */
  boolean emit() throws SQLException {
    if (pending > 0 && groups != null) {
      groups.follow(output);
    }
    return pending > 0;
  }
}
