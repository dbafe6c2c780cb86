package io.afterimage.views.parse;

import static io.afterimage.views.parse.ParsedView.unquote;
import static io.afterimage.views.parse.SelectParser.lower;

import io.afterimage.views.parse.ParsedView.Name;
import io.afterimage.views.parse.ParsedView.NestedQuery;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Quantified;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.AnyType;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.ArrayExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.HexValue;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.JsonExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TranscodingFunction;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.IsUnknownExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Turns parsed expressions into terms, and refuses all that is not a function of one row. */
final class Expressions {
  /** The operators that compare, each with the one that is true where it is false. */
  private static final Map<String, String> NEGATIONS =
      Map.of("=", "<>", "<>", "=", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

  static final Pattern CLOCK_WORD =
      Pattern.compile("(?i)'\\s*(now|today|tomorrow|yesterday|localtime)\\s*'");

  private final ViewErrors refuse;

  private final SelectParser queries;
  private final Calls calls;

  Expressions(ViewErrors refuse, SelectParser queries) {
    this.refuse = refuse;
    this.queries = queries;
    this.calls = new Calls(refuse, this);
  }

  /** The term, without parentheses around the whole. */
  Term whole(Expression expression) {
    return term(bare(expression));
  }

  static Expression bare(Expression expression) {
    return expression instanceof ParenthesedExpressionList<?> list && list.size() == 1
        ? bare(list.get(0))
        : expression;
  }

  private Term name(Column column) {
    String word = lower(column.getColumnName());
    // Other clock functions, such as "today", are ordinary names without parentheses.
    if (column.getTable() == null
        && Calls.CLOCK_FUNCTIONS.contains(word)
        && word.matches("(current_|session_|local|utc_).*")) {
      throw changing(column);
    }
    String table = column.getTableName();
    Term name = new Name(table == null ? null : unquote(table), unquote(column.getColumnName()));
    return column.getArrayConstructor() == null
        ? name
        : Term.of(name, term(column.getArrayConstructor()));
  }

  Term term(Expression e) {
    if (e instanceof Column column) {
      return name(column);
    } else if (isLiteral(e)) {
      return new Term.Text(e.toString());
    } else if (e instanceof Function function) {
      return calls.call(function);
    } else if (e instanceof Select select) {
      return new NestedQuery(queries.parse(select), false);
    } else if (e instanceof ExistsExpression exists
        && bare(exists.getRightExpression()) instanceof Select select) {
      Term term = new NestedQuery(queries.parseExists(select), true);
      return exists.isNot() ? not(term) : term;
    } else if (e instanceof ParenthesedExpressionList<?> list) {
      return Term.row(terms(list));
    } else if (e instanceof LikeExpression like) {
      return Term.of(
          term(like.getLeftExpression()),
          (like.isNot() ? " NOT " : " ") + like.getLikeKeyWord().name().replace('_', ' '),
          like.isUseBinary() ? " BINARY " : " ",
          term(like.getRightExpression()),
          optional(" ESCAPE ", like.getEscape()));
    } else if (e instanceof BinaryExpression binary) {
      return binary(binary);
    } else if (e instanceof NotExpression not) {
      return Term.of(not.isExclamationMark() ? "! " : "NOT ", term(not.getExpression()));
    } else if (e instanceof SignedExpression signed) {
      return Term.of(signed.getSign() + " ", term(signed.getExpression()));
    } else if (e instanceof IsNullExpression is) {
      boolean not = is.isNot() || is.isUseNotNull();
      return Term.of(term(is.getLeftExpression()), not ? " IS NOT NULL" : " IS NULL");
    } else if (e instanceof IsBooleanExpression is) {
      return Term.of(term(is.getLeftExpression()), is.isNot() ? " IS NOT " : " IS ", is.isTrue());
    } else if (e instanceof IsUnknownExpression is) {
      return Term.of(term(is.getLeftExpression()), is.isNot() ? " IS NOT NULL" : " IS NULL");
    } else if (e instanceof InExpression in
        && bare(in.getRightExpression()) instanceof Select select) {
      Term any = any(in.getLeftExpression(), "=", select);
      return in.isNot() ? not(any) : any;
    } else if (e instanceof InExpression in) {
      String operator = in.isNot() ? " NOT IN " : " IN ";
      return Term.of(term(in.getLeftExpression()), operator, term(in.getRightExpression()));
    } else if (e instanceof Between between) {
      return Term.of(
          term(between.getLeftExpression()),
          between.isNot() ? " NOT BETWEEN " : " BETWEEN ",
          between.isUsingSymmetric() ? "SYMMETRIC " : "",
          timeless(between.getBetweenExpressionStart()),
          " AND ",
          timeless(between.getBetweenExpressionEnd()));
    }
    return specialForm(e);
  }

  private Term binary(BinaryExpression binary) {
    String operator = binary.getStringExpression().strip();
    refuse.when(operator.matches(".*(\\?|:=|\\*=|=\\*).*"), "the operator " + operator);
    Expression left = binary.getLeftExpression();
    Expression right = binary.getRightExpression();
    if (right instanceof AnyComparisonExpression any) {
      return quantified(left, operator, any.getAnyType() == AnyType.ALL, any.getSelect());
    } else if (right instanceof Function call && Calls.quantifiedSubquery(call).isPresent()) {
      boolean all = Calls.nameOf(call).equals("all");
      return quantified(left, operator, all, Calls.quantifiedSubquery(call).get());
    } else if (right instanceof Function call && Calls.isQuantifier(call)) {
      // In two parts, so that it is not taken for an equality.
      return Term.of(Term.of(term(left), " " + operator + " "), term(right));
    }
    boolean orders = operator.matches("[<>]=?");
    return Term.of(
        orders ? timeless(left) : term(left),
        " " + operator + " ",
        orders ? timeless(right) : term(right));
  }

  /** ALL holds where its opposite holds for no row. */
  private Term quantified(Expression left, String operator, boolean all, Select select) {
    String comparison = operator.replace("!=", "<>");
    String negation = NEGATIONS.get(comparison);
    if (negation == null) {
      throw refuse.of(operator + " with ANY or ALL of a subquery");
    }
    return all ? not(any(left, negation, select)) : any(left, comparison, select);
  }

  private Term any(Expression left, String operator, Select select) {
    Term operand = term(left);
    refuse.when(operand.has(Quantified.class), "IN, ANY or ALL on the result of another");
    refuse.when(
        !operator.equals("=") && Conditions.fields(operand).size() > 1,
        "ANY or ALL on a row of values");
    return new Quantified(operand, operator, new NestedQuery(queries.parse(select), false));
  }

  private static Term not(Term condition) {
    return Term.of("NOT ", condition).inParentheses();
  }

  private Term specialForm(Expression e) {
    if (e instanceof CaseExpression choice) {
      List<Term> branches = new ArrayList<>();
      for (WhenClause when : choice.getWhenClauses()) {
        branches.add(optional(" WHEN ", when.getWhenExpression()));
        branches.add(optional(" THEN ", when.getThenExpression()));
      }
      return Term.of(
          "CASE",
          optional(" ", choice.getSwitchExpression()),
          new Term.Sequence(branches),
          optional(" ELSE ", choice.getElseExpression()),
          " END");
    } else if (e instanceof CastExpression cast) {
      Term value = timeless(cast.getLeftExpression());
      if (cast.isImplicitCast()) {
        return Term.of(cast.getColDataType() + " ", value);
      }
      return cast.keyword != null && !cast.keyword.isEmpty()
          ? Term.of(upper(cast.keyword) + "(", value, " AS " + cast.getColDataType() + ")")
          : Term.of(value, "::" + cast.getColDataType());
    } else if (e instanceof DateTimeLiteralExpression literal) {
      return Term.of(literal.getType() + " ", timeless(new StringValue(literal.getValue())));
    } else if (e instanceof ExtractExpression extract) {
      return Term.of(
          "EXTRACT(" + upper(extract.getName()) + " FROM ", term(extract.getExpression()), ")");
    } else if (e instanceof TrimFunction trim) {
      return Term.of(
          trim.getTrimSpecification() == null ? "TRIM(" : "TRIM(" + trim.getTrimSpecification(),
          optional(" ", trim.getExpression()),
          optional(trim.isUsingFromKeyword() ? " FROM " : ", ", trim.getFromExpression()),
          ")");
    } else if (e instanceof TimezoneExpression zoned) {
      List<Term> parts = new ArrayList<>(List.of(term(zoned.getLeftExpression())));
      zoned.getTimezoneExpressions().forEach(zone -> parts.add(optional(" AT TIME ZONE ", zone)));
      return new Term.Sequence(parts);
    } else if (e instanceof JsonExpression json) {
      List<Term> parts = new ArrayList<>(List.of(term(json.getExpression())));
      json.getIdentList().forEach(step -> parts.add(optional(step.getValue(), step.getKey())));
      return new Term.Sequence(parts);
    } else if (e instanceof ArrayConstructor array && array.getDataType() == null) {
      String start = array.isArrayKeyword() ? "ARRAY[" : "[";
      return Term.of(start, Term.list(terms(SelectParser.orNone(array.getExpressions()))), "]");
    } else if (e instanceof ArrayExpression element && element.getIndexExpression() != null) {
      return Term.of(
          term(element.getObjExpression()), "[", term(element.getIndexExpression()), "]");
    } else if (e instanceof IntervalExpression interval) {
      return Term.of(
          optional(interval.isUsingIntervalKeyword() ? "INTERVAL " : "", interval.getExpression()),
          interval.getIntervalQualifier() == null ? "" : " " + interval.getIntervalQualifier());
    } else if (e instanceof TranscodingFunction convert
        && convert.isTranscodeStyle()
        && convert.getTranscodingName() != null) {
      return Term.of(
          "CONVERT(",
          term(convert.getExpression()),
          " USING " + convert.getTranscodingName() + ")");
    } else if (e instanceof TimeKeyExpression) {
      throw changing(e);
    } else if (e instanceof AnalyticExpression analytic) {
      return calls.filtered(analytic);
    }
    throw refuse.of("the expression " + e);
  }

  List<Term> terms(List<? extends Expression> expressions) {
    return expressions.stream().map(this::term).toList();
  }

  Term optional(String prefix, @Nullable Expression expression) {
    return expression == null ? Term.of() : Term.of(prefix, term(expression));
  }

  /** For operands in which a database reads a word such as 'now' as a time. */
  private Term timeless(Expression expression) {
    if (CLOCK_WORD.matcher(expression.toString()).matches()) {
      throw changing(expression);
    }
    return term(expression);
  }

  RuntimeException changing(Expression expression) {
    return refuse.because(
        expression + " is not deterministic, so the result would change while no row does");
  }

  private static boolean isLiteral(Expression e) {
    return e instanceof StringValue
        || e instanceof LongValue
        || e instanceof DoubleValue
        || e instanceof HexValue
        || e instanceof BooleanValue
        || e instanceof NullValue
        || e instanceof DateUnitExpression
        || (e instanceof IntervalExpression interval
            && (interval.getExpression() == null || isLiteral(interval.getExpression())));
  }

  private static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }
}
