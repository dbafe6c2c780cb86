package io.afterimage.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.dialect.RandomValues;
import io.afterimage.testkit.Engine;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowSerializerTest {
  @Provide
  Arbitrary<Row> rows() {
    return new RandomValues(Engine.SQLITE).rows(RandomValues.TYPES);
  }

  @Property(tries = 200, seed = "4101")
  void valuesOfEveryTypeComeBackUnchanged(@ForAll("rows") Row values) {
    Row nested = Row.of(values, null, Missing.ABSENT, Missing.UNCHANGED);

    assertThat(RowSerializer.unpack(RowSerializer.pack(nested))).isEqualTo(nested);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 9_999, 10_000, 10_001, 40_000})
  void textOfAnyLengthComesBackUnchanged(int owls) {
    Row row = Row.of("🦉".repeat(owls), "\0" + "🦉".repeat(owls));

    assertThat(RowSerializer.unpack(RowSerializer.pack(row))).isEqualTo(row);
  }
}
