package io.afterimage.views.maintain;

import io.afterimage.error.OperatorException;
import io.afterimage.sql.Alteration;
import io.afterimage.sql.Ddl;
import io.afterimage.sql.Ddl.Dependents;
import io.afterimage.sql.ErrorKind;
import io.afterimage.sql.NewColumn;
import io.afterimage.sql.TableName;
import io.afterimage.sql.syntax.ResultColumn;
import io.afterimage.text.Log;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.plan.Signature;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The table of a view that users read. What they build on it outlives a change of its columns. */
final class ResultTable {

  private static final Log LOG = Log.of(ResultTable.class);

  /** The statements that are of no use without a column that they name. */
  private static final Pattern OF_COLUMNS =
      Pattern.compile(
          "(?is)(CREATE (UNIQUE )?INDEX|ALTER TABLE \\S+ A|COMMENT ON COLUMN|GRANT \\w+ \\().*");

  private final Workspace work;
  private final Ddl ddl;
  private final String view;
  private final TableName name;
  private final String index;

  ResultTable(Workspace work, Plan plan) {
    this.work = work;
    this.ddl = work.session.ddl();
    this.view = plan.name();
    this.name = plan.table();
    this.index = "afterimage_view_" + Signature.digest(view);
  }

  /** Gives the table the columns of this query. Its rows are left to be filled again. */
  void define(String select, boolean exists) throws SQLException {
    List<ResultColumn> had = exists ? columns() : List.of();
    List<ResultColumn> wanted = work.describe(select);
    if (had.equals(wanted)) {
      return;
    } else if (!exists) {
      create(name, select);
    } else if (wanted.size() > had.size() && wanted.subList(0, had.size()).equals(had)) {
      addColumns(select, had.size());
    } else {
      Set<String> lost = new HashSet<>();
      had.forEach(column -> lost.add(column.name()));
      wanted.forEach(column -> lost.remove(column.name()));
      replace(select, lost);
    }
    work.index(index, work.dialect.quote(name), work.viewDialect.lookupIndex(columns()));
  }

  private List<ResultColumn> columns() throws SQLException {
    return work.describe("SELECT * FROM " + work.dialect.quote(name));
  }

  private void create(TableName table, String select) throws SQLException {
    work.sql.run(work.viewDialect.createTable(work.dialect.quote(table), Map.of(), select));
  }

  /** Only a table that is made from the query tells how its types are written. */
  private void addColumns(String select, int from) throws SQLException {
    TableName model = new TableName(null, work.helper("model"));
    work.sql.run(ddl.dropTable(model));
    create(model, select);
    List<Alteration> additions = new ArrayList<>();
    ddl.inspect(model).orElseThrow().columns().stream()
        .skip(from)
        .forEach(c -> additions.add(new Alteration.Add(new NewColumn(c.as(c.type()), true, null))));
    work.sql.run(ddl.dropTable(model));
    List<String> statements =
        new ArrayList<>(ddl.alter(ddl.inspect(name).orElseThrow(), additions));
    if (ddl.indexes(name).stream().anyMatch(each -> each.name().equals(index))) {
      statements.add(ddl.dropIndex(index, name));
    }
    for (String statement : statements) {
      run(statement);
    }
  }

  private void replace(String select, Set<String> lost) throws SQLException {
    Dependents built = ddl.builtOn(name);
    if (!built.foreign().isEmpty()) {
      throw new OperatorException(
              ("The columns of the view '%s' must change, which cannot be done under the views %s:"
                      + " they are materialized or belong to another role. Drop them, and create"
                      + " them again once it has been built.")
                  .formatted(view, built.foreign()))
          .parkingItsTable();
    }
    for (String statement : built.drop()) {
      run(statement);
    }
    MaterializedView.drop(work.session, name);
    create(name, select);
    for (String statement : built.restore()) {
      if (!statement.contains(index)) {
        restore(statement, lost);
      }
    }
  }

  /** Where DDL commits the old table is gone by now, so a failure can only be told. */
  private void restore(String statement, Set<String> lost) throws SQLException {
    if (OF_COLUMNS.matcher(statement).matches()
        && lost.stream().anyMatch(c -> names(statement, c))) {
      LOG.warn("The view '{}' has lost the column of this statement: {}", view, statement);
      return;
    }
    try {
      run(statement);
    } catch (SQLException e) {
      if (work.dialect.classify(e) == ErrorKind.TRANSIENT) {
        throw e;
      }
      String refusal =
          "The new columns of the view '%s' do not suit what was built on it: %s. The statement is: %s"
              .formatted(view, work.dialect.describe(e), statement);
      if (work.dialect.transactionalDdl()) {
        throw new OperatorException(refusal).parkingItsTable();
      }
      LOG.warn("{}", refusal);
    }
  }

  private static boolean names(String statement, String column) {
    return Pattern.compile("(?i)\\b" + Pattern.quote(column) + "\\b").matcher(statement).find();
  }

  private void run(String statement) throws SQLException {
    work.session.locks().changing(List.of(name), () -> work.sql.run(statement));
  }
}
