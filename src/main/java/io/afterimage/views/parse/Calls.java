package io.afterimage.views.parse;

import static io.afterimage.views.parse.SelectParser.lower;
import static io.afterimage.views.parse.SelectParser.orNone;

import io.afterimage.views.parse.ParsedView.Name;
import io.afterimage.views.parse.ParsedView.NestedQuery;
import io.afterimage.views.query.Conditions;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Aggregate;
import io.afterimage.views.query.Term.AggregateFunction;
import io.afterimage.views.query.Term.Text;
import io.afterimage.views.query.ViewErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Turns calls into terms. Functions are listed by name, since another could read anything. */
record Calls(ViewErrors refuse, Expressions expressions) {
  private static final Set<String> SCALAR_FUNCTIONS =
      words(
          """
          abs atan2 cbrt ceil ceiling cos degrees div exp floor greatest least ln log log10 log2 mod pi
          pow power radians round sign sin sqrt tan trunc truncate width_bucket
          coalesce elt field if ifnull iif isnull nullif num_nonnulls
          ascii btrim char_length character_length chr concat concat_ws crc32 encode find_in_set
          format hex initcap instr lcase left length locate lower lpad ltrim md5 mid octet_length
          overlay position printf regexp_count regexp_like regexp_match regexp_replace regexp_substr
          repeat replace reverse right rpad rtrim sha1 sha2 sha256 split_part starts_with strcmp
          strpos substr substring substring_index to_number translate trim ucase unhex upper
          addtime age convert_tz date date_add date_bin date_format date_part date_sub date_trunc
          datediff datetime day dayname dayofmonth dayofweek dayofyear from_days from_unixtime hour
          julianday last_day make_date make_interval make_timestamp makedate minute month monthname
          quarter sec_to_time second str_to_date strftime time time_format time_to_sec timediff
          timestampadd timestampdiff timezone to_char to_date to_days to_timestamp unix_timestamp
          unixepoch week weekday weekofyear year yearweek
          json_array_length json_build_object json_contains json_extract json_extract_path_text
          json_extract_string json_length json_type json_unquote json_valid jsonb_array_length
          jsonb_build_object jsonb_exists jsonb_extract_path_text jsonb_typeof to_jsonb
          array_length array_position array_remove array_to_string cardinality string_to_array
          all any interval like_escape row similar_to_escape some""");

  static final Set<String> CLOCK_FUNCTIONS =
      words(
          """
          now current_date current_time current_timestamp localtime localtimestamp curdate curtime
          sysdate today utc_date utc_time utc_timestamp clock_timestamp
          statement_timestamp transaction_timestamp random rand randomblob uuid gen_random_uuid
          current_user session_user nextval""");

  /**
   * Those that read the clock or the machine's zone when their time is a word, or when they have
   * fewer arguments than this.
   */
  private static final Map<String, Integer> TIME_FUNCTIONS =
      Map.of(
          "date",
          1,
          "datetime",
          1,
          "julianday",
          1,
          "time",
          1,
          "unixepoch",
          1,
          "unix_timestamp",
          1,
          "strftime",
          2,
          "age",
          2);

  private static final Set<String> AGGREGATES =
      words("count sum avg min max bool_and bool_or every");

  private static final Set<String> LISTS =
      words(
          """
          string_agg array_agg group_concat json_agg jsonb_agg json_object_agg jsonb_object_agg
          json_group_array""");

  Term call(Function function) {
    String name = nameOf(function);
    List<? extends Expression> arguments = argumentsOf(function);
    if (CLOCK_FUNCTIONS.contains(name)
        || (TIME_FUNCTIONS.containsKey(name)
            && (arguments.size() < TIME_FUNCTIONS.get(name)
                || Expressions.CLOCK_WORD.matcher(function.toString()).find()))) {
      throw expressions.changing(function);
    }
    refuse.when(quantifiedSubquery(function).isPresent(), "this ANY or ALL of a subquery");
    boolean greatest = arguments.size() > 1 && name.matches("min|max");
    if (!greatest && !SCALAR_FUNCTIONS.contains(name)) {
      return aggregate(function, null);
    }
    String start = lower(function.getName()) + "(";
    if (function.getNamedParameters() != null) {
      List<Term> parts = new ArrayList<>();
      List<String> words = function.getNamedParameters().getNames();
      for (int i = 0; i < words.size(); i++) {
        parts.add(
            expressions.optional(" " + words.get(i) + " ", function.getNamedParameters().get(i)));
      }
      return Term.of(start, new Term.Sequence(parts), ")");
    }
    requireForm(function, plain(function).toString());
    return Term.of(start, Term.list(expressions.terms(arguments)), ")");
  }

  /** An aggregate with FILTER. */
  Term filtered(AnalyticExpression call) {
    refuse.when(
        call.getType() == AnalyticType.OVER, "the window function " + call.getName() + "() OVER");
    refuse.when(call.getType() != AnalyticType.FILTER_ONLY, "WITHIN GROUP");
    Function function =
        new Function(
            call.getName(),
            Stream.of(call.getExpression(), call.getOffset())
                .filter(Objects::nonNull)
                .toArray(Expression[]::new));
    function.setDistinct(call.isDistinct());
    function.setOrderByElements(call.getFuncOrderBy());
    requireForm(call, function + " FILTER (WHERE " + call.getFilterExpression() + ")");
    return aggregate(function, expressions.whole(call.getFilterExpression()));
  }

