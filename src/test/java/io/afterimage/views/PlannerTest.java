package io.afterimage.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.dialect.Sessions;
import io.afterimage.sql.Dialect;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.SqlTable;
import io.afterimage.sql.TableName;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.views.parse.ViewParser;
import io.afterimage.views.plan.JoinOrder;
import io.afterimage.views.plan.Names;
import io.afterimage.views.plan.Plan;
import io.afterimage.views.plan.Planner;
import io.afterimage.views.query.Query;
import io.afterimage.views.query.Relation;
import io.afterimage.views.query.Relation.BaseTable;
import io.afterimage.views.query.Source;
import io.afterimage.views.query.Term;
import io.afterimage.views.query.Term.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The plans themselves, which need no database. A stage is shown as one line. */
class PlannerTest {
  private static final Dialect STRICT = Sessions.check("jdbc:postgresql:none");
  private static final Dialect LOOSE = Sessions.check("jdbc:sqlite::memory:");
  private static final List<BaseTable> TABLES =
      List.of(
          table("shops", 1, "id", "town"),
          table("orders", 1, "id", "shop", "total"),
          table("items", 2, "sale", "line", "town"),
          table("visits", 0, "shop", "page"));

  @Test
  void existsIsALeftJoinWithTheDistinctKeys() {
    assertThat(
            stages(
                "SELECT id FROM shops s WHERE NOT EXISTS (SELECT 1 FROM orders WHERE shop = s.id AND total > 5)"))
        .containsExactly(
            "t0.shop FROM orders WHERE t0.total > 5 BY t0.shop",
            "t0.id FROM shops LEFT #0 ON t1.c0 = t0.id WHERE NOT t1.c0 IS NOT NULL");
  }

  @Test
  void aCountOfNoRowsIsZeroAndNotNull() {
    assertThat(
            stages(
                "SELECT (SELECT count(*) + sum(total) FROM orders WHERE shop = s.id) AS n FROM shops s"))
        .containsExactly(
            "t0.shop, COUNT(1), SUM(t0.total) FROM orders BY t0.shop",
            "COALESCE(t1.c1, 0) + t1.c2 FROM shops LEFT #0 ON t1.c0 = t0.id");
  }

  @Test
  void notInAlsoAsksWhetherThereAreRowsAndNulls() {
    assertThat(stages("SELECT id FROM shops WHERE id NOT IN (SELECT shop FROM orders)"))
        .startsWith(
            "t0.shop FROM orders BY t0.shop",
            "1 FROM orders BY 1",
            "1 FROM orders WHERE t0.shop IS NULL BY 1")
        .hasSize(4);
    assertThat(stages("SELECT id FROM shops WHERE id IN (SELECT shop FROM orders)")).hasSize(2);
  }

  @Test
  void anyOtherCorrelationGoesByTheOuterRowsKey() {
    assertThat(
            stages(
                "SELECT id FROM orders o WHERE shop = 1 AND EXISTS (SELECT 1 FROM orders WHERE total > o.total)"))
        .startsWith(
            "t0.id FROM orders INNER orders WHERE t1.total > t0.total AND t0.shop = 1 BY t0.id");
  }

  @Test
  void soDoesAnEqualityThatGroupingCouldBlur() {
    String sql = "SELECT id FROM shops WHERE id IN (SELECT town FROM items)";

    assertThat(stages(plan(STRICT, Map.of("v", sql)))).startsWith("t0.town FROM items BY t0.town");
    assertThat(stages(plan(LOOSE, Map.of("v", sql))))
        .startsWith("t0.id FROM shops INNER items WHERE t0.id = t1.town BY t0.id");
  }

  @Test
  void aValueThatIsLookedUpByKeyIsNotCounted() {
    assertThat(stages("SELECT (SELECT town FROM shops WHERE id = shop) AS t FROM orders"))
        .containsExactly(
            "t0.id, t0.town FROM shops", "t1.c1 FROM orders LEFT #0 ON t1.c0 = t0.shop");
  }

  @Test
  void distinctAndSubqueriesInHavingReadTheGroups() {
    assertThat(stages("SELECT DISTINCT count(*) AS n FROM orders GROUP BY shop HAVING n > 1"))
        .containsExactly(
            "COUNT(1), t0.shop FROM orders BY t0.shop HAVING COUNT(1) > 1",
            "t0.c0 FROM #0 BY t0.c0");
    assertThat(
            stages(
                "SELECT shop FROM orders GROUP BY shop HAVING count(*) > (SELECT count(*) FROM shops)"))
        .endsWith("t0.c0 FROM #0 INNER #1 WHERE t0.c1 > COALESCE(t1.c0, 0)");
  }

