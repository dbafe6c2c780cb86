package io.afterimage.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest {
  private static final List<Type> TYPES =
      Stream.concat(
              Arrays.stream(Kind.values()).filter(kind -> kind != Kind.ARRAY).map(Type::of),
              Stream.of(
                      "decimal(6,2)",
                      "decimal(*,4)",
                      "decimal(3,-2)",
                      "text(5)",
                      "time(3)",
                      "int32[]",
                      "text[][]")
                  .map(Types::parse))
          .toList();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int32        | int64        | int64
          int16        | float32      | float32
          int32        | float32      | float64
          int64        | float64      | decimal
          int32        | decimal(6,2) | decimal(12,2)
          decimal(9,1) | decimal(6,4) | decimal(12,4)
          decimal(*,2) | decimal(6,4) | decimal(*,4)
          text(5)      | text(9)      | text(9)
          int32        | text(5)      | text
          date         | timestamp(3) | timestamp(3)
          unknown[]    | uuid[]       | uuid[]
          timestamp(6) | timestamp_tz |
          text         | bytes        |
          int64        | timestamp(6) |
          """)
  void widensToTheNarrowestTypeThatHoldsBoth(String a, String b, @Nullable String both) {
    assertThat(Types.widen(Types.parse(a), Types.parse(b)).map(Types::name))
        .isEqualTo(Optional.ofNullable(both));
  }

  @Test
  void wideningIgnoresOrderAndSettlesAtOnce() {
    for (Type a : TYPES) {
      for (Type b : TYPES) {
        Optional<Type> both = Types.widen(a, b);
        assertThat(Types.widen(b, a)).isEqualTo(both);
        both.ifPresent(wide -> assertThat(Types.widen(wide, a)).as("%s, %s", a, b).contains(wide));
      }
    }
  }

  @Test
  void everyTypeIsReadBackFromItsName() {
    assertThat(TYPES.stream().map(Types::name).map(Types::parse)).containsExactlyElementsOf(TYPES);
  }

  @Test
  void valuesKeepTheirMeaningInAWiderType() {
    assertThat(convert(7L, "int32", "decimal(12,2)")).isEqualTo(new BigDecimal("7.00"));
    assertThat(convert(0.1, "float64", "decimal")).isEqualTo(new BigDecimal("0.1"));
    assertThat(convert(Float.NaN, "float32", "decimal")).isEqualTo(Double.NaN);
    assertThat(convert(LocalDate.MAX, "date", "timestamp")).isEqualTo(LocalDateTime.MAX);
    assertThat(convert(Duration.ofMillis(-90_000_500), "elapsed", "text")).isEqualTo("-25:00:00.5");
    assertThat(convert(Arrays.asList("a\"\n", null), "text[]", "json"))
        .isEqualTo("[\"a\\\"\\n\",null]");
    assertThat(convert(Missing.UNCHANGED, "json", "text")).isEqualTo(Missing.UNCHANGED);
  }

  private static @Nullable Object convert(Object value, String from, String to) {
    return Conversion.widen(value, Types.parse(from), Types.parse(to));
  }
}
