package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlRunnable;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The result of a stage that later stages read. Each row has an id, so that they can follow it as
 * they follow a state table with a key. A changed row is replaced by one with a new id.
 */
final class IntermediateTable {
  private static final String ID = Relation.ROW_ID.name();

  private final Workspace work;
  private final Relation relation;
  private final MultisetTable rows;
  private final SqlTable ids;

  IntermediateTable(Workspace work, Relation relation, MultisetTable rows) {
    this.work = work;
    this.relation = relation;
    this.rows = rows;
    List<SqlColumn> id = List.of(work.column(ID, Kind.INT64));
    this.ids = new SqlTable(new TableName(null, rows.table()), id, id);
  }

  /** Creates it in the types of its signed rows, with an index for each way that it is joined. */
  void create(List<Plan.JoinColumns> joins) throws SQLException {
    String table = rows.table();
    rows.create(Map.of(ID, "BIGINT"));
    work.orderedIndex(table + "_id", table, ID);
    for (int i = 0; i < joins.size(); i++) {
      if (joins.get(i).relation().equals(relation)) {
        String columns =
            joins.get(i).columns().stream().map(SqlColumn::name).collect(joining(", "));
        work.orderedIndex(table + "_join" + i, table, columns);
      }
    }
  }

  /** Adds the rows of a query. */
  void append(String values, String fromWhere) throws SQLException {
    append(lastId(), values, fromWhere);
  }

  /**
   * Follows its signed rows, and leaves the ids of all that went or came among its touched rows.
   *
   * @param retract runs once those that go are among them, and before anything is changed
   */
  void follow(SqlRunnable retract) throws SQLException {
    String touched = work.touched(relation);
    List<Row> surplus = new ArrayList<>();
    work.session.preferringIndexes(() -> surplus.addAll(rows.findSurplus(ID)));
    work.session.insert(
        new SqlTable(new TableName(null, touched), ids.columns(), List.of()), surplus);
    retract.run();
    long last = lastId();
    work.session.delete(ids, surplus);
    append(last, rows.values(), rows.additions());
    work.session.preferringIndexes(
        () ->
            work.sql.run(
                "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s WHERE %2$s > %4$s"
                    .formatted(touched, ID, rows.table(), last)));
  }

  private void append(long last, String values, String fromWhere) throws SQLException {
    work.sql.run(
        "INSERT INTO %s (%s, %s) SELECT %s + ROW_NUMBER() OVER (), %s%s"
            .formatted(rows.table(), ID, rows.values(), last, values, fromWhere));
  }

  private long lastId() throws SQLException {
    return work.sql.number("SELECT MAX(%s) FROM %s".formatted(ID, rows.table()));
  }
}
