package io.afterimage.schema.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.sql.SqlColumn;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.ValueEquality;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ValueEqualityTest {
  private static final Type TEXT = Type.of(Kind.TEXT);

  @Test
  void arraysThatDifferAreNeverAlike() {
    List<Object> oneNull = Arrays.asList((Object) null);
    assertAllDiffer(
        likeness(Type.arrayOf(TEXT), "text[]"),
        List.of(),
        oneNull,
        Arrays.asList(null, null),
        List.of(""),
        List.of("-"),
        List.of("a", "b"),
        List.of("a,1:b"));
    assertAllDiffer(
        likeness(Type.arrayOf(Type.arrayOf(TEXT)), "text[]"),
        List.of(),
        oneNull,
        List.of(List.of()),
        List.of(oneNull));
  }

  @Test
  void onlySpacesArePadding() {
    assertAllDiffer(likeness(TEXT, "character(3)"), "a", "a\t", "a\n", " a");
    assertThat(likeness(TEXT, "character(3)").differences(Row.of("a"), Row.of("a  "))).isEmpty();
    assertThat(
            likeness(Type.arrayOf(TEXT), "character(3)[]")
                .differences(Row.of(List.of("a", "b")), Row.of(List.of("a  ", "b  "))))
        .isEmpty();
  }

  @Test
  void whatFollowsAJsonValueCounts() {
    assertAllDiffer(
        likeness(Type.of(Kind.JSON), "text"), "{}", "{} x", "1", "1 2", "", " ", "null");
  }

  private static ValueEquality likeness(Type type, String sqlType) {
    return Equalities.of(List.of(0), List.of(List.of(new SqlColumn("c", type, sqlType))));
  }

  private static void assertAllDiffer(ValueEquality equality, Object... values) {
    assertThat(Stream.of(values).map(value -> equality.identity(Row.of(value))))
        .doesNotHaveDuplicates();
  }
}
