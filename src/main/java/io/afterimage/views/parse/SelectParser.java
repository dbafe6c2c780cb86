package io.afterimage.views.parse;

import static io.afterimage.views.parse.Expressions.unquote;

import io.afterimage.sql.TableName;
import io.afterimage.views.parse.ParsedView.Condition;
import io.afterimage.views.parse.ParsedView.Equality;
import io.afterimage.views.parse.ParsedView.From;
import io.afterimage.views.parse.ParsedView.SelectEntry;
import io.afterimage.views.parse.ParsedView.Star;
import io.afterimage.views.parse.ParsedView.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.Statements;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import org.jspecify.annotations.Nullable;

/** Reads the clauses of a view's query, and refuses those that cannot be kept. */
public final class SelectParser {
  private static final int MAX_LENGTH = 20_000;
  private static final int MAX_NAME = 63;

  private final String name;
  private final ViewErrors refuse;
  private final Expressions expressions;

  public SelectParser(String name) {
    this.name = name;
    this.refuse = new ViewErrors(name);
    this.expressions = new Expressions(refuse);
  }

  public ParsedView parse(String sql) {
    if (name.isBlank()
        || name.length() > MAX_NAME
        || name.regionMatches(true, 0, "afterimage_", 0, 11)) {
      throw refuse.because(
          "its name must have 1 to " + MAX_NAME + " characters and not start with afterimage_");
    }
    PlainSelect select = select(statement(sql));
    Condition where = condition(select.getWhere() == null ? List.of() : List.of(select.getWhere()));
    List<From> from = new ArrayList<>();
    from.add(from(select.getFromItem(), false, Condition.TRUE, List.of()));
    for (Join join : orNone(select.getJoins())) {
      from.add(join(join, where));
    }
    long aliases = from.stream().map(f -> f.alias().toLowerCase(Locale.ROOT)).distinct().count();
    if (aliases < from.size()) {
      throw refuse.because("two of its tables go by one name, so give each an alias");
    }
    List<SelectEntry> items = select.getSelectItems().stream().map(this::item).toList();
    return new ParsedView(name, items, from, where, groupBy(select.getGroupBy()));
  }

