package io.afterimage.schema;

import static io.afterimage.testkit.Schemas.schema;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.definition.DefaultJson;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Schemas;
import io.afterimage.types.Bytes;
import io.afterimage.types.Interval;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import io.afterimage.types.ValueEquality;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ProjectionTest {
  @Test
  void changeOfTheTablesOwnSchemaIsNotCopied() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.SQLITE)) {
      RowSchema schema = schema("*id:int32", "v:text?");
      Change change = Schemas.create(schema, 1L, "a");

      assertThat(sink.prepare(schema("*id:int64", "v:text?"), schema).project(change))
          .isSameAs(change);
    }
  }

  @Test
  void valuesAreReorderedAndConvertedWhileMissingOnesPassThrough() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.SQLITE)) {
      RowSchema old = schema("body:json", "n:int32", "*b:int32", "*a:int32");
      TableLayout layout =
          sink.prepare(schema("*a:text", "*b:int32", "n:text", "body:text", "x:date?"), old);

      Change fitted = layout.project(Schemas.create(old, Missing.UNCHANGED, 3L, 2L, 1L));

      assertThat(fitted.key()).isEqualTo(Row.of("1", 2L));
      assertThat(fitted.after()).isEqualTo(Row.of("1", 2L, "3", Missing.UNCHANGED, Missing.ABSENT));
    }
  }

  @Test
  void equalDecimalKeysComeOutEqual() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.SQLITE)) {
      RowSchema schema = schema("*id:decimal", "v:text?");
      TableLayout layout = sink.prepare(schema);

      Change created = layout.project(Schemas.create(schema, new BigDecimal("100.00"), "a"));
      Change deleted =
          layout.project(Schemas.delete(schema("*id:decimal"), new BigDecimal("1E+2")));

      assertThat(created.key()).isEqualTo(deleted.key()).isEqualTo(Row.of(new BigDecimal("100")));
    }
  }

  @Test
  void keyWithNoSchemaIsReadAsTheRowsKeyAndChangesNoColumn() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.SQLITE)) {
      TableLayout layout =
          sink.prepare(
              schema(
                  "*n:int32",
                  "*u:uuid",
                  "*d:date",
                  "*t:timestamp(6)",
                  "*m:decimal(6,2)",
                  "v:text"));
      RowSchema untyped =
          Schemas.inferred("*n:int64", "*u:text", "*d:int64", "*t:int64", "*m:text");
      UUID id = new UUID(1, 2);

      assertThat(sink.prepare(untyped)).isSameAs(layout);
      assertThat(
              layout
                  .project(Schemas.delete(untyped, 7L, id.toString(), 1L, 1_000_000L, "AJY="))
                  .key())
          .isEqualTo(
              Row.of(
                  7L,
                  id,
                  LocalDate.of(1970, 1, 2),
                  LocalDateTime.parse("1970-01-01T00:00:01"),
                  new BigDecimal("1.50")));
    }
  }

  @Test
  void storedRowTakesTodaysTypesAndLaterDefaults() throws SQLException {
    try (CatalogFixture sink = new CatalogFixture(Engine.SQLITE)) {
      TableLayout layout = sink.prepare(schema("*id:int32"), schema("*id:text", "stock:int32=5"));

      assertThat(layout.refit(List.of(Types.parse("int32")), Row.of(1L)))
          .isEqualTo(Row.of("1", 5L));
    }
  }

  @Test
  void defaultOfEveryKindSurvivesTheCatalog() {
    List<Object> pairs =
        List.of(
            "boolean",
            true,
            "int64",
            -1L,
            "float32",
            0.1f,
            "float64",
            Double.NaN,
            "decimal",
            new BigDecimal("1.50"),
            "decimal",
            Double.NEGATIVE_INFINITY,
            "text",
            "",
            "bytes",
            new Bytes(new byte[] {0, -1}),
            "date",
            LocalDate.MAX,
            "time",
            Duration.ofHours(24),
            "time_tz",
            OffsetTime.parse("01:02+03:00"),
            "timestamp",
            LocalDateTime.MIN,
            "timestamp_tz",
            Instant.MAX,
            "interval",
            new Interval(1, -2, 3),
            "uuid",
            new UUID(1, 2),
            "text[]",
            Arrays.asList("a", null));
    for (int i = 0; i < pairs.size(); i += 2) {
      Type type = Types.parse((String) pairs.get(i));
      assertThat(DefaultJson.read(type, DefaultJson.write(type, pairs.get(i + 1))))
          .isEqualTo(pairs.get(i + 1));
    }
  }

  @Test
  void jsonIsTheSameWhateverItsSpelling() {
    Type json = Types.parse("json");

    assertThat(
            ValueEquality.sameOnceStored(json, "{\"a\":1.0,\"b\":[2]}", "{\"b\": [2], \"a\": 1}"))
        .isTrue();
    assertThat(ValueEquality.sameOnceStored(json, "[1,2]", "[2,1]")).isFalse();
    assertThat(ValueEquality.sameOnceStored(json, "0.10000000000000000001", "0.1")).isFalse();
    assertThat(ValueEquality.sameOnceStored(Types.parse("text"), "[1, 2]", "[1,2]")).isFalse();
  }
}
