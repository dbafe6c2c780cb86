package io.afterimage.views.parse;

import static io.afterimage.views.parse.ParsedView.unquote;

import io.afterimage.sql.TableName;
import io.afterimage.views.parse.ParsedView.Block;
import io.afterimage.views.parse.ParsedView.DerivedTable;
import io.afterimage.views.parse.ParsedView.From;
import io.afterimage.views.parse.ParsedView.FromEntry;
import io.afterimage.views.parse.ParsedView.NamedTable;
import io.afterimage.views.parse.ParsedView.NestedJoin;
import io.afterimage.views.parse.ParsedView.SelectEntry;
import io.afterimage.views.parse.ParsedView.Star;
import io.afterimage.views.parse.ParsedView.Value;
import io.afterimage.views.query.Source.JoinType;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.Distinct;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Reads the clauses of a query, and refuses those that cannot be kept. */
final class SelectParser {
  static final String FORM = "its SQL must have the form SELECT ... FROM ...";

  private static final Pattern JOIN =
      Pattern.compile(
          "(?s)(STRAIGHT_JOIN|(NATURAL )?(INNER |CROSS |(LEFT|RIGHT|FULL) (OUTER )?)?JOIN) .*");

  private final ViewErrors refuse;
  private final Expressions expressions;

  /** The queries that WITH has named so far, by their names in lower case. */
  private final Map<String, ParsedView> named;

  SelectParser(ViewErrors refuse, Map<String, ParsedView> named) {
    this.refuse = refuse;
    this.named = named;
    this.expressions = new Expressions(refuse, this);
  }

  /** ORDER BY is left out, since a table's rows have no order. */
  ParsedView parse(Select select) {
    refuse.when(select.getLimit() != null, "LIMIT");
    refuse.when(select.getOffset() != null || select.getFetch() != null, "OFFSET or FETCH");
    SelectParser parser = this;
    for (WithItem<?> item : orNone(select.getWithItemsList())) {
      parser = parser.with(item);
    }
    ParsedView query = new ParsedView(parser.blocks(select), List.of());
    refuse.ifTooLarge(query.tables().count());
    return query;
  }

  /** Whether a query has a row does not depend on a limit above zero. */
  ParsedView parseExists(Select select) {
    Select inner = select;
    while (inner instanceof ParenthesedSelect nested && nested.getLimit() == null) {
      inner = nested.getSelect();
    }
    if (inner.getLimit() != null && inner.getLimit().toString().matches(" ?LIMIT [1-9]\\d*")) {
      inner.setLimit(null);
    }
    return parse(select);
  }

  private SelectParser with(WithItem<?> item) {
    refuse.when(item.isRecursive(), "WITH RECURSIVE");
    if (!(item.getParenthesedStatement() instanceof ParenthesedSelect query)) {
      throw refuse.of("WITH around anything but a SELECT");
    }
    List<String> columns = orNone(item.getWithItemList()).stream().map(Object::toString).toList();
    Map<String, ParsedView> more = new HashMap<>(named);
    more.put(lower(unquote(item.getAliasName())), parse(query).withColumnNames(columns));
    return new SelectParser(refuse, more);
  }

  private List<Block> blocks(Select select) {
    if (select instanceof PlainSelect plain && plain.getFromItem() != null) {
      return List.of(block(plain));
    } else if (select instanceof SetOperationList operations) {
      return union(operations);
    } else if (select instanceof ParenthesedSelect nested) {
      refuse.when(nested instanceof LateralSubSelect, "LATERAL");
      refuse.when(nested.getSampleClause() != null, "TABLESAMPLE");
      refuse.when(nested.getPivot() != null || nested.getUnPivot() != null, "PIVOT");
      return parse(nested.getSelect()).blocks();
    }
    throw refuse.because(FORM);
  }

  /** UNION is SELECT DISTINCT from a UNION ALL. */
  private List<Block> union(SetOperationList operations) {
    List<Block> blocks = new ArrayList<>(parse(operations.getSelect(0)).blocks());
    for (int i = 1; i < operations.getSelects().size(); i++) {
      String operation = operations.getOperation(i - 1).toString().strip().toUpperCase(Locale.ROOT);
      refuse.when(!operation.matches("UNION( ALL| DISTINCT)?"), operation);
      blocks.addAll(parse(operations.getSelect(i)).blocks());
      if (!operation.endsWith("ALL")) {
        From all = first(new DerivedTable(new ParsedView(List.copyOf(blocks), List.of())), null);
        blocks.clear();
        blocks.add(
            new Block(
                true, List.of(new Star(null)), List.of(all), Text.TRUE, List.of(), Text.TRUE));
      }
    }
    return blocks;
  }

