package io.afterimage.verify;

import io.afterimage.store.keyless.KeylessChangelog;
import io.afterimage.store.keyless.SpillingGrouper;
import io.afterimage.store.table.RowDifference;
import io.afterimage.types.Row;
import io.afterimage.types.ValueEquality;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Counts the copies of each row on both sides. With no key a row cannot be looked up, so looking
 * again means counting everything again, and a row is reported if it differed both times.
 */
final class KeylessComparison {
  private static final int MOST_SUSPECTS = 100_000;
  private static final Row IN_SOURCE = Row.of(true);
  private static final Row IN_STATE = Row.of(false);

  private final TablePair sides;
  private final ValueEquality equality;

  KeylessComparison(TablePair sides) {
    this.sides = sides;
    equality = sides.likeness();
  }

  void run() throws SQLException {
    Set<Integer> suspects = new HashSet<>();
    count(
        sides.findings()::checked,
        difference -> {
          if (suspects.size() < MOST_SUSPECTS) {
            suspects.add(equality.identity(difference.id()).hashCode());
          }
        });
    if (suspects.isEmpty()) {
      return;
    }
    TablePair.pause(sides.patience());
    count(
        rows -> {},
        difference -> {
          if (suspects.size() == MOST_SUSPECTS
              || suspects.contains(equality.identity(difference.id()).hashCode())) {
            sides.findings().add(difference);
          }
        });
  }

  private void count(LongConsumer sourceRows, Consumer<RowDifference> to) throws SQLException {
    try (SpillingGrouper heaps = new SpillingGrouper(equality)) {
      for (SourceTable source : sides.sources()) {
        source.forEachRow(
            row -> {
              heaps.add(row, IN_SOURCE);
              sourceRows.andThen(sides.progress()).accept(1);
            });
      }
      sides.read(
          () -> {
            KeylessChangelog.forEachRow(
                sides.destination(), sides.layout().state(), row -> heaps.add(row, IN_STATE));
            return true;
          });
      heaps.forEach(
          heap -> {
            long lacking =
                heap.stream().mapToLong(item -> item.note().equals(IN_SOURCE) ? 1 : -1).sum();
            if (lacking > 0 || (lacking < 0 && sides.whole())) {
              to.accept(RowDifference.ofCopies(heap.get(0).row(), lacking));
            }
          });
    }
  }
}
