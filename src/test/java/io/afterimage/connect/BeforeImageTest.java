package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static io.afterimage.testkit.TestEvent.truncate;
import static io.afterimage.testkit.TestEvent.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BeforeImageTest {
  @Test
  void missingAndMadeUpImagesAreRestored() {
    assertThat(log(create(1, n(5)), update(2, null, n(6)), delete(3, n(0))))
        .containsExactly("c|null|null|5", "u|restored|5|6", "d|restored|6|null");
  }

  @Test
  void blankImageThatWasTheRealRowCountsAsTheEvents() {
    assertThat(log(create(1, n(0)), delete(2, n(0))))
        .containsExactly("c|null|null|0", "d|event|0|null");
  }

  @Test
  void withNoHistoryTheImageIsUnknownAndNothingMadeUpIsStored() {
    assertThat(log(delete(3, n(0)))).containsExactly("d|unknown|null|null");
  }

  @Test
  void lateEventRepairsTheImageAfterIt() {
    assertThat(log(create(1, n(5)), update(3, null, n(7)), update(2, null, n(6))))
        .containsExactly("c|null|null|5", "u|restored|5|6", "u|restored|6|7");
  }

  @Test
  void secondReadShowsTheRowThatItReplaces() {
    assertThat(log(read(1, n(5)), read(2, n(6))))
        .containsExactly("r|null|null|5", "r|restored|5|6");
  }

  @Test
  void lateTruncateTakesBackAnImageRestoredAcrossIt() {
    assertThat(log(create(1, n(5)), create(3, n(6)), truncate(2)))
        .containsExactly("c|null|null|5", "t|null|null|null", "c|null|null|6");
  }

  private static List<String> log(TestEvent... events) {
    try (TestDatabase database = Engine.SQLITE.create();
        TestSink sink = TestSink.start(database)) {
      sink.writeEach(events);
      return database.lines(
          "SELECT op, before_origin, before_n, after_n FROM t_changelog ORDER BY position");
    }
  }

  private static Map<String, Object> n(int value) {
    return row("id", 1, "n", value);
  }
}
