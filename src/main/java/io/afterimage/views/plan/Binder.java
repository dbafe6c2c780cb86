package io.afterimage.views.plan;

import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.sql.syntax.ViewDialect;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.parse.ParsedView.Block;
import io.afterimage.views.parse.ParsedView.DerivedTable;
import io.afterimage.views.parse.ParsedView.From;
import io.afterimage.views.parse.ParsedView.Name;
import io.afterimage.views.parse.ParsedView.NamedTable;
import io.afterimage.views.parse.ParsedView.NestedJoin;
import io.afterimage.views.parse.ParsedView.NestedQuery;
import io.afterimage.views.parse.ParsedView.Star;
import io.afterimage.views.parse.ParsedView.Value;
import io.afterimage.views.plan.NameScope.Visible;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Relation.Derived;
import io.afterimage.views.query.Relation.Joined;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.ColumnRef;
import io.afterimage.views.query.Term.Quantified;
import io.afterimage.views.query.Term.Subquery;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Resolves a view's names. Another view that it reads becomes a subquery in its FROM. */
final class Binder {
  /**
   * The branches of a UNION ALL, or one query, and the names of their columns.
   *
   * @param hasNoOrder whether its columns may be found only by name
   */
  record BoundQuery(List<Query> branches, List<String> names, boolean hasNoOrder) {}

  private record Output(String name, Term term) {}

  private final ViewErrors refuse;
  private final Names names;
  private final UnaryOperator<String> fold;
  private final ViewDialect dialect;

  /** The views whose queries are being read. */
  private final Set<String> open = new HashSet<>();

  private int tables;
  private int nextId;

  /**
   * @param fold gives the name that the database stores for an identifier without quotes
   */
  Binder(ViewErrors refuse, Names names, UnaryOperator<String> fold, ViewDialect dialect) {
    this.refuse = refuse;
    this.names = names;
    this.fold = fold;
    this.dialect = dialect;
  }

  BoundQuery view(String name) {
    if (!open.add(name)) {
      throw refuse.because("the view " + name + " reads itself");
    }
    BoundQuery query = bind(names.definitions().apply(name), null);
    open.remove(name);
    return query;
  }

  private BoundQuery bind(ParsedView query, @Nullable NameScope outer) {
    List<BoundQuery> blocks =
        query.blocks().stream().map(block -> block(block, new NameScope(refuse, outer))).toList();
    List<String> columns = new ArrayList<>(blocks.get(0).names());
    if (blocks.stream().anyMatch(block -> block.names().size() != columns.size())) {
      throw refuse.because("the queries of a UNION must have the same number of columns");
    } else if (query.columnNames().size() > columns.size()) {
      throw refuse.because("it has more names than columns in " + query.columnNames());
    }
    if (blocks.size() > 1 || !query.columnNames().isEmpty()) {
      blocks.forEach(this::requireOrder);
    }
    for (int i = 0; i < query.columnNames().size(); i++) {
      columns.set(i, stored(query.columnNames().get(i)));
    }
    return new BoundQuery(
        blocks.stream().flatMap(b -> b.branches().stream()).toList(),
        columns,
        blocks.get(0).hasNoOrder());
  }

  private void requireOrder(BoundQuery query) {
    if (query.hasNoOrder()) {
      throw refuse.because("databases differ in the order of * over USING, so name those columns");
    }
  }

  private BoundQuery block(Block block, NameScope scope) {
    List<Source> sources = from(block.from(), scope);
    List<Output> outputs = outputs(block, scope);
    List<Term> groups = block.groupBy().stream().map(t -> group(t, outputs, scope)).toList();
    Query query =
        new Query(
                sources, resolve(block.where(), scope), outputs.stream().map(Output::term).toList())
            .withGroups(groups)
            .withDistinct(block.distinct());
    query = query.withHaving(resolve(withOutputs(block.having(), query, outputs, scope), scope));
    GroupRules.check(query, scope, refuse);
    query = dialect.pipesMeanOr() ? query.map(Conditions::opaqueAroundPipes) : query;
    return new BoundQuery(
        List.of(query),
        outputs.stream().map(Output::name).toList(),
        scope.hasNoOrder && block.items().stream().anyMatch(Star.class::isInstance));
  }

  private List<Source> from(List<From> entries, NameScope scope) {
    List<Source> sources = new ArrayList<>();
    for (From from : entries) {
      int id = nextId++;
      NameScope right = scope.sibling();
      Relation relation = relation(from, id, right);
      Term on =
          scope.join(right, from.natural() ? common(scope, right) : from.using(), from.join());
      on = on.equals(Text.TRUE) ? resolve(from.on(), scope) : on;
      sources.add(new Source(id, relation, from.join(), on));
    }
    return sources;
  }

  private static List<String> common(NameScope left, NameScope right) {
    return left.star(null).stream()
        .map(Visible::name)
        .filter(name -> !right.candidates(new Name(null, name)).isEmpty())
        .toList();
  }

