package io.afterimage.store.keyless;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.schema.layout.Equalities;
import io.afterimage.sql.SqlColumn;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillingGrouperTest {
  @ParameterizedTest
  @ValueSource(longs = {1 << 20, 20_000, 2_000})
  void rowsThatMeanTheSameMeetHoweverLittleMemoryThereIs(long memoryBytes) throws SQLException {
    SqlColumn json = new SqlColumn("doc", Type.of(Kind.JSON), "json");
    List<List<Row>> notes = new ArrayList<>();
    try (SpillingGrouper heaps =
        new SpillingGrouper(Equalities.of(List.of(0), List.of(List.of(json))), memoryBytes, 0)) {
      for (String spelling : List.of("{\"a\":%d,\"b\":1}", "{ \"b\": 1.0, \"a\": %d }")) {
        for (long i = 0; i < 1000; i++) {
          heaps.add(Row.of(spelling.formatted(i)), Row.of(i));
        }
      }
      heaps.forEach(heap -> notes.add(heap.stream().map(SpillingGrouper.NotedRow::note).toList()));
    }
    assertThat(notes)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 1000)
                .mapToObj(i -> List.of(Row.of((long) i), Row.of((long) i)))
                .toList());
  }
}