  private Term aggregate(Function function, @Nullable Term filter) {
    String name = nameOf(function);
    refuse.when(!AGGREGATES.contains(name) && !LISTS.contains(name), "the function " + name + "()");
    Term term = LISTS.contains(name) ? list(function, filter) : total(function, filter);
    refuse.when(
        term.find(Aggregate.class).anyMatch(each -> each.argument().has(Aggregate.class)),
        "an aggregate within an aggregate");
    return term;
  }

  /** These pass over NULL, so a filter need only make NULL of the values that it leaves out. */
  private Term total(Function function, @Nullable Term filter) {
    requireForm(function, plain(function).withDistinct(function.isDistinct()).toString());
    String name = nameOf(function);
    List<? extends Expression> arguments = argumentsOf(function);
    refuse.when(arguments.size() != 1, function + " without exactly one argument");
    boolean rows = name.equals("count") && arguments.get(0).getClass() == AllColumns.class;
    Term value = rows ? Text.ONE : expressions.whole(arguments.get(0));
    refuse.when(Conditions.fields(value).size() > 1, "an aggregate of rows");
    value = filter == null ? value : when(filter, value);
    return switch (name) {
      case "bool_or" -> when(any(value), any(when(value, Text.ONE)));
      case "bool_and", "every" ->
          when(
              any(value),
              Term.of("NOT ", any(when(Term.of("NOT ", value.inParentheses()), Text.ONE))));
      default ->
          new Aggregate(
              AggregateFunction.valueOf(name.toUpperCase(Locale.ROOT)),
              function.isDistinct() && !name.matches("min|max"),
              value);
    };
  }

  private static Term when(Term condition, Term value) {
    return Term.of("CASE WHEN ", condition, " THEN ", value, " END");
  }

  /** Whether some row has a value. */
  private static Term any(Term value) {
    return Term.of(new Aggregate(AggregateFunction.COUNT, value), " > 0");
  }

  /** Its own values break every tie in a list's order, so the same rows give the same list. */
  private Term list(Function function, @Nullable Term filter) {
    Function known = plain(function).withDistinct(function.isDistinct());
    known.setOrderByElements(function.getOrderByElements());
    known.setKeywordArguments(function.getKeywordArguments());
    requireForm(function, known.toString());
    List<Term> values = expressions.terms(argumentsOf(function));
    List<Term> order = new ArrayList<>();
    for (OrderByElement element : orNone(function.getOrderByElements())) {
      Expression key = element.getExpression();
      order.add(
          Term.of(expressions.term(key), element.toString().substring(key.toString().length())));
    }
    // JSON has no order of its own.
    boolean asText = nameOf(function).startsWith("json") && !function.isDistinct();
    values.stream()
        .filter(each -> each.has(Name.class) || each.has(NestedQuery.class))
        .forEach(each -> order.add(asText ? Term.of("CAST(", each, " AS text)") : each));
    List<Term> separator = new ArrayList<>();
    for (Function.KeywordArgument argument : orNone(function.getKeywordArguments())) {
      refuse.when(!lower(argument.getKeyword()).equals("separator"), "the form of " + function);
      separator.add(expressions.optional(" SEPARATOR ", argument.getExpression()));
    }
    return new Aggregate(
        AggregateFunction.LIST,
        Term.of(
            lower(function.getName()) + (function.isDistinct() ? "(DISTINCT " : "("),
            Term.list(values),
            order.isEmpty() ? "" : Term.of(" ORDER BY ", Term.list(order)),
            new Term.Sequence(separator),
            ")",
            filter == null ? "" : Term.of(" FILTER (WHERE ", filter, ")")));
  }

  static boolean isQuantifier(Function function) {
    return nameOf(function).matches("any|all|some");
  }

  /** The parser takes ANY of some subqueries for a call, as it does ANY of an array. */
  static Optional<Select> quantifiedSubquery(Function function) {
    return argumentsOf(function).stream()
        .filter(argument -> isQuantifier(function))
        .map(Expressions::bare)
        .filter(Select.class::isInstance)
        .map(Select.class::cast)
        .findFirst();
  }

  /** A dump names the schema of a function. Where group_concat is not built in, users make it. */
  static String nameOf(Function function) {
    return lower(function.getName())
        .replaceAll("[\"`]", "")
        .replaceFirst("^pg_catalog\\.|^\\w+\\.(?=group_concat$)", "");
  }

  /** The parser takes the parentheses in {@code f((a))} for those of a list. */
  private static List<? extends Expression> argumentsOf(Function function) {
    ExpressionList<?> list = function.getParameters();
    return list instanceof ParenthesedExpressionList<?> ? List.of(list) : orNone(list);
  }

  private static Function plain(Function function) {
    Function plain = new Function().withName(function.getMultipartName());
    plain.setParameters(function.getParameters());
    return plain;
  }

  /** Whatever else the parser knows shows as a difference from the parts that are read here. */
  private void requireForm(Expression call, String known) {
    refuse.when(
        !call.toString().replace(" ", "").equals(known.replace(" ", "")), "the form of " + call);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+", -1));
  }
}
