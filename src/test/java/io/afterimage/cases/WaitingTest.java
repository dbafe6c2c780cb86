package io.afterimage.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that a replay cannot write when they come. */
class WaitingTest {
  private static final String SMALL = " --set=batch.max.bytes=10000";
  private static final String EVENT =
      """
      {"topic":"%s","key":{"id":%d},"value":{"op":"c","source":{"lsn":%2$d},"after":{"id":%2$d,"up":%s}}}
      """;
  private static final String FAMILY =
      IntStream.rangeClosed(1, 100)
              .mapToObj(id -> EVENT.formatted("t", id, 500))
              .collect(Collectors.joining())
          + EVENT.formatted("other", 1, 1)
          + EVENT.formatted("t", 500, null);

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
