package io.afterimage.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.error.OperatorException;
import io.afterimage.views.parse.ParsedView;
import io.afterimage.views.parse.SelectParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ViewDefinitionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT DISTINCT a FROM t # DISTINCT
          SELECT a FROM t GROUP BY a HAVING count(*) > 1 # HAVING
          SELECT a FROM t ORDER BY a # ORDER BY
          SELECT a FROM t LIMIT 3 # LIMIT
          SELECT a FROM t FOR UPDATE # FOR UPDATE
          SELECT a FROM t UNION ALL SELECT a FROM u # UNION ALL
          SELECT a FROM t EXCEPT SELECT a FROM u # EXCEPT
          WITH w AS (SELECT a FROM t) SELECT a FROM w # WITH
          SELECT a FROM (SELECT a FROM t) s # subquery
          SELECT a FROM t WHERE a IN (SELECT a FROM u) # subquery
          SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u) # subquery
          SELECT coalesce(a, (SELECT max(a) FROM u)) FROM t # subquery
          SELECT rank() OVER (ORDER BY a) FROM t # window function
          SELECT count(*) FILTER (WHERE a > 1) FROM t # FILTER
          SELECT count(DISTINCT a) FROM t # COUNT(DISTINCT)
          SELECT sum(a ORDER BY b) FROM t # ORDER BY b
          SELECT stddev(a) FROM t # stddev()
          SELECT sum(max(a)) FROM t # aggregate within an aggregate
          SELECT a FROM t WHERE sum(a) > 1 # aggregate in WHERE
          SELECT a FROM t GROUP BY ROLLUP(a) # ROLLUP
          SELECT a FROM t GROUP BY a WITH ROLLUP # ROLLUP
          SELECT a FROM t GROUP BY GROUPING SETS ((a), ()) # GROUPING SETS
          SELECT 1 FROM t RIGHT JOIN u ON t.a = u.a # RIGHT JOIN
          SELECT 1 FROM t FULL OUTER JOIN u ON t.a = u.a # FULL JOIN
          SELECT 1 FROM t CROSS JOIN u # CROSS JOIN
          SELECT 1 FROM t NATURAL JOIN u # NATURAL JOIN
          SELECT 1 FROM t, u # equi-join
          SELECT 1 FROM t JOIN u ON t.a < u.a # equi-join
          SELECT 1 FROM t JOIN u ON t.a = u.a OR t.b = u.b # equi-join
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
          SELECT a FROM t WHERE b = ? # ?
          SELECT a FROM t; DROP TABLE t # one SELECT
          DELETE FROM t # SELECT ... FROM
          SELECT 1 # SELECT ... FROM
          SELECT a FORM t t # does not parse
          """)
  void refusalNamesTheViewAndTheConstruct(String sql, String construct) {
    assertThatThrownBy(() -> ViewDefinition.parse("v", sql))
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
        "round(AVG(a), 2) + MAX(b) - max(SUM(c), 0)"
      })
  void expressionsReachTheDatabaseAsWritten(String expression) {
    var item = new SelectParser("v").parse("SELECT " + expression + " FROM t;\r\n").items().get(0);

    assertThat(((ParsedView.Value) item).term().sql().replace(" ", ""))
        .isEqualToIgnoringCase(expression.replace(" ", ""));
  }

  @Test
  void theNamesOfTheBookkeepingAreNotForViews() {
    assertThatThrownBy(() -> ViewDefinition.parse("afterimage_views", "SELECT a FROM t"))
        .hasMessageContaining("afterimage_");
  }

  @Test
  void overlongSqlIsRefusedUnread() {
    assertThatThrownBy(() -> ViewDefinition.parse("v", "SELECT " + "(".repeat(30_000)))
        .hasMessageContaining("20000 characters");
  }
}
