package io.afterimage.cases;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that a replay cannot write when they come. */
class WaitingTest {
  private static final String SMALL = " --set=batch.max.bytes=10000";
  private static final String FAMILY =
      Stream.concat(
              IntStream.rangeClosed(1, 100).mapToObj(id -> create(id, row("id", id, "up", 500))),
              Stream.of(
                  create(1, row("id", 1, "up", 1)).table("other"),
                  create(500, row("id", 500, "up", null))))
          .map(TestEvent::toJson)
          .collect(Collectors.joining("\n"));

  @TempDir Path folder;

  @Test
  void childrenWaitForTheirParentWithinASmallHeap() {
    Case.of("bounds/children-before-their-parent").holdsOn(Engine.POSTGRESQL);
  }

  @Test
  void fileIsReadAgainForChildrenThatFoundNoRoom() throws IOException {
    try (TestDatabase database = tree()) {
      String out = Cli.on(database.url(), "replay " + file() + SMALL).success();

      assertThat(out).contains("Replayed 102 records: 102 changes applied");
      assertThat(database.lines("SELECT id FROM t")).hasSize(101);
    }
  }

  @Test
  void pipeThatWouldHaveToBeReadAgainIsRefused() {
    try (TestDatabase database = tree()) {
      Cli cli = Cli.on(database.url(), "replay -" + SMALL, FAMILY);

      assertThat(cli.status()).isEqualTo(1);
      assertThat(cli.err()).contains("Save the events to a file");
    }
  }

  @Test
  void parkedTableFailsAReplayOnceTheOthersAreWritten() throws IOException {
    try (TestDatabase database = Engine.SQLITE.create()) {
      database.execute("CREATE TABLE t (id bigint PRIMARY KEY, up bigint CHECK (up < 0))");

      Cli cli = Cli.on(database.url(), "replay " + file() + SMALL + " --set=failure.scope=table");

      assertThat(cli.status()).isEqualTo(1);
      assertThat(cli.err()).contains("events.jsonl:1: Cannot write the record");
      assertThat(database.lines("SELECT id FROM other")).containsExactly("1");
    }
  }

  private Path file() throws IOException {
    return Files.writeString(folder.resolve("events.jsonl"), FAMILY);
  }

  private static TestDatabase tree() {
    TestDatabase database = Engine.POSTGRESQL.create();
    database.execute("CREATE TABLE t (id bigint PRIMARY KEY, up bigint REFERENCES t)");
    return database;
  }
}
