package io.afterimage.cases;

import io.afterimage.testkit.Engine;
import org.junit.jupiter.api.Test;

/** What a batch reads back from the database fits a small heap. */
class HeapTest {
  @Test
  void smallUpdatesOfLargeRows() {
    Case.of("bounds/placeholders-for-large-values").holdsOn(Engine.SQLITE);
  }

  @Test
  void lateEventInALongHistory() {
    Case.of("bounds/late-event-in-long-history").holdsOn(Engine.SQLITE);
  }
}
