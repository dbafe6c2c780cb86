package io.afterimage.verify;

import io.afterimage.error.OperatorException;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.Session;
import io.afterimage.types.ValueEquality;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A state table and the source's tables that feed it, while both may be changing.
 *
 * @param allShards whether no other table feeds it, so that a row in none of these is extra
 * @param maxLag how long a row may differ before it is reported
 */
record TablePair(
    Session destination,
    TableLayout layout,
    List<SourceTable> sources,
    boolean allShards,
    Duration maxLag,
    Findings findings,
    LongConsumer progress) {

  ValueEquality equality() {
    return sources.get(0).equality(layout);
  }

  static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OperatorException("The comparison with the source was interrupted.");
    }
  }
}
