package io.afterimage.schema;

import static io.afterimage.testkit.Schemas.inferred;
import static io.afterimage.testkit.Schemas.schema;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.RowSchema;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Schemas;
import io.afterimage.types.Bytes;
import io.afterimage.types.Conversion;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import io.afterimage.types.ValueEquality;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A database must convert what it stores exactly as later events of the old type are converted. */
class RetypeTest {
  private record Retype(String from, String to, Object value) {
    Type wider() {
      return Types.widen(Types.parse(from), Types.parse(to)).orElseThrow();
    }

    Object converted(Engine engine) {
      Object converted = requireNonNull(Conversion.widen(value, Types.parse(from), wider()));
      // MySQL's BIT is a number, which always has all its digits.
      return wider().kind() == Kind.BITS && (engine == Engine.MYSQL || engine == Engine.MARIADB)
          ? "0".repeat(wider().precision() - converted.toString().length()) + converted
          : converted;
    }
  }

  private static final LocalDateTime MOMENT = LocalDateTime.parse("2026-03-04T05:06:07.250");

  private static final List<Retype> KEYS =
      List.of(
          new Retype("int16", "int64", -7L),
          new Retype("int32", "text", -7L),
          new Retype("int32", "decimal(12,2)", 70L),
          new Retype("int64", "decimal(30,2)", Long.MAX_VALUE),
          new Retype("int64", "decimal", 700L),
          new Retype("decimal(6,2)", "decimal(14,4)", new BigDecimal("1.50")),
          new Retype("decimal(6,2)", "decimal(30,4)", new BigDecimal("1.50")),
          new Retype("decimal(30,2)", "decimal(32,4)", new BigDecimal("1.50")),
          new Retype("decimal(6,2)", "decimal", new BigDecimal("10.50")),
          new Retype("decimal(6,2)", "text", new BigDecimal("0.50")),
          new Retype("text(5)", "text", "Ab "),
          new Retype("uuid", "text", new UUID(0xabcdefL, 2)),
          new Retype("date", "text", LocalDate.of(2026, 3, 4)),
          new Retype("date", "timestamp(6)", LocalDate.of(2026, 3, 4)),
          new Retype("timestamp(3)", "timestamp(6)", MOMENT),
          new Retype("timestamp(6)", "timestamp(9)", MOMENT),
          new Retype("timestamp(6)", "text", MOMENT),
          new Retype("boolean", "int16", true),
          new Retype("bytes(2)", "bytes", new Bytes(new byte[] {0, -1})));

  private static final List<Retype> OTHERS =
      List.of(
          new Retype("boolean", "text", true),
          new Retype("boolean", "bits(4)", true),
          new Retype("boolean", "json", true),
          new Retype("boolean", "decimal(5,2)", true),
          new Retype("int16", "float32", 300L),
          new Retype("int32", "float64", 2_000_000_001L),
          new Retype("int64", "float64", Long.MAX_VALUE),
          new Retype("int64", "json", 7L),
          new Retype("float32", "float64", 0.375f),
          new Retype("float32", "decimal(5,2)", 0.1f),
          new Retype("float64", "int64", 0.1 + 0.2),
          new Retype("float64", "text", 1.5),
          new Retype("float64", "json", 1.5),
          new Retype("decimal(6,2)", "json", new BigDecimal("1.50")),
          new Retype("time(6)", "elapsed(6)", Duration.ofMillis(3_723_500)),
          new Retype("time(6)", "interval", Duration.ofMillis(3_723_500)),
          new Retype("time(6)", "time(9)", Duration.ofMillis(3_723_500)),
          new Retype("time(6)", "text", Duration.ofMinutes(62)),
          new Retype("elapsed(6)", "interval", Duration.ofHours(-100)),
          new Retype("time_tz(6)", "text", OffsetTime.parse("05:06:07+02:00")),
          new Retype("timestamp_tz(6)", "text", Instant.parse("2026-03-04T05:06:00Z")),
          new Retype("timestamp_tz(6)", "timestamp_tz(9)", Instant.parse("2026-03-04T05:06:00.5Z")),
          new Retype("bits(4)", "bits(8)", "0101"),
          new Retype("bits(4)", "text", "0101"),
          new Retype("json", "text", "[1]"),
          new Retype("xml", "text", "<a>b</a>"),
          new Retype("int32[]", "int64[]", Arrays.asList(1L, null)),
          new Retype("int32[]", "text[]", Arrays.asList(1L, null)),
          new Retype("int64[]", "float64[]", List.of(1L, 2L)),
          new Retype("unknown[]", "int64[]", List.of()),
          new Retype("text[]", "json", List.of("a\"b", "c")),
          new Retype("int32[]", "text", List.of(1L, 2L)));