  @Test
  void aFullJoinIsALeftJoinAndTheRowsThatItLeavesOut() {
    assertThat(stages("SELECT s.town, o.total FROM shops s FULL JOIN orders o ON o.shop = s.id"))
        .startsWith(
            "t0.town, t1.total FROM shops LEFT orders ON t1.shop = t0.id UNION "
                + "t1.town, t0.total FROM orders LEFT shops ON t0.shop = t1.id WHERE t1.id IS NULL");
  }

  @Test
  void aTableWithNoKeyIsCopiedOnlyWhereItsRowsMustBeToldApart() {
    assertThat(stages("SELECT page FROM visits LEFT JOIN shops ON id = shop")).hasSize(1);
    assertThat(stages("SELECT id FROM shops LEFT JOIN visits ON id = shop"))
        .containsExactly("t0.shop FROM visits", "t0.id FROM shops LEFT #0 ON t0.id = t1.c0");
  }

  @Test
  void aQueryThatIsReadTwiceIsKeptOnce() {
    String sums = "SELECT shop, sum(total) AS sold FROM orders GROUP BY shop";
    String best = "SELECT shop FROM sums WHERE sold = (SELECT max(sold) FROM public.sums)";

    assertThat(stages(plan(STRICT, Map.of("sums", sums, "v", best))))
        .containsExactly(
            "t0.shop, SUM(t0.total) FROM orders BY t0.shop",
            "MAX(t0.c1) FROM #0",
            "t0.c0 FROM #0 INNER #1 WHERE t0.c1 = t1.c0");
  }

  @Test
  void aChangeToAViewChangesTheSignatureOfThoseThatReadIt() {
    String reader = "SELECT count(*) AS n FROM big";

    assertThat(
            plan(STRICT, Map.of("v", reader, "big", "SELECT id FROM orders WHERE total > 1"))
                .signature())
        .isNotEqualTo(
            plan(STRICT, Map.of("v", reader, "big", "SELECT id FROM orders WHERE total > 2"))
                .signature());
  }

  @Test
  void joinsFollowKeysBeforeOtherEqualitiesWhereverTheyStart() {
    String sql =
        "SELECT line FROM shops s, items i, orders o WHERE i.town = s.town"
            + " AND (i.sale = o.id AND total = 1 OR o.id = i.sale AND total = 2) AND o.shop = s.id";
    Plan plan = plan(STRICT, Map.of("v", sql));
    JoinOrder order = new JoinOrder(plan.queries().findFirst().orElseThrow());

    assertThat(order.from(0)).map(step -> step.source().id()).containsExactly(2, 1);
    assertThat(order.from(1)).map(step -> step.source().id()).containsExactly(2, 0);
    assertThat(plan.joinColumns())
        .map(
            join ->
                name(join.relation())
                    + join.columns().stream().map(SqlColumn::name).sorted().toList())
        .containsExactlyInAnyOrder("items[sale, town]", "orders[shop]");
  }

  private static BaseTable table(String name, int keyWidth, String... names) {
    List<SqlColumn> columns =
        Stream.of(names)
            .map(
                each ->
                    LOOSE.column(
                        each, Type.of(each.equals("town") ? Kind.TEXT : Kind.INT32), false))
            .toList();
    return new BaseTable(
        name, new SqlTable(new TableName(null, name), columns, columns.subList(0, keyWidth)));
  }

  private static Plan plan(Dialect dialect, Map<String, String> views) {
    Names names =
        new Names(
            TABLES, views.keySet(), name -> ViewParser.parse(name, views.get(name)), "public");
    return Planner.plan("v", names, dialect, name -> name);
  }

  private static List<String> stages(String sql) {
    return stages(plan(STRICT, Map.of("v", sql)));
  }

  private static List<String> stages(Plan plan) {
    return plan.stages().stream()
        .map(stage -> stage.stream().map(PlannerTest::line).collect(joining(" UNION ")))
        .toList();
  }

  private static String line(Query query) {
    StringBuilder line = new StringBuilder(Term.list(query.outputs()).sql());
    for (Source source : query.sources()) {
      line.append(source.id() == 0 ? " FROM " : " " + source.join() + " ")
          .append(name(source.relation()));
      line.append(source.on().equals(Text.TRUE) ? "" : " ON " + source.on().sql());
    }
    line.append(query.where().equals(Text.TRUE) ? "" : " WHERE " + query.where().sql());
    line.append(query.groups().isEmpty() ? "" : " BY " + Term.list(query.groups()).sql());
    line.append(query.having().equals(Text.TRUE) ? "" : " HAVING " + query.having().sql());
    // Only the parentheses of calls are shown.
    return line.toString().replace("\"", "").replaceAll("(\\w\\([^()]*\\))|[()]", "$1");
  }

  private static String name(Relation relation) {
    return relation instanceof BaseTable table
        ? table.name()
        : "#" + ((Relation.Intermediate) relation).stage();
  }
}
