package io.afterimage.schema;

import static io.afterimage.testkit.Schemas.inferred;
import static io.afterimage.testkit.Schemas.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.afterimage.change.RowSchema;
import io.afterimage.error.BadRecordException;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.SchemaOptions;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.ExistingTable;
import io.afterimage.sql.TableName;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Schemas;
import io.afterimage.types.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EvolutionTest {
  private static final RowSchema FIRST = schema("*id:int32", "qty:int32", "note:text?");

  @ParameterizedTest
  @EnumSource(Engine.class)
  void createsTheStateAndItsChangelog(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.prepare(FIRST);

      assertThat(sink.columns("t")).containsExactly("id", "qty", "note");
      assertThat(sink.inspect("t").primaryKey()).containsExactly("id");
      assertThat(sink.columns("t_changelog"))
          .startsWith("id", "position", "lsn", "op")
          .endsWith("before_qty", "before_note", "after_qty", "after_note");
      assertThat(sink.inspect("t_changelog").uniqueIndexes())
          .containsExactly(List.of("id", "position"));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void addedColumnGivesItsDefaultToRowsAndToImagesThatExist(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(FIRST, 1L, 1L, "a");

      sink.prepare(
          schema("*id:int32", "qty:int32", "note:text?", "stock:int32=5", "tag:text=it's \\ ?"));

      assertThat(sink.db.lines("SELECT stock, tag FROM t")).containsExactly("5|it's \\ ?");
      assertThat(
              sink.db.lines(
                  "SELECT after_stock, after_tag FROM t_changelog WHERE before_stock IS NULL"))
          .containsExactly("5|it's \\ ?");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void defaultThatTheSourceComputesIsNotMadeUp(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(FIRST, 1L, 1L, "a");

      TableLayout layout =
          sink.prepare(
              schema("*id:int32", "qty:int32", "note:text?", "at:timestamp(6)=1970-01-01T00:00"));

      assertThat(sink.state(layout)).containsExactly(Row.of(1L, 1L, "a", null));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void oldEventsNeverNarrowAColumn(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(FIRST, 1L, 1L, "a");
      sink.insert(schema("*id:int64", "qty:text", "note:text?"), 6_000_000_000L, "many", "b");
      ExistingTable wide = sink.inspect("t");
      sink.restart(SchemaOptions.DEFAULTS);

      TableLayout layout = sink.insert(FIRST, 2L, 2L, "c");

      assertThat(sink.inspect("t")).isEqualTo(wide);
      assertThat(sink.state(layout))
          .containsExactly(
              Row.of(1L, "1", "a"), Row.of(2L, "2", "c"), Row.of(6_000_000_000L, "many", "b"));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void renamedColumnKeepsItsDataAndTakesNull(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(FIRST, 1L, 7L, "a");

      TableLayout layout =
          sink.insert(schema("*id:int32", "amount:int32", "note:text?"), 2L, 8L, "b");

      assertThat(sink.state(layout))
          .containsExactly(Row.of(1L, 7L, "a", null), Row.of(2L, null, "b", 8L));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void notNullStaysUntilTheSourceOrAMissingValueRelaxesIt(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      TableLayout first = sink.prepare(schema("*id:int32", "qty:int32", "body:text"));
      TableLayout afterDelete = sink.prepare(schema("*id:int32"));
      TableLayout relaxed = sink.prepare(schema("*id:int32", "qty:int32?", "body:text"));
      sink.catalog.allowNull("t", new int[] {2});

      assertThat(
              Stream.of(first, afterDelete, relaxed, sink.layout("t"))
                  .map(layout -> List.of(layout.nullable(1), layout.nullable(2))))
          .containsExactly(
              List.of(false, false),
              List.of(false, false),
              List.of(true, false),
              List.of(true, true));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void inferredColumnsFollowTheirValues(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(
          inferred("*id:int64", "a:unknown?", "b:int64?", "c:boolean?"), 1L, null, 40L, true);

      TableLayout layout =
          sink.insert(
              inferred("*id:int64", "a:int64?", "b:float64?", "c:int64?"), 2L, 3L, 40.5, 2L);

      assertThat(sink.state(layout))
          .containsExactly(
              Row.of(1L, null, new BigDecimal("40"), "true"),
              Row.of(2L, 3L, new BigDecimal("40.5"), "2"));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void unsafeTypeStopsUntilTheOldValuesAreSetAside(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine, CatalogFixture.VIEWS)) {
      RowSchema naive = schema("*id:int32", "at:timestamp(6)");
      RowSchema zoned = schema("*id:int32", "at:timestamp_tz(6)");
      LocalDateTime noon = LocalDateTime.of(2026, 1, 1, 12, 0);
      sink.insert(naive, 1L, noon);

      String message = sink.obey(() -> sink.prepare(zoned));
      sink.restart(CatalogFixture.VIEWS);
      sink.insert(zoned, 2L, Instant.EPOCH);
      TableLayout layout = sink.insert(naive, 3L, noon);

      assertThat(message).contains("column at changed from timestamp(6) to timestamp_tz(6)");
      assertThat(sink.columns("t")).containsExactly("id", "at_was_timestamp", "at");
      assertThat(sink.state(layout))
          .containsExactly(
              Row.of(1L, noon, null), Row.of(2L, null, Instant.EPOCH), Row.of(3L, noon, null));
      assertThat(sink.db.lines("SELECT id FROM t_history WHERE t_history.at IS NOT NULL"))
          .containsExactly("2");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void severalUnsafeTypesInTheFirstBatchNeedOneStop(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      RowSchema[] schemas = {
        schema("*id:int32", "a:text", "b:date"), schema("*id:int32", "a:bytes", "b:int64")
      };

      sink.obey(() -> sink.prepare(schemas));
      sink.prepare(schemas);

      assertThat(sink.columns("t")).containsExactly("id", "a_was_text", "b_was_date", "a", "b");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void changedKeyStopsUntilTheOldHistoryIsSetAside(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine, CatalogFixture.VIEWS)) {
      RowSchema rekeyed = schema("*id:int32", "*qty:int32", "note:text?");
      sink.insert(FIRST, 1L, 1L, "a");

      String message = sink.obey(() -> sink.prepare(FIRST, rekeyed));
      sink.restart(CatalogFixture.VIEWS);
      sink.prepare(FIRST, rekeyed);
      TableLayout layout = sink.insert(rekeyed, 1L, 2L, "b");

      assertThat(message).contains("the key changed from (id) to (id, qty)");
      assertThat(sink.state(layout)).containsExactly(Row.of(1L, 1L, "a"), Row.of(1L, 2L, "b"));
      assertThat(sink.db.lines("SELECT after_note FROM t_changelog_key1")).containsExactly("a");
      assertThat(layout.project(Schemas.create(FIRST, 5L, 6L, "c")).key())
          .isEqualTo(Row.of(5L, 6L));
      assertThatThrownBy(() -> layout.project(Schemas.delete(schema("*id:int32"), 5L)))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("column qty");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void keyOfAnUnreachableTypeStartsAnew(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      RowSchema byUuid = schema("*id:uuid", "qty:int32", "note:text?");
      UUID id = new UUID(1, 2);
      sink.insert(FIRST, 1L, 1L, "a");

      String message = sink.obey(() -> sink.prepare(byUuid));
      TableLayout layout = sink.insert(byUuid, id, 2L, "b");

      assertThat(message).contains("take a new snapshot");
      assertThat(sink.state(layout)).containsExactly(Row.of(id, 2L, "b"));
      assertThat(sink.db.lines("SELECT note FROM t_key1")).containsExactly("a");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void tableThatGainsAKeyKeepsItsRows(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(schema("id:int32", "qty:int32", "note:text?"), 1L, 1L, "a");

      sink.obey(() -> sink.prepare(FIRST));

      assertThat(sink.state(sink.insert(FIRST, 2L, 2L, "b")))
          .containsExactly(Row.of(1L, 1L, "a"), Row.of(2L, 2L, "b"));
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void withoutEvolutionTheOperatorIsToldWhatToRun(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine, CatalogFixture.NO_DDL)) {
      RowSchema later = schema("*id:int32", "qty:text?", "stock:int32=5");

      assertThat(sink.obey(() -> sink.prepare(FIRST)))
          .contains("CREATE TABLE")
          .doesNotContain("t_changelog");
      sink.insert(FIRST, 1L, 1L, "a");
      assertThat(sink.obey(() -> sink.prepare(later)))
          .contains("lacks column stock", "schema.evolution");
      TableLayout layout = sink.insert(later, 2L, null, 6L);

      assertThat(sink.state(layout))
          .containsExactly(Row.of(1L, "1", "a", 5L), Row.of(2L, null, null, 6L));
      assertThat(sink.db.lines("SELECT after_stock FROM t_changelog ORDER BY id"))
          .containsExactly("5", "6");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void viewsFollowTheColumnsAndTheSetting(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      sink.insert(FIRST, 1L, 1L, "a");
      sink.restart(CatalogFixture.VIEWS);
      sink.prepare(FIRST);
      sink.prepare(schema("*id:int64", "qty:text", "stock:int32=5"));
      assertThat(sink.db.lines("SELECT id, qty, stock, weight FROM t_deltas"))
          .containsExactly("1|1|5|1");

      sink.restart(SchemaOptions.DEFAULTS);
      sink.prepare(FIRST);

      assertThat(sink.session.ddl().viewExists(new TableName(null, "t_deltas"))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void tableOfTheMostColumnsIsMadeAndOneMoreIsRefused(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      int limit = engine == Engine.MYSQL || engine == Engine.MARIADB ? 500 : 790;

      assertThatThrownBy(() -> sink.prepare(wide(limit + 1)))
          .isInstanceOf(OperatorException.class)
          .hasMessageContaining("is " + limit);
      assertThat(sink.prepare(wide(limit)).columns()).hasSize(limit);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void valuesThatAnOperatorConvertedAreNotConvertedAgain(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      RowSchema later =
          schema("*id:int32", "day:timestamp(6)", "price:decimal(32,4)", "note:text?");
      LocalDate day = LocalDate.of(2026, 1, 2);
      sink.insert(
          schema("*id:int32", "day:date", "price:decimal(30,2)"), 1L, day, new BigDecimal("1.50"));
      sink.restart(CatalogFixture.NO_DDL);

      sink.obey(() -> sink.prepare(later));

      assertThat(sink.state(sink.prepare(later)))
          .containsExactly(Row.of(1L, day.atStartOfDay(), new BigDecimal("1.5000"), null));
    }
  }

  private static RowSchema wide(int columns) {
    return schema(
        IntStream.range(0, columns)
            .mapToObj(i -> i == 0 ? "*id:int32" : "c" + i + (i % 2 == 0 ? ":int32?" : ":text?"))
            .toArray(String[]::new));
  }
}