  @ParameterizedTest
  @EnumSource(Engine.class)
  void oldKeysAreFoundUnderTheirNewType(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      SoftAssertions softly = new SoftAssertions();
      for (Retype key : KEYS) {
        String table = "t" + KEYS.indexOf(key);
        RowSchema old = schema("*id:" + key.from(), "n:int32");
        sink.insert(sink.prepare(table, old), old, key.value(), 1L);

        TableLayout layout = sink.prepare(table, schema("*id:" + key.to(), "n:int32"));

        List<Row> keys = List.of(layout.project(Schemas.create(old, key.value(), 1L)).key());
        List<Row> found = new ArrayList<>();
        sink.session.beginSnapshot();
        sink.session.lookup(layout.state(), keys, (row, index) -> found.add(row));
        sink.session.lookup(layout.log(), keys, (row, index) -> found.add(row));
        sink.session.rollback();
        softly.assertThat(found).as("%s", key).hasSize(2);
      }
      softly.assertAll();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void storedValuesAreConvertedLikeThoseOfOldEvents(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      SoftAssertions softly = new SoftAssertions();
      for (Retype each : Stream.concat(KEYS.stream(), OTHERS.stream()).toList()) {
        String table = "t" + Integer.toHexString((each.from() + each.to()).hashCode());
        RowSchema old = schema("*id:int32", "v:" + each.from() + "?");
        TableLayout narrow = sink.insert(sink.prepare(table, old), old, 1L, each.value());
        sink.insert(narrow, old, 2L, null);
        softly
            .assertThatCode(
                () -> {
                  TableLayout layout =
                      sink.prepare(table, schema("*id:int32", "v:" + each.to() + "?"));

                  List<Row> rows = sink.state(layout);
                  Object stored = rows.get(0).get(1);
                  softly
                      .assertThat(
                          ValueEquality.sameOnceStored(
                              each.wider(), stored, each.converted(engine)))
                      .as("%s is stored as %s", each, stored)
                      .isTrue();
                  softly.assertThat(rows.get(1).get(1)).as("NULL in %s", each).isNull();
                })
            .as("%s", each)
            .doesNotThrowAnyException();
        sink.session.rollback();
      }
      softly.assertAll();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void unknownColumnTakesAnyFirstType(Engine engine) throws Exception {
    try (CatalogFixture sink = new CatalogFixture(engine)) {
      List<String> types =
          Stream.concat(KEYS.stream(), OTHERS.stream()).map(Retype::from).distinct().toList();
      List<String> unknown = new ArrayList<>(List.of("*id:int64"));
      List<String> known = new ArrayList<>(unknown);
      for (String type : types) {
        unknown.add("c" + known.size() + ":unknown?");
        known.add("c" + known.size() + ":" + type + "?");
      }
      Object[] nulls = new Object[unknown.size()];
      nulls[0] = 1L;
      sink.insert(inferred(unknown.toArray(String[]::new)), nulls);

      TableLayout layout = sink.prepare(schema(known.toArray(String[]::new)));

      assertThat(layout.state().columns().stream().skip(1).map(c -> Types.name(c.type())))
          .containsExactlyElementsOf(types);
      assertThat(sink.state(layout)).containsExactly(Row.of(nulls));
    }
  }
}
