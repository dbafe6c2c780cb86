package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.sql.SqlRunnable;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.sql.syntax.SurplusRows.Holder;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.Intermediate;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one stage of a plan. Touched rows give signed rows of each {@link Branch}'s join, {@link
 * Groups} turn those into signed rows of the result, and the stage's table follows as a {@link
 * MultisetTable}.
 */
public final class Stage {
  private final Workspace work;
  private final Plan plan;
  private final Relation relation;
  private final String changes;
  private final List<Branch> branches = new ArrayList<>();
  private final MultisetTable rows;

  /** Null for the last stage, whose table is the view's. */
  private final @Nullable IntermediateTable intermediate;

  /** The statements that create the scratch tables, by name. */
  private final Map<String, String> scratch = new LinkedHashMap<>();

  /** The relations whose touched rows the present write has retracted, in that order. */
  private final List<Relation> retracted = new ArrayList<>();

  Stage(Workspace view, Plan plan, int index) {
    boolean last = index == plan.stages().size() - 1;
    this.work = last ? view : view.within("s" + index);
    this.plan = plan;
    this.relation = new Intermediate(index);
    this.changes = work.helper("result");
    for (Query query : plan.stages().get(index)) {
      Workspace own = branches.isEmpty() ? work : work.within("b" + branches.size());
      branches.add(new Branch(own, query, changes));
    }
    List<String> columns =
        IntStream.range(0, queries().get(0).outputs().size()).mapToObj(Plan::column).toList();
    String table = last ? work.dialect.quote(plan.table()) : work.table(relation);
    this.rows =
        new MultisetTable(work, table, changes, columns, last ? Holder.RESULT : Holder.HELPER);
    this.intermediate = last ? null : new IntermediateTable(work, relation, rows);
    branches.forEach(branch -> branch.scratch().forEach(this::declare));
    declare(changes, select());
  }

  private void declare(String name, String select) {
    scratch.put(name, work.viewDialect.createScratch(name, Scratch.BOOKKEEPING, select));
  }

  /** Its branches. */
  public List<Query> queries() {
    return branches.stream().map(Branch::query).toList();
  }

  /** The query that its table must equal. */
  public String select() {
    return branches.stream().map(Branch::select).collect(joining(" UNION ALL "));
  }

  /** The query of what its table holds. */
  public String stored() {
    return rows.select();
  }

  /** The columns that its table has now. */
  public List<ResultColumn> columns() throws SQLException {
    return work.describe(stored());
  }

  /** What later stages know it as. */
  Relation relation() {
    return relation;
  }

  boolean reads(Relation other) {
    return queries().stream()
        .flatMap(q -> q.sources().stream())
        .anyMatch(s -> s.relation().equals(other));
  }

  /** Its tables that outlast a transaction, but for the view's own. */
  List<String> tables() {
    List<String> tables = new ArrayList<>(intermediate == null ? List.of() : List.of(rows.table()));
    branches.forEach(branch -> tables.addAll(branch.tables()));
    return tables;
  }

  Collection<String> scratchTables() {
    return scratch.keySet();
  }

  /** Creates its tables. The view's own keeps what users have built on it. */
  void create(boolean viewExists) throws SQLException {
    createScratch();
    for (Branch branch : branches) {
      branch.create();
    }
    if (intermediate != null) {
      intermediate.create(plan.joinColumns());
      return;
    }
    List<String> named = new ArrayList<>();
    plan.columns()
        .forEach(name -> named.add(Plan.column(named.size()) + " AS " + work.dialect.quote(name)));
    String select = "SELECT " + String.join(", ", named) + " FROM " + changes;
    new ResultTable(work, plan).define(select, viewExists);
  }

  /** Fills its table afresh from those that it reads. */
  void refill() throws SQLException {
    open();
    work.sql.run("DELETE FROM " + rows.table());
    for (Branch branch : branches) {
      branch.refill(this::append);
    }
    append(rows.values(), rows.additions());
    work.sql.run("DELETE FROM " + changes);
  }

  private void append(String values, String fromWhere) throws SQLException {
    if (intermediate == null) {
      rows.append(values, fromWhere);
    } else {
      intermediate.append(values, fromWhere);
    }
  }

  /** Begins a write. */
  void reset() {
    retracted.clear();
    branches.forEach(Branch::reset);
  }

  /** Before a relation changes, takes out what its touched rows contribute. */
  void retract(Relation input) throws SQLException {
    if (retracted.isEmpty()) {
      open();
    }
    collect(input, retracted, -1);
    retracted.add(input);
  }

  /**
   * Once all that it reads has changed, puts in what the touched rows contribute now. Says whether
   * its table must {@link #follow}.
   */
  boolean restore() throws SQLException {
    List<Branch> changed = new ArrayList<>();
    if (!retracted.isEmpty()) {
      work.session.preferringIndexes(
          () -> {
            for (int i = 0; i < retracted.size(); i++) {
              collect(retracted.get(i), retracted.subList(0, i), 1);
            }
            for (Branch branch : branches) {
              if (branch.emit()) {
                changed.add(branch);
              }
            }
          });
    }
    return !changed.isEmpty();
  }

  /**
   * Applies the signed rows to its table.
   *
   * @param open prepares for a change that later stages must follow
   * @param retract has them take out the rows that are about to go
   */
  void follow(SqlRunnable open, SqlRunnable retract) throws SQLException {
    if (intermediate == null) {
      rows.follow();
    } else if (rows.differs()) {
      open.run();
      intermediate.follow(retract);
    }
    work.sql.run("DELETE FROM " + changes);
  }

  private void collect(Relation input, List<Relation> takenOut, int sign) throws SQLException {
    for (Branch branch : branches) {
      branch.collect(input, takenOut, sign);
    }
  }

  /** A rollback takes a temporary table away, so each write asks for them again. */
  private void open() throws SQLException {
    if (work.viewDialect.temporaryScratch()) {
      createScratch();
    }
  }

  private void createScratch() throws SQLException {
    for (String statement : scratch.values()) {
      work.sql.run(statement);
    }
  }
}
