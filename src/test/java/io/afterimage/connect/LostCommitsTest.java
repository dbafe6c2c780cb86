package io.afterimage.connect;

import static io.afterimage.testkit.TestEvent.create;
import static io.afterimage.testkit.TestEvent.delete;
import static io.afterimage.testkit.TestEvent.read;
import static io.afterimage.testkit.TestEvent.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.cli.Cli;
import io.afterimage.testkit.Backup;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.RandomSource;
import io.afterimage.testkit.Seeds;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.TestEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A database that goes back in time, as after a failover to a standby that lagged. */
@ExtendWith(Seeds.class)
class LostCommitsTest {
  private static final TopicPartition T = new TopicPartition("t", 0);
  private static final String IDS = "SELECT id FROM t ORDER BY id";
  private static final String MARKS = "SELECT reason FROM afterimage_suspects";

  @ParameterizedTest
  @EnumSource(Engine.class)
  void runningTaskReadsAgainWhatWasLostBeforeItWritesOn(Engine engine) {
    try (TestDatabase database = engine.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1), insert(2)).drain();
      Backup standby = Backup.of(database);
      worker.produce(delete(10, row("id", 1, "v", 1)), insert(11)).drain();

      standby.restore();
      worker.produce(insert(12)).drain();

      assertThat(database.lines(IDS)).containsExactly("2", "11", "12");
      assertThat(database.lines(MARKS)).isEmpty();
    }
  }

  @Test
  void startingTaskReadsAgainThoughNoRecordComes() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).drain();
      Backup backup = Backup.of(database);
      worker.produce(insert(2), insert(3)).produceFiltered(T).drain();

      worker.restart(backup::restore);
      worker.drain();

      assertThat(database.lines(IDS)).containsExactly("1", "2", "3");
      worker.status("--check").success();
    }
  }

  @Test
  void tableIsSuspectUntilItHasCaughtUpAlsoUnderTheNextTask() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).drain();
      Backup backup = Backup.of(database);
      worker.produce(insert(2), insert(3), insert(4)).drain();

      worker.restart(backup::restore);
      worker.recordsPerPoll = 1;
      worker.pollUntil(
          () -> {
            worker.commit();
            return worker.committed(T) == 2;
          });
      assertThat(database.lines(MARKS)).containsExactly("lost_commits");

      worker.restart(() -> {});
      worker.drain();
      assertThat(database.lines(IDS)).hasSize(4);
      assertThat(database.lines(MARKS)).isEmpty();
    }
  }

  @Test
  void recordsThatLandedBehindAnOrphanAreReadAgainToo() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database, "flush.retry.delay.ms=60000")) {
      worker.produce(insert(1)).drain();
      database.execute("CREATE UNIQUE INDEX one_each ON t (v)");
      worker.produce(create(2, row("id", 2, "v", 1)), insert(3));
      worker.pollUntil(() -> database.lines(IDS).size() == 2);
      worker.commit();
      Backup standby = Backup.of(database);
      worker.produce(insert(4)).pollUntil(() -> database.lines(IDS).size() == 3);

      standby.restore();
      worker.produce(delete(5, row("id", 1, "v", 1))).drain();

      assertThat(database.lines(IDS)).containsExactly("2", "3", "4");
    }
  }

  @Test
  void tableStaysSuspectWhereKafkaHasLostTheRecordsUntilASnapshotSweepsIt() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database, "snapshot.sweep=true")) {
      worker.produce(insert(1)).drain();
      Backup backup = Backup.of(database);
      worker.produce(insert(2), insert(3)).drain();
      worker.deleteBelow(T, 3);

      worker.restart(backup::restore);
      worker.pollUntil(() -> !database.lines(MARKS).isEmpty());
      assertThat(worker.status("--check").out()).contains("t: suspect, lost_commits");

      worker.produce(insert(4)).drain();
      assertThat(database.lines(MARKS)).containsExactly("records_gone");

      // A snapshot from before the loss was found may itself have lost reads.
      worker.produce(read(50, row("id", 4, "v", 4)).endingSnapshot()).drain();
      assertThat(database.lines(MARKS)).containsExactly("records_gone");

      long now = System.currentTimeMillis();
      worker.produce(read(60, row("id", 2, "v", 2)).at(now).endingSnapshot()).drain();
      assertThat(database.lines(MARKS)).isEmpty();
    }
  }

  @Test
  void gapsInTheOffsetsAreNoSignOfALoss() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).produceFiltered(T).drain();
      Backup backup = Backup.of(database);
      worker.restart(() -> worker.delivered = 0);
      worker.produceFiltered(T).produce(insert(2)).drain();
      assertThat(worker.delivered).isEqualTo(1);

      worker.restart(backup::restore);
      worker.drain();

      assertThat(database.lines(IDS)).containsExactly("1", "2");
      assertThat(database.lines(MARKS)).isEmpty();
    }
  }

  @Test
  void storedOffsetNeverMakesATaskSkip() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1), insert(2)).drain();

      worker.restart(() -> worker.commitByHand(T, 0));
      worker.drain();

      assertThat(worker.summary().repeats()).isEqualTo(2);
    }
  }

  @Test
  void consumerThatJumpsToTheEndForLackOfARecordSkipsNoneThatWereStillToCome() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).drain();
      Backup backup = Backup.of(database);
      worker.produce(insert(2)).drain().produce(insert(3));
      worker.deleteBelow(T, 2);
      worker.resetsToEnd = true;

      worker.restart(backup::restore);
      worker.pollUntil(() -> !database.lines(MARKS).isEmpty());
      worker.commit();
      worker.poll();
      worker.poll();
      worker.produce(insert(4)).drain();

      assertThat(database.lines(IDS)).containsExactly("1", "3", "4");
      assertThat(database.lines(MARKS)).containsExactly("records_gone");
    }
  }

  @Test
  void offsetsThatMoveForwardHoldOnceTheStoredOnesAreDeleted() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1)).drain().produce(insert(2), insert(3));

      worker.restart(
          () -> {
            worker.commitByHand(T, 2);
            database.execute("DELETE FROM afterimage_offsets WHERE connector = 'worked'");
          });
      worker.drain();

      assertThat(database.lines(IDS)).containsExactly("1", "3");
    }
  }

  @Test
  void whatAnotherSinkAppliedIsNotReadAgainOnceTheChangelogIsDropped() {
    try (TestDatabase database = Engine.SQLITE.create();
        SimulatedWorker worker = new SimulatedWorker(database)) {
      worker.produce(insert(1).keyless()).drain().produce(insert(2).keyless());

      worker.restart(
          () -> {
            worker.commitByHand(T, 2);
            database.execute("INSERT INTO t (id, v) VALUES (2, 2)", "DROP TABLE t_changelog");
          });
      worker.drain().produce(insert(3).keyless()).drain();

      assertThat(database.lines(IDS)).containsExactly("1", "2", "3");
    }
  }

  @Test
  void replayUnderTheConnectorsNameStoresNoOffsetAndIsNoTask() {
    try (TestDatabase database = Engine.SQLITE.create()) {
      Cli.on(database.url(), "replay - --set=name=worked", insert(1).toJson()).success();

      assertThat(database.lines("SELECT topic FROM afterimage_offsets")).isEmpty();
      assertThat(database.lines("SELECT task_id FROM afterimage_tasks")).isEmpty();
    }
  }

  @Test
  void sinkEqualsTheModelUnderFailoversRestartsAndRebalances() {
    for (int i = 0; i < Math.max(1, Seeds.count(64) / 8); i++) {
      int seed = Seeds.or(0) + i;
      try (TestDatabase database = Engine.SQLITE.create();
          SimulatedWorker worker = new SimulatedWorker(database, "batch.size=5")) {
        RandomSource source = new RandomSource(seed, 40, false);
        disturb(worker, database, source.events, new Random(seed));

        assertThat(database.lines("SELECT id, n, body FROM t ORDER BY id"))
            .as("seed %d", seed)
            .isEqualTo(source.rows());
        assertThat(Simulation.history(database)).as("seed %d", seed).isEqualTo(source.history());
        assertThat(database.lines("SELECT page, ms FROM bag"))
            .as("seed %d", seed)
            .containsExactlyInAnyOrderElementsOf(source.bag());
        assertThat(database.lines(MARKS)).as("seed %d", seed).isEmpty();
      }
    }
  }

  private static void disturb(
      SimulatedWorker worker, TestDatabase database, List<TestEvent> events, Random random) {
    // The first third makes the tables, and gives every partition its row.
    int next = events.size() / 3;
    worker.produce(events.subList(0, next)).drain();
    List<Backup> backups = new ArrayList<>(List.of(Backup.of(database)));
    while (next < events.size()) {
      int end = Math.min(events.size(), next + random.nextInt(6));
      worker.produce(events.subList(next, end));
      next = end;
      worker.recordsPerPoll = 1 + random.nextInt(6);
      worker.poll();
      // What came after a backup is gone once that is restored.
      int kept = 1 + random.nextInt(backups.size());
      Runnable restore =
          () -> {
            backups.subList(kept, backups.size()).clear();
            backups.get(kept - 1).restore();
          };
      switch (random.nextInt(10)) {
        case 0, 1 -> backups.add(Backup.of(database));
        case 2 -> restore.run();
        case 3 -> worker.restart(restore);
        case 4 -> worker.revoke();
        default -> worker.commit();
      }
    }
    worker.restart(() -> {});
    worker.drain();
  }

  private static TestEvent insert(int id) {
    return create(id, row("id", id, "v", id));
  }
}
