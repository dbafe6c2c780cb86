package io.afterimage.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.change.SourceMetadata;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LagTest {
  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "1000, 1420, 1500, 420, 500, 0,",
        "1000, 700, 1500, -300, 500, 300, the source connector's clock is behind the source database's",
        "1000, 1420, 1100, 420, 100, 320, the sink worker's clock is behind the source connector's",
        "1000, , 900, , -100, 100, the sink worker's clock is behind the source database's",
        ", , 900, , , 0,",
      })
  void aLagKeepsItsSignAndNamesTheClockThatIsBehind(
      @Nullable Long committed,
      @Nullable Long captured,
      long written,
      @Nullable Long capture,
      @Nullable Long endToEnd,
      long behind,
      @Nullable String clock) {
    Lag lag = Lag.of(new SourceMetadata(null, committed, captured, null), written);

    assertThat(lag.captureMs()).isEqualTo(capture);
    assertThat(lag.endToEndMs()).isEqualTo(endToEnd);
    assertThat(lag.clockBehindMs()).isEqualTo(behind);
    assertThat(lag.clockBehind()).isEqualTo(clock);
  }
}
