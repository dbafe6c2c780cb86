package io.afterimage.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.error.OperatorException;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.parse.ViewParser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ViewParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT DISTINCT ON (a) a, b FROM t # DISTINCT ON
          SELECT a FROM t ORDER BY a LIMIT 3 # LIMIT
          SELECT (SELECT a FROM u LIMIT 1) FROM t # LIMIT
          SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u LIMIT 0) # LIMIT
          (SELECT a FROM t OFFSET 1) UNION ALL SELECT a FROM u # OFFSET
          SELECT a FROM t FOR UPDATE # FOR UPDATE
          SELECT a FROM t INTERSECT SELECT a FROM u # INTERSECT
          SELECT a FROM t EXCEPT SELECT a FROM u # EXCEPT
          WITH RECURSIVE w AS (SELECT a FROM t) SELECT a FROM w # WITH RECURSIVE
          WITH w AS (DELETE FROM t RETURNING a) SELECT a FROM w # anything but a SELECT
          SELECT a FROM t, LATERAL (SELECT b FROM u) s # LATERAL
          SELECT a FROM t WHERE a IN (SELECT random() FROM u) # not deterministic
          SELECT a FROM t WHERE (a, b) < ANY (SELECT a, b FROM u) # row of values
          SELECT rank() OVER (ORDER BY a) FROM t # window function
          SELECT count(*) FILTER (WHERE a > 1) OVER () FROM t # window function
          SELECT mode() WITHIN GROUP (ORDER BY a) FROM t # WITHIN GROUP
          SELECT count(DISTINCT a, b) FROM t # exactly one argument
          SELECT group_concat(a ORDER BY a LIMIT 2) FROM t # LIMIT 2
          SELECT other.lower(a) FROM t # other.lower()
          SELECT sum(a ORDER BY b) FROM t # ORDER BY b
          SELECT stddev(a) FROM t # stddev()
          SELECT sum(max(a)) FROM t # aggregate within an aggregate
          SELECT a FROM t WHERE sum(a) > 1 # aggregate in WHERE
          SELECT a FROM t GROUP BY ROLLUP(a) # ROLLUP
          SELECT a FROM t GROUP BY a WITH ROLLUP # ROLLUP
          SELECT a FROM t GROUP BY GROUPING SETS ((a), ()) # GROUPING SETS
          SELECT 1 FROM s, t RIGHT JOIN u ON t.a = u.a # after a comma
          SELECT 1 FROM s, t NATURAL JOIN u # after a comma
          SELECT 1 FROM t WHERE a LIKE ANY (SELECT b || '%' FROM u) # ANY or ALL of a subquery
          SELECT 1 FROM t LEFT SEMI JOIN u ON t.a = u.a # SEMI
          SELECT 1 FROM t JOIN t ON a = b # alias
          SELECT a FROM t TABLESAMPLE SYSTEM (10) # TABLESAMPLE
          SELECT random() FROM t # not deterministic
          SELECT a FROM t WHERE b > now() # not deterministic
          SELECT a FROM t WHERE b > CURRENT_DATE # not deterministic
          SELECT a FROM t WHERE b > LOCALTIMESTAMP # not deterministic
          SELECT a FROM t WHERE b > date('now', '-1 day') # not deterministic
          SELECT a FROM t WHERE b > 'today' # not deterministic
          SELECT a FROM t WHERE b = 'now'::date # not deterministic
          SELECT strftime('%Y') FROM t # not deterministic
          SELECT age(a) FROM t # not deterministic
          SELECT unix_timestamp() FROM t # not deterministic
          SELECT a FROM t WHERE b = ? # ?
          SELECT a FROM t; DROP TABLE t # one SELECT
          DELETE FROM t # SELECT ... FROM
          SELECT 1 # SELECT ... FROM
          SELECT a FORM t t # does not parse
          """)
  void refusalNamesTheViewAndTheConstruct(String sql, String construct) {
    assertThatThrownBy(() -> ViewParser.parse("v", sql))
        .isInstanceOf(OperatorException.class)
        .hasMessageContaining("views.v.sql")
        .hasMessageContaining(construct);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a + b * (c - 1)",
        "a || 'it''s' || b",
        "NOT a IS NULL AND b IS NOT TRUE",
        "a NOT IN (1, 2.5, NULL)",
        "a NOT BETWEEN 1 AND 2",
        "a NOT LIKE 'x!%' ESCAPE '!'",
        "a ILIKE 'x%'",
        "a IS NOT DISTINCT FROM b",
        "a IS DISTINCT FROM b",
        "CASE a WHEN 1 THEN 'now' ELSE b END",
        "CAST(a AS DECIMAL (10, 2))",
        "a::text",
        "DATE '2020-01-01' + INTERVAL '1 day'",
        "EXTRACT(YEAR FROM a AT TIME ZONE 'UTC')",
        "TRIM(BOTH 'x' FROM a)",
        "trim(a)",
        "substring(a FROM 2 FOR 3)",
        "a->'b'->>'c'",
        "- a % 2",
        "a = ANY (ARRAY['x'::text, b]) AND b <> ALL ('{1}'::int[])",
        "\"substring\"(a, 1, 2) || pg_catalog.lower((b)[1]) || c[2]",
        "date_add(a, INTERVAL b DAY)",
        "convert(a USING utf8mb4)",
        "sum(DISTINCT a)",
        "round(AVG(a), 2) + MAX(b) - max(SUM(c), 0)"
      })
  void expressionsReachTheDatabaseAsWritten(String expression) {
    assertThat(sent(expression)).isEqualToIgnoringCase(expression.replace(" ", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '^',
      textBlock =
          """
          a ~~ 'x~~%' # a LIKE 'x~~%'
          (a)::text !~~* b # (a)::text NOT ILIKE b
          a !~~ b # a NOT LIKE b
          a + 1 MOD # a + 1
          `a` MOD 3 + MOD(a, 2) # a % 3 + mod(a, 2)
          cast(a as char(3) charset utf8mb4) # CAST(a AS char(3) CHARACTER SET utf8mb4)
          concat('it\\'s', '\\\\') # concat('it''s', '\\\\')
          a LIKE b ESCAPE '\\' # a LIKE b ESCAPE '\\'
          b AND f.a + 1 in (1, 2) is false # b AND (f.a + 1 IN (1, 2)) IS false
          `shop`.`t`.`a` # t.a
          string_agg(a, ',' ORDER BY b DESC) # string_agg(a, ',' ORDER BY b DESC, a)
          sum(a) FILTER (WHERE b) # SUM(CASE WHEN b THEN a END)
          """)
  void someFormsAreSentInOtherWords(String written, String meant) {
    assertThat(sent(written)).isEqualTo(meant.replace(" ", ""));
  }

  private static String sent(String expression) {
    ParsedView view = ViewParser.parse("v", "SELECT " + expression + " FROM t;\r\n");
    return ((ParsedView.Value) view.blocks().get(0).items().get(0)).term().sql().replace(" ", "");
  }

  @Test
  void queriesThatDoubleEachOtherAreRefusedAtOnce() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(i -> "w%s AS (SELECT 1 FROM w%s a, w%2$s b)".formatted(i + 1, i))
            .collect(joining(", ", "WITH ", " SELECT 1 FROM w60"));

    assertThatThrownBy(() -> ViewParser.parse("v", doubling)).hasMessageContaining("200 tables");
  }

  @Test
  void theNamesOfTheBookkeepingAreNotForViews() {
    assertThatThrownBy(() -> ViewParser.parse("afterimage_views", "SELECT a FROM t"))
        .hasMessageContaining("afterimage_");
  }

  @Test
  void overlongSqlIsRefusedUnread() {
    assertThatThrownBy(() -> ViewParser.parse("v", "SELECT " + "(".repeat(30_000)))
        .hasMessageContaining("20000 characters");
  }
}
