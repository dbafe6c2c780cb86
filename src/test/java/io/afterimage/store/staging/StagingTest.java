package io.afterimage.store.staging;

import static io.afterimage.testkit.SourceDatabase.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.Change;
import io.afterimage.change.TransactionMetadata;
import io.afterimage.testkit.SourceDatabase;
import io.afterimage.types.Bytes;
import io.afterimage.types.Column;
import io.afterimage.types.Interval;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StagingTest {
  /** The literal is what release 0.1.0 stores. */
  @Test
  void aChangeStagedBeforeAnUpgradeKeepsItsId() {
    Object[] key = {
      1L,
      "é",
      null,
      new BigDecimal("1.50"),
      LocalDate.of(2026, 1, 2),
      new Bytes(new byte[] {1, -1}),
      Arrays.asList(new Interval(1, 2, 3), null)
    };
    Column[] columns =
        IntStream.range(0, key.length)
            .mapToObj(i -> column("k" + i, Type.of(Kind.UNKNOWN)))
            .toArray(Column[]::new);
    Change change = new SourceDatabase().table("t", key.length, columns).put(key);

    assertThat(Staging.idOf(change, new TransactionMetadata("7", "t", 3)))
        .isEqualTo("a3.i879927796");
  }
}
