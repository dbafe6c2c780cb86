package io.afterimage.views.parse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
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
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Turns parsed expressions into terms, and refuses all that is not a function of one row. */
final class Expressions {
  /** Listed by name, since an unknown function could be an aggregate or read anything. */
  private static final Set<String> SCALAR_FUNCTIONS =
      words(
          """
          abs ceil ceiling exp floor greatest least ln log log10 log2 mod pow power round sign sqrt
          trunc truncate coalesce if ifnull iif nullif ascii btrim char_length character_length
          concat concat_ws hex initcap instr left length locate lower lpad ltrim md5 octet_length
          position regexp_replace repeat replace reverse right rpad rtrim split_part starts_with
          strpos substr substring substring_index translate trim upper date date_format date_part
          date_trunc datediff datetime day dayofweek hour julianday minute month quarter strftime
          time to_char unixepoch week year json_extract json_extract_string json_unquote""");

  private static final Set<String> CLOCK_FUNCTIONS =
      words(
          """
          now current_date current_time current_timestamp localtime localtimestamp curdate curtime
          sysdate today utc_date utc_time utc_timestamp unix_timestamp clock_timestamp
          statement_timestamp transaction_timestamp random rand randomblob uuid gen_random_uuid
          current_user session_user nextval""");

  /** Those that read the clock or the machine's zone when their time is left out or is a word. */
  private static final Set<String> TIME_FUNCTIONS =
      words("date datetime julianday strftime time unixepoch");

  private static final Pattern CLOCK_WORD =
      Pattern.compile("(?i)'\\s*(now|today|tomorrow|yesterday|localtime)\\s*'");

  private final ViewErrors refuse;

