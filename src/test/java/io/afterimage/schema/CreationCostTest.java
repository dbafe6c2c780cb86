package io.afterimage.schema;

import static io.afterimage.testkit.Schemas.schema;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.sql.Session;
import io.afterimage.sql.SqlColumn;
import io.afterimage.testkit.Engine;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two tasks take turns to create tables. */
class CreationCostTest {
  private static final List<RowSchema> SCHEMAS = List.of(schema("*id:int32", "note:text?"));

  @Test
  void aNewTableReadsNoMoreRowsForAllThatCameBefore() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.POSTGRESQL);
        Session second = sink.db.openSession()) {
      Catalog other = Catalog.open(second, SchemaOptions.DEFAULTS);
      long[] reads = new long[100];
      for (int i = 0; i < reads.length; i++) {
        other.prepare("other" + i, SCHEMAS);
        long before = rowsRead(sink.session);
        sink.catalog.prepare("t" + i, SCHEMAS);
        reads[i] = rowsRead(sink.session) - before;
      }

      assertThat(reads[99]).isLessThan(reads[9] + 90);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aNameThatAnotherTaskTookStaysTakenWhileItsTableIsGone(Engine engine) throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(engine);
        Session second = sink.db.openSession()) {
      sink.prepare("first", SCHEMAS.get(0));
      Catalog.open(second, SchemaOptions.DEFAULTS).prepare("orders", SCHEMAS);
      sink.db.execute("DROP TABLE orders_changelog");

      assertThat(sink.prepare("orders_changelog", SCHEMAS.get(0)).state().name().name())
          .isEqualTo("orders_changelog_2");
    }
  }

  /** From the list of our tables, and from the database's own. */
  private static long rowsRead(Session session) throws SQLException {
    String sql =
        """
        SELECT CAST(sum(pg_stat_get_tuples_returned(CAST(name AS regclass))) AS bigint)
        FROM unnest(ARRAY['pg_class', 'pg_class_relname_nsp_index', 'afterimage_tables',
          'afterimage_tables_pkey']) name""";
    session.execute("SELECT pg_stat_force_next_flush()");
    session.commit();
    SqlColumn count = session.dialect().column("count", Type.of(Kind.INT64), false);
    Row row = session.query(sql, List.of(count), List.of(), Row.of()).get(0);
    session.rollback();
    return (Long) requireNonNull(row.get(0));
  }
}
