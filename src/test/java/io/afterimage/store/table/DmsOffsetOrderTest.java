package io.afterimage.store.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A message with no time is stored as format 1 stored them all. */
class DmsOffsetOrderTest {
  private static final String TIME = "\"timestamp\":\"2026-09-01T10:00:00Z\",";

  @AutoClose private final TestDatabase db = Engine.SQLITE.create();

  @Test
  void tableThatWasBegunByOffsetKnowsItsMessagesAgainAndIsTruncated() {
    replay(message(0, 0, "", "insert"));
    replay(message(0, 0, TIME, "insert"));
    assertThat(db.lines("SELECT op FROM dms_changelog")).containsExactly("c");

    replay(message(0, 1, TIME, "truncate-table"));
    assertThat(db.lines("SELECT id FROM dms")).isEmpty();
    Cli.on(db.url(), "status --check").success();
  }

  @Test
  void truncateOnAnotherPartitionMakesSuchATableSuspect() {
    replay(message(0, 0, "", "insert"));
    replay(message(1, 0, TIME, "truncate-table"));

    assertThat(db.lines("SELECT reason FROM afterimage_suspects"))
        .containsExactly("partitions_apart");
  }

  private void replay(String line) {
    Cli.on(db.url(), "replay - --set=primary.key.fields=id", line).success();
  }

  private static String message(int partition, int offset, String time, String operation) {
    return """
        {"topic":"dms","partition":%d,"offset":%d,"key":null,"value":{"data":{"id":1,"qty":2},
        "metadata":{%s"operation":"%s","schema-name":"app","table-name":"stock"}}}"""
        .formatted(partition, offset, time, operation);
  }
}
