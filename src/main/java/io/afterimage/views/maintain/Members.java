package io.afterimage.views.maintain;

import io.afterimage.sql.syntax.SurplusRows.Holder;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.ColumnRef;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns that aggregates such as {@code string_agg} read, for every row by group. The database
 * makes a changed group's list anew from these, which costs no more than the list is long.
 */
final class Members {
  private final Workspace work;
  private final String table;
  private final List<ColumnRef> columns;
  private final boolean needed;
  private final MultisetTable rows;

  Members(Workspace work, String changes, List<Aggregate> all) {
    this.work = work;
    this.table = work.helper("members");
    this.columns = all.stream().filter(Aggregate::lists).flatMap(Term::columns).distinct().toList();
    this.needed = all.stream().anyMatch(Aggregate::lists);
    List<String> sources =
        Stream.concat(Stream.of("group_id"), inputs().keySet().stream()).toList();
    this.rows = new MultisetTable(work, table, changes, sources, Holder.HELPER);
  }

  /** The columns that the signed rows need, with their expressions. */
  Map<String, String> inputs() {
    return Scratch.numbered("m", columns);
  }

  List<String> tables() {
    return needed ? List.of(table) : List.of();
  }

  void create() throws SQLException {
    if (needed) {
      rows.create(Map.of());
      work.orderedIndex(table + "_group", table, "group_id");
    }
  }

  /** Follows the signed rows, of which all must be the join's. */
  void follow() throws SQLException {
    if (needed) {
      rows.follow();
    }
  }

  /** An expression that has a list's type. */
  String typeOf(Aggregate list) {
    return "(" + select(list, rows.changes()) + ")";
  }

  /** The query of a list, for the group of that id. */
  String query(Aggregate list, String id) {
    return select(list, table) + " WHERE e.group_id = " + id;
  }

  private String select(Aggregate list, String from) {
    Term call =
        list.replace(t -> t instanceof ColumnRef ? Term.of("e.m" + columns.indexOf(t)) : null);
    return "SELECT " + call.sql() + " FROM " + from + " e";
  }
}
