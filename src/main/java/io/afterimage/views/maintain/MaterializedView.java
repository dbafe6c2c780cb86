package io.afterimage.views.maintain;

import static java.util.stream.Collectors.joining;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One view's {@link Stage}s, and the order in which a write passes through them. */
public final class MaterializedView {
  private final Plan plan;
  private final Workspace work;
  private final List<Stage> stages = new ArrayList<>();

  /** The state tables that it reads, by the names of their layouts. */
  private final Map<String, BaseTable> tables = new TreeMap<>();

  /** The relations that have touched rows in the present write. */
  private final List<Relation> written = new ArrayList<>();

  public MaterializedView(Plan plan, Session session) {
    this.plan = plan;
    this.work = new Workspace(session, plan);
    for (int index = 0; index < plan.stages().size(); index++) {
      stages.add(new Stage(work, plan, index));
    }
    plan.baseTables().forEach(table -> tables.put(table.name(), table));
  }

  public Plan plan() {
    return plan;
  }

  public Dialect dialect() {
    return work.dialect;
  }

  public List<Stage> stages() {
    return stages;
  }

  /** The names of the layouts that it reads. */
  public Set<String> tables() {
    return tables.keySet();
  }

  /** The tables beside its own that stay in the database. */
  public List<String> helpers() {
    List<String> helpers = new ArrayList<>();
    stages.forEach(stage -> helpers.addAll(stage.tables()));
    if (!work.viewDialect.temporaryScratch()) {
      stages.forEach(stage -> helpers.addAll(stage.scratchTables()));
      plan.relations().map(work::touched).forEach(helpers::add);
    }
    return helpers;
  }

  /** Has the database check the query, and refuses one whose meaning the tables would lose. */
  public void validate() throws SQLException {
    new PlanCheck(work, plan, stages).run();
  }

  /** Creates the tables. The view's own keeps what users have built on it. */
  public void create(boolean exists) throws SQLException {
    for (Stage stage : stages) {
      stage.create(exists);
    }
    for (Relation relation : plan.relations().toList()) {
      createTouched(relation);
    }
  }

  /** Drops one of a view's tables if it exists, giving way to its readers. */
  public static void drop(Session session, TableName table) throws SQLException {
    String drop = session.ddl().dropTable(table);
    session.locks().changing(List.of(table), () -> session.execute(drop));
  }

  /** Fills the view afresh from the state. */
  public void refill() throws SQLException {
    for (Stage stage : stages) {
      stage.refill();
    }
  }

  /** Before a write, takes out what the rows of these keys contribute. */
  public void retract(TableLayout layout, List<Row> keys) throws SQLException {
    written.clear();
    stages.forEach(Stage::reset);
    BaseTable table = tableOf(layout);
    open(table);
    work.session.insert(touched(table), keys);
    retract(table);
  }

  /**
   * After the write, puts in what they contribute now. A stage's change is a write too, of which
   * the stages behind it hear in the same way.
   */
  public void restore() throws SQLException {
    for (Stage stage : stages) {
      if (stage.restore()) {
        stage.follow(() -> open(stage.relation()), () -> retract(stage.relation()));
      }
    }
    for (Relation relation : written) {
      work.sql.run("DELETE FROM " + work.touched(relation));
    }
  }

  /**
   * Follows a write to a table with no key, whose rows take its part in the join. If a removed row
   * lacks a value that counts, only the state can tell.
   */
  public void replace(TableLayout layout, List<Row> removed, List<Row> added) throws SQLException {
    BaseTable table = tableOf(layout);
    List<Row> known = new ArrayList<>();
    for (Row row : removed) {
      @Nullable Object[] values = row.toArray();
      for (int index = 0; index < values.length; index++) {
        if (values[index] instanceof Missing) {
          if (plan.reads(table, table.table().columns().get(index))) {
            refill();
            return;
          }
          values[index] = null;
        }
      }
      known.add(new Row(values));
    }
    retract(layout, known);
    work.sql.run("DELETE FROM " + work.touched(table));
    work.session.insert(touched(table), added);
    restore();
  }

  private void retract(Relation relation) throws SQLException {
    work.session.preferringIndexes(
        () -> {
          for (Stage stage : stages) {
            if (stage.reads(relation)) {
              stage.retract(relation);
            }
          }
        });
  }

  private void open(Relation relation) throws SQLException {
    written.add(relation);
    if (work.viewDialect.temporaryScratch()) {
      createTouched(relation);
    }
  }

  private void createTouched(Relation relation) throws SQLException {
    String select =
        relation.identity().stream()
            .map(column -> work.column(relation, column))
            .collect(joining(", ", "SELECT ", " FROM " + work.table(relation)));
    work.sql.run(work.viewDialect.createScratch(work.touched(relation), Map.of(), select));
  }

  private SqlTable touched(BaseTable table) {
    return new SqlTable(new TableName(null, work.touched(table)), table.identity(), List.of());
  }

  private BaseTable tableOf(TableLayout layout) {
    return Objects.requireNonNull(tables.get(layout.name()));
  }
}
