package io.afterimage.views;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestStore;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The literals are what release 0.1.0 stores. If one changes, users' views are built again. */
class SignatureTest {
  private static final Map<String, String> VIEWS =
      Map.of(
          "star", "SELECT * FROM orders",
          "filtered", "SELECT id, total * 2 AS twice, 'é' AS mark FROM orders WHERE shop > 1",
          "joined", "SELECT o.id, s.name FROM orders o LEFT JOIN shops s ON s.shop = o.shop",
          "keyless", "SELECT page, name FROM visits JOIN shops USING (shop)",
          "dependent",
              "SELECT s.shop, s.name, count(*) AS n FROM shops s JOIN orders o ON o.shop = s.shop"
                  + " GROUP BY s.shop",
          "folds",
              "SELECT count(id) AS n, sum(total) + 1 AS s, avg(total) AS a, min(id) AS lo,"
                  + " max(id) AS hi FROM orders");

  @Test
  void viewsKeepTheSignaturesAndTableNamesOfTheRelease() throws SQLException {
    try (TestDatabase db = Engine.SQLITE.create();
        TestStore store = new TestStore(db, VIEWS)) {
      SourceDatabase source = new SourceDatabase();
      var id = column("id", Type.of(Kind.INT64));
      var shop = column("shop", Type.of(Kind.INT32));
      var total = column("total", Type.decimal(10, 2));
      var tags = column("tags", Type.arrayOf(Type.of(Kind.TEXT, 9)));
      store.write(
          source.table("orders", 1, id, shop, total, tags).put(1L, 1L, BigDecimal.TEN, List.of()),
          source.table("shops", 1, shop, column("name", Type.of(Kind.TEXT))).put(1L, "north"),
          source.table("visits", 0, shop, column("page", Type.of(Kind.TEXT))).put(1L, "home"));

      assertThat(db.lines("SELECT name, signature FROM afterimage_views"))
          .containsExactlyInAnyOrder(
              "dependent|3e8abc5d85a6",
              "filtered|931e38f3137e",
              "folds|728e4349c564",
              "joined|71b308f7e8e9",
              "keyless|b05d2757f5d2",
              "star|500a37df12df");
      assertThat(db.lines("SELECT name FROM sqlite_master"))
          .contains(
              "afterimage_join_9fafce7bb349",
              "afterimage_join_c8e71c69f427",
              "afterimage_view_314f6d56c25c",
              "afterimage_view_3e8abc5d85a6_groups",
              "afterimage_view_728e4349c564_values0");
    }
  }
}
