package io.afterimage.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class PositionTest {
  @Provide
  Arbitrary<long[]> numbers() {
    return Arbitraries.oneOf(Arbitraries.longs(), Arbitraries.of(0L, 9L, 10L, 99L, 100L))
        .array(long[].class)
        .ofMinSize(1)
        .ofMaxSize(4);
  }

  @Property(seed = "4101")
  void textSortsAsTheUnsignedNumbersDo(
      @ForAll("numbers") long[] one, @ForAll("numbers") long[] other) {
    assertThat(Integer.signum(Position.of(one).text().compareTo(Position.of(other).text())))
        .isEqualTo(Integer.signum(Arrays.compareUnsigned(one, other)));
  }

  @Property(seed = "4104")
  void partsAreReadBackAsWritten(@ForAll("numbers") long[] rank, @ForAll long generation) {
    Position position = Position.of(7, generation).then(Position.of(rank));

    assertThat(position.epoch()).isEqualTo(7);
    assertThat(position.generation()).isEqualTo(generation);
    assertThat(position.rank()).isEqualTo(Position.of(rank));
    assertThat(position.inFirstGeneration()).isEqualTo(Position.of(7, 0).then(Position.of(rank)));
  }

  @Test
  void changeThatCommittedLaterRanksHigherDespiteItsLowerLsn() {
    Position first = SourcePosition.ofLsn(200, 90L).rank(Op.DELETE);
    Position second = SourcePosition.ofLsn(100, 250L).rank(Op.CREATE);

    assertThat(second).isGreaterThan(first);
  }

  @Test
  void readGoesBeforeAStreamedChangeOfTheSameLsn() {
    SourcePosition position = SourcePosition.ofLsn(100, null);

    assertThat(position.rank(Op.READ)).isLessThan(position.rank(Op.DELETE));
  }

  @Test
  void identityDoesNotDependOnTheLastCommit() {
    assertThat(SourcePosition.ofLsn(100, 250L).identity(Op.UPDATE))
        .isEqualTo(SourcePosition.ofLsn(100, 0L).identity(Op.UPDATE))
        .isNotEqualTo(SourcePosition.ofLsn(100, 250L).identity(Op.DELETE));
  }
}