  private Block block(PlainSelect select) {
    Distinct distinct = select.getDistinct();
    refuse.when(distinct != null && distinct.getOnSelectItems() != null, "DISTINCT ON");
    // Whatever else the parser knows shows as a difference from the clauses that are read here.
    PlainSelect known = new PlainSelect();
    known.setWithItemsList(select.getWithItemsList());
    known.setDistinct(distinct);
    known.setSelectItems(select.getSelectItems());
    known.setFromItem(select.getFromItem());
    known.setJoins(select.getJoins());
    known.setWhere(select.getWhere());
    known.setGroupByElement(select.getGroupBy());
    known.setHaving(select.getHaving());
    known.setOrderByElements(select.getOrderByElements());
    refuseBeyond(known.toString(), select.toString());

    List<From> from = from(select.getFromItem(), select.getJoins());
    List<String> aliases =
        ParsedView.entries(from)
            .flatMap(f -> Stream.ofNullable(f.alias()))
            .map(a -> lower(a))
            .toList();
    if (Set.copyOf(aliases).size() < aliases.size()) {
      throw refuse.because("two of its tables go by one name, so give each an alias");
    }
    return new Block(
        distinct != null,
        select.getSelectItems().stream().map(this::item).toList(),
        from,
        condition(select.getWhere()),
        groupBy(select.getGroupBy()),
        select.getHaving() == null ? Text.TRUE : expressions.whole(select.getHaving()));
  }

  private void refuseBeyond(String known, String written) {
    int same = 0;
    while (same < Math.min(known.length(), written.length())
        && known.charAt(same) == written.charAt(same)) {
      same++;
    }
    refuse.when(!known.equals(written), "'" + written.substring(same).strip() + "'");
  }

  private List<From> from(FromItem first, @Nullable List<Join> joins) {
    List<From> from = new ArrayList<>(List.of(entry(first)));
    boolean afterComma = false;
    for (Join join : orNone(joins)) {
      // Databases differ in what such a join takes for its left side.
      refuse.when(
          afterComma && (join.isRight() || join.isFull() || join.isNatural()),
          "a RIGHT, FULL or NATURAL JOIN after a comma (put it in parentheses)");
      afterComma |= join.isSimple();
      from.add(join(join));
    }
    return from;
  }

  private From join(Join join) {
    refuse.when(!join.isSimple() && !JOIN.matcher(join.toString()).matches(), "'" + join + "'");
    refuse.when(join.getOnExpressions().size() > 1, "a nested join with no parentheses");
    From joined = entry(join.getFromItem());
    return new From(
        joined.entry(),
        joined.alias(),
        typeOf(join),
        condition(join.getOnExpressions().stream().findFirst().orElse(null)),
        orNone(join.getUsingColumns()).stream().map(c -> unquote(c.getColumnName())).toList(),
        join.isNatural());
  }

  private static JoinType typeOf(Join join) {
    if (join.isFull()) {
      return JoinType.FULL;
    }
    return join.isLeft() ? JoinType.LEFT : join.isRight() ? JoinType.RIGHT : JoinType.INNER;
  }

  private From entry(FromItem item) {
    Alias alias = item.getAlias();
    String name = alias == null ? null : unquote(alias.getName());
    List<String> columns =
        alias == null
            ? List.of()
            : orNone(alias.getAliasColumns()).stream().map(c -> c.name).toList();
    FromEntry entry = entryOf(item);
    if (entry instanceof DerivedTable derived) {
      entry = new DerivedTable(derived.query().withColumnNames(columns));
    } else {
      refuse.when(!columns.isEmpty(), "a list of columns on a table's alias");
    }
    return first(entry, name == null && item instanceof Table t ? unquote(t.getName()) : name);
  }

  private FromEntry entryOf(FromItem item) {
    if (item instanceof Table table) {
      Table plain = new Table(table.getSchemaName(), table.getName()).withAlias(table.getAlias());
      refuseBeyond(plain.toString(), table.toString());
      String schema = table.getSchemaName() == null ? null : unquote(table.getSchemaName());
      String name = unquote(table.getName());
      ParsedView query = schema == null ? named.get(lower(name)) : null;
      return query == null ? new NamedTable(new TableName(schema, name)) : new DerivedTable(query);
    } else if (item instanceof ParenthesedSelect query) {
      return new DerivedTable(parse(query));
    } else if (item instanceof ParenthesedFromItem nested
        && nested.getSampleClause() == null
        && nested.getPivot() == null
        && nested.getUnPivot() == null) {
      return new NestedJoin(from(nested.getFromItem(), nested.getJoins()));
    }
    throw refuse.of("'" + item + "' in FROM");
  }

  private static From first(FromEntry entry, @Nullable String alias) {
    return new From(entry, alias, JoinType.INNER, Text.TRUE, List.of(), false);
  }

  private Term condition(@Nullable Expression written) {
    Term term = written == null ? Text.TRUE : expressions.whole(written);
    refuse.when(term.has(Aggregate.class), "an aggregate in WHERE or ON");
    return term;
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
      refuse.when(term.has(Aggregate.class), "an aggregate in GROUP BY");
      terms.add(term);
    }
    refuse.when(terms.isEmpty(), "an empty GROUP BY");
    return terms;
  }

  static <T> List<T> orNone(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