  /** What the entry reads. Its columns are put into the scope, which is empty so far. */
  private Relation relation(From from, int id, NameScope scope) {
    List<Visible> columns = scope.columns();
    if (from.entry() instanceof NestedJoin nested) {
      Joined joined = new Joined(from(nested.from(), scope));
      if (from.alias() != null) {
        columns.removeIf(Visible::hidden);
        columns.replaceAll(each -> new Visible(from.alias(), each.name(), each.term(), false));
      }
      return joined;
    }
    BoundQuery query;
    if (from.entry() instanceof DerivedTable derived) {
      query = bind(derived.query(), scope.sibling());
    } else {
      TableName name = ((NamedTable) from.entry()).name();
      List<BaseTable> found = names.tablesNamed(name);
      List<String> views = names.viewsNamed(name);
      if (found.size() + views.size() > 1) {
        throw refuse.because("several tables go by the name " + name);
      } else if (views.isEmpty()) {
        refuse.ifTooLarge(++tables);
        for (SqlColumn column : found.get(0).table().columns()) {
          columns.add(new Visible(from.alias(), column.name(), new ColumnRef(id, column), false));
        }
        return found.get(0);
      }
      query = view(views.get(0));
    }
    scope.hasNoOrder = query.hasNoOrder();
    Derived relation = closed(query);
    for (Term column : DerivedTables.columns(id, relation)) {
      columns.add(new Visible(from.alias(), query.names().get(columns.size()), column, false));
    }
    return relation;
  }

  private Derived closed(BoundQuery query) {
    refuse.when(
        query.branches().stream().anyMatch(Query::isCorrelated),
        "a UNION or a subquery in FROM that reads a column of an outer query");
    return new Derived(query.branches());
  }

  private List<Output> outputs(Block block, NameScope scope) {
    List<Output> outputs = new ArrayList<>();
    for (ParsedView.SelectEntry item : block.items()) {
      if (item instanceof Star star) {
        scope.star(star.table()).forEach(each -> outputs.add(new Output(each.name(), each.term())));
      } else if (item instanceof Value value) {
        outputs.add(new Output(outputName(value, scope), resolve(value.term(), scope)));
      }
    }
    return outputs;
  }

  /** The name that the database itself would give the column. */
  private String outputName(Value value, NameScope scope) {
    if (value.alias() != null) {
      return stored(value.alias());
    }
    List<Visible> found = value.term() instanceof Name name ? scope.candidates(name) : List.of();
    return found.isEmpty() ? dialect.columnName(value.text()) : found.get(0).name();
  }

  private String stored(String alias) {
    String unquoted = ParsedView.unquote(alias);
    return unquoted.equals(alias) ? fold.apply(alias) : unquoted;
  }

  /** An entry of GROUP BY: a number in the select list, an expression, or an output's name. */
  private Term group(Term term, List<Output> outputs, NameScope scope) {
    Term group;
    if (term instanceof Text text && text.sql().matches("\\d{1,9}")) {
      int index = Integer.parseInt(text.sql());
      refuse.when(
          index < 1 || index > outputs.size(), "GROUP BY " + index + " with no such column");
      group = outputs.get(index - 1).term();
    } else if (term instanceof Name name && scope.candidates(name).size() != 1) {
      group = output(name, outputs).orElseGet(() -> scope.resolve(name));
    } else {
      group = resolve(term, scope);
    }
    refuse.when(group.has(Aggregate.class), "an aggregate in GROUP BY");
    return group;
  }

  /** In HAVING, a name that has no one value in a group may be an output's. */
  private static Term withOutputs(Term having, Query query, List<Output> outputs, NameScope scope) {
    return having.replace(
        term -> {
          if (term instanceof Aggregate || GroupRules.isGrouped(term, query, scope)) {
            return term;
          }
          return term instanceof Name name
              ? output(name, outputs).map(Term::inParentheses).orElse(name)
              : null;
        });
  }

  private static Optional<Term> output(Name name, List<Output> outputs) {
    return Optional.of(Names.named(outputs, Output::name, name.column()))
        .filter(found -> name.table() == null && found.size() == 1)
        .map(found -> found.get(0).term());
  }

  private Term resolve(Term term, NameScope scope) {
    return term.replace(
        each -> {
          if (each instanceof Name name) {
            return scope.resolve(name);
          } else if (each instanceof Quantified any
              && any.subquery() instanceof NestedQuery nested) {
            Term operand = resolve(any.operand(), scope);
            refuse.when(
                dialect.pipesMeanOr() && Conditions.hasOpenPipes(operand),
                "|| before IN, ANY or ALL (write OR, or concat)");
            int width = Conditions.fields(operand).size();
            return new Quantified(operand, any.operator(), subquery(nested, width, scope));
          }
          return each instanceof NestedQuery nested ? subquery(nested, 1, scope) : null;
        });
  }

  private Subquery subquery(NestedQuery nested, int width, NameScope scope) {
    Subquery subquery = scope.subqueries.get(nested);
    if (subquery == null) {
      BoundQuery bound = bind(nested.query(), scope);
      if (width > 1) {
        requireOrder(bound);
      }
      Query query =
          bound.branches().size() == 1
              ? bound.branches().get(0)
              : DerivedTables.over(nextId++, closed(bound));
      subquery = new Subquery(query, nested.exists());
      scope.subqueries.put(nested, subquery);
    }
    int columns = subquery.query().outputs().size();
    if (!nested.exists() && columns != width) {
      throw refuse.because("a subquery has %s columns in place of %s".formatted(columns, width));
    }
    return subquery;
  }
}