  private Statement statement(String sql) {
    if (sql.isBlank() || sql.length() > MAX_LENGTH) {
      throw refuse.because("its SQL must have 1 to " + MAX_LENGTH + " characters");
    }
    // The parser runs on another thread in order to give up on input that takes it too long.
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      Statements statements =
          CCJSqlParserUtil.parseStatements(sql, thread, parser -> parser.withTimeOut(30_000));
      if (statements == null || statements.size() != 1) {
        throw refuse.because("its SQL must be one SELECT statement");
      }
      return statements.get(0);
    } catch (JSQLParserException e) {
      throw refuse.because("its SQL does not parse (" + summary(e) + ")");
    } finally {
      thread.shutdownNow();
    }
  }

  private static String summary(Throwable error) {
    if (error.getCause() != null) {
      return summary(error.getCause());
    }
    String message = error.getMessage() == null ? "it is nested too deeply" : error.getMessage();
    return message.split("Was expecting", -1)[0].strip().replaceAll("\\s+", " ");
  }

  private PlainSelect select(Statement statement) {
    if (statement instanceof Select any) {
      refuse.when(!orNone(any.getWithItemsList()).isEmpty(), "WITH (a common table expression)");
    }
    if (statement instanceof SetOperationList set) {
      throw refuse.of(set.getOperations().get(0).toString());
    }
    if (!(statement instanceof PlainSelect select) || select.getFromItem() == null) {
      throw refuse.because("its SQL must have the form SELECT ... FROM ...");
    }
    refuse.when(select.getDistinct() != null, "DISTINCT");
    refuse.when(select.getHaving() != null, "HAVING");
    refuse.when(select.getLimit() != null, "LIMIT");
    refuse.when(select.getOrderByElements() != null, "ORDER BY");
    refuse.when(select.getOffset() != null || select.getFetch() != null, "OFFSET or FETCH");
    // Whatever else the parser knows shows as a difference from the clauses that are read here.
    PlainSelect known = new PlainSelect();
    known.setSelectItems(select.getSelectItems());
    known.setFromItem(select.getFromItem());
    known.setJoins(select.getJoins());
    known.setWhere(select.getWhere());
    known.setGroupByElement(select.getGroupBy());
    refuseBeyond(known.toString(), select.toString());
    return select;
  }

  private void refuseBeyond(String known, String written) {
    int same = 0;
    while (same < Math.min(known.length(), written.length())
        && known.charAt(same) == written.charAt(same)) {
      same++;
    }
    refuse.when(!known.equals(written), "'" + written.substring(same).strip() + "'");
  }

  private From join(Join join, Condition where) {
    refuse.when(join.isRight(), "RIGHT JOIN (swap its tables and write LEFT JOIN)");
    refuse.when(join.isFull(), "FULL JOIN");
    refuse.when(join.isNatural(), "NATURAL JOIN");
    refuse.when(join.isCross(), "CROSS JOIN");
    refuse.when(
        !join.isSimple() && !join.toString().matches("(?s)(INNER |LEFT (OUTER )?)?JOIN .*"),
        "'" + join + "'");
    Condition on = condition(join.getOnExpressions());
    List<String> using =
        orNone(join.getUsingColumns()).stream().map(c -> unquote(c.getColumnName())).toList();
    From from = from(join.getFromItem(), join.isLeft(), on, using);
    boolean equates =
        Stream.concat(
                on.equalities().stream(), join.isLeft() ? Stream.of() : where.equalities().stream())
            .anyMatch(e -> e.left().table() == null || !e.left().table().equals(e.right().table()));
    if (!equates && using.isEmpty()) {
      throw refuse.of(notAnEquiJoin(from.alias()));
    }
    return from;
  }

  static String notAnEquiJoin(String alias) {
    return "a join that is no equi-join (no column of %s is equated with one of an earlier table)"
        .formatted(alias);
  }

  private From from(FromItem item, boolean left, Condition on, List<String> using) {
    if (!(item instanceof Table table)) {
      throw refuse.of(item instanceof Select ? "a subquery in FROM" : "'" + item + "' in FROM");
    }
    Table plain = new Table(table.getSchemaName(), table.getName()).withAlias(table.getAlias());
    refuseBeyond(plain.toString(), table.toString());
    refuse.when(
        table.getAlias() != null && table.getAlias().getAliasColumns() != null,
        "a list of columns on a table's alias");
    String schema = table.getSchemaName() == null ? null : unquote(table.getSchemaName());
    String alias = table.getAlias() == null ? table.getName() : table.getAlias().getName();
    return new From(
        new TableName(schema, unquote(table.getName())), unquote(alias), left, on, using);
  }

  private Condition condition(Collection<Expression> written) {
    if (written.isEmpty()) {
      return Condition.TRUE;
    }
    refuse.when(written.size() > 1, "a nested join");
    Expression expression = written.iterator().next();
    Term term = expressions.whole(expression);
    refuse.when(term.aggregates(), "an aggregate in WHERE or ON");
    return new Condition(term, equalities(expression).toList());
  }

  private Stream<Equality> equalities(Expression condition) {
    Expression bare = Expressions.bare(condition);
    if (bare instanceof AndExpression and) {
      return Stream.concat(
          equalities(and.getLeftExpression()), equalities(and.getRightExpression()));
    }
    return bare instanceof EqualsTo equals
            && Expressions.bare(equals.getLeftExpression()) instanceof Column left
            && Expressions.bare(equals.getRightExpression()) instanceof Column right
        ? Stream.of(new Equality(expressions.name(left), expressions.name(right)))
        : Stream.empty();
  }

  private SelectEntry item(SelectItem<?> item) {
    Expression expression = item.getExpression();
    if (expression instanceof AllColumns) {
      refuse.when(!expression.toString().endsWith("*"), "'" + expression + "'");
      return new Star(
          expression instanceof AllTableColumns all ? unquote(all.getTable().getName()) : null);
    }
    String alias = item.getAlias() == null ? null : item.getAlias().getName();
    return new Value(expressions.whole(expression), alias, expression.toString());
  }

  private List<Term> groupBy(@Nullable GroupByElement clause) {
    if (clause == null) {
      return List.of();
    }
    refuse.when(!orNone(clause.getGroupingSets()).isEmpty(), "GROUPING SETS");
    refuse.when(clause.isMysqlWithRollup(), "WITH ROLLUP");
    List<Term> terms = new ArrayList<>();
    for (Expression expression : clause.getGroupByExpressionList()) {
      String upper = expression.toString().toUpperCase(Locale.ROOT);
      refuse.when(upper.matches("(ROLLUP|CUBE)\\(.*|ALL"), "GROUP BY " + upper);
      Term term = expressions.whole(expression);
      refuse.when(term.aggregates(), "an aggregate in GROUP BY");
      terms.add(term);
    }
    refuse.when(terms.isEmpty(), "an empty GROUP BY");
    return terms;
  }

  private static <T> List<T> orNone(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