  Expressions(ViewErrors refuse) {
    this.refuse = refuse;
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

  Term.Name name(Column column) {
    refuse.when(column.getArrayConstructor() != null, "the subscript in " + column);
    String word = lower(column.getColumnName());
    // Other clock functions, such as "today", are ordinary names without parentheses.
    if (column.getTable() == null
        && CLOCK_FUNCTIONS.contains(word)
        && word.matches("(current_|session_|local|utc_).*")) {
      throw changing(column);
    }
    String table = column.getTableName();
    return new Term.Name(table == null ? null : unquote(table), unquote(column.getColumnName()));
  }

  static String unquote(String identifier) {
    if (!identifier.startsWith("\"") && !identifier.startsWith("`")) {
      return identifier;
    }
    String quote = identifier.substring(0, 1);
    return identifier.substring(1, identifier.length() - 1).replace(quote + quote, quote);
  }

  private Term term(Expression e) {
    if (e instanceof Column column) {
      return name(column);
    } else if (isLiteral(e)) {
      return new Term.Text(e.toString());
    } else if (e instanceof Function function) {
      return call(function);
    } else if (e instanceof ParenthesedExpressionList<?> list) {
      return Term.of("(", list(list), ")");
    } else if (e instanceof LikeExpression like) {
      return Term.of(
          term(like.getLeftExpression()),
          (like.isNot() ? " NOT " : " ") + like.getLikeKeyWord().name().replace('_', ' '),
          like.isUseBinary() ? " BINARY " : " ",
          term(like.getRightExpression()),
          optional(" ESCAPE ", like.getEscape()));
    } else if (e instanceof BinaryExpression binary) {
      String operator = binary.getStringExpression().strip();
      refuse.when(operator.matches(".*(\\?|:=|\\*=|=\\*).*"), "the operator " + operator);
      boolean orders = operator.matches("[<>]=?");
      Expression left = binary.getLeftExpression();
      Expression right = binary.getRightExpression();
      return Term.of(
          orders ? timeless(left) : term(left),
          " " + operator + " ",
          orders ? timeless(right) : term(right));
    } else if (e instanceof NotExpression not) {
      return Term.of(not.isExclamationMark() ? "! " : "NOT ", term(not.getExpression()));
    } else if (e instanceof SignedExpression signed) {
      return Term.of(signed.getSign() + " ", term(signed.getExpression()));
    } else if (e instanceof IsNullExpression is) {
      boolean not = is.isNot() || is.isUseNotNull();
      return Term.of(term(is.getLeftExpression()), not ? " IS NOT NULL" : " IS NULL");
    } else if (e instanceof IsBooleanExpression is) {
      return Term.of(term(is.getLeftExpression()), is.isNot() ? " IS NOT " : " IS ", is.isTrue());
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
    } else if (e instanceof TimeKeyExpression) {
      throw changing(e);
    } else if (e instanceof AnalyticExpression analytic) {
      throw refuse.of(
          analytic.getType() == AnalyticType.OVER
              ? "the window function " + analytic.getName() + "() OVER"
              : "FILTER or WITHIN GROUP on " + analytic.getName() + "()");
    } else if (e instanceof Select
        || e instanceof ExistsExpression
        || e instanceof AnyComparisonExpression) {
      throw refuse.of("a subquery");
    }
    throw refuse.of("the expression " + e);
  }

  private Term call(Function function) {
    String name = lower(function.getName());
    List<? extends Expression> arguments =
        function.getParameters() == null ? List.of() : function.getParameters();
    if (CLOCK_FUNCTIONS.contains(name)
        || (TIME_FUNCTIONS.contains(name)
            && (arguments.size() < (name.equals("strftime") ? 2 : 1)
                || CLOCK_WORD.matcher(function.toString()).find()))) {
      throw changing(function);
    }
    boolean aggregate =
        Arrays.stream(Term.AggregateFunction.values()).anyMatch(f -> lower(f.name()).equals(name));
    refuse.when(!aggregate && !SCALAR_FUNCTIONS.contains(name), "the function " + name + "()");
    refuse.when(function.isDistinct(), upper(name) + "(DISTINCT)");
    if (function.getNamedParameters() != null && !aggregate) {
      List<Term> parts = new ArrayList<>();
      List<String> words = function.getNamedParameters().getNames();
      for (int i = 0; i < words.size(); i++) {
        parts.add(optional(" " + words.get(i) + " ", function.getNamedParameters().get(i)));
      }
      return Term.of(name + "(", new Term.Sequence(parts), ")");
    }
    Function plain = new Function(function.getName(), arguments.toArray(Expression[]::new));
    refuse.when(!plain.toString().equals(function.toString()), "the form of " + function);
    if (!aggregate || (arguments.size() > 1 && name.matches("min|max"))) {
      return Term.of(name + "(", list(arguments), ")");
    }
    refuse.when(arguments.size() != 1, function + " without exactly one argument");
    boolean rows = name.equals("count") && arguments.get(0).getClass() == AllColumns.class;
    Term argument = rows ? Term.Text.ONE : whole(arguments.get(0));
    refuse.when(argument.aggregates(), "an aggregate within an aggregate");
    return new Term.Aggregate(Term.AggregateFunction.valueOf(upper(name)), argument);
  }

  private Term list(List<? extends Expression> expressions) {
    List<Term> parts = new ArrayList<>();
    expressions.forEach(each -> parts.add(optional(parts.isEmpty() ? "" : ", ", each)));
    return new Term.Sequence(parts);
  }

  private Term optional(String prefix, @Nullable Expression expression) {
    return expression == null ? Term.of() : Term.of(prefix, term(expression));
  }

  /** For operands in which a database reads a word such as 'now' as a time. */
  private Term timeless(Expression expression) {
    if (CLOCK_WORD.matcher(expression.toString()).matches()) {
      throw changing(expression);
    }
    return term(expression);
  }

  private RuntimeException changing(Expression expression) {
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
        || (e instanceof IntervalExpression interval
            && (interval.getExpression() == null || isLiteral(interval.getExpression())));
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+", -1));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }
}
