package io.afterimage.cases;

import static io.afterimage.cases.OneColumn.change;
import static io.afterimage.testkit.TestEvent.end;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
  private static final String STATE = "SELECT v FROM t";

  @ParameterizedTest
  @EnumSource(Engine.class)
  void logicalMessageHoldsNothingUp(Engine engine) {
    Case.of("atomic/logical-message-in-transaction").holdsOn(engine);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void changedKeyCountsAsOneChange(Engine engine) {
    Case.of("atomic/key-change-counted-twice").holdsOn(engine);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void idUsedAgainAfterARestoreNamesANewTransaction(Engine engine) {
    Case.of("atomic/id-used-again-after-restore").holdsOn(engine);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 1000})
  void resendOfAPublishedTransactionDoesNotOvertakeAStagedOne(int batchSize) {
    TestEvent[] first = {step(1, 1, 0, null, 1), step(1, 2, 1, 1, 0), step(1, 3, 2, 0, 1)};
    TestEvent[] second = {step(2, 1, 7, 1, 0), step(2, 2, 5, 0, 1), step(2, 3, 9, 1, 2)};
    try (TestSink sink = atomic().set("batch.size=" + batchSize)) {
      sink.send(first).send(end("g:1", 100, "db.t", 3), second[0], second[1]);
      for (TestEvent[] again : List.of(first, second)) {
        sink.send(Stream.of(again).map(each -> each.captured(60_000)).toArray(TestEvent[]::new));
      }
      sink.send(end("g:2", 200, "db.t", 3));

      assertThat(sink.sortedLines("SELECT n FROM t")).containsExactly("2");
      assertThat(sink.sortedLines("SELECT reason FROM afterimage_suspects")).isEmpty();
      sink.run("verify").success();
      assertNothingWaits(sink);
    }
  }

  /** A change of one key in a compressed binlog. */
  private static TestEvent step(int transaction, int order, int row, Integer before, int after) {
    return change(before == null ? "c" : "u", before == null ? null : "k", "k")
        .keyedByRow()
        .with("/value/before", before == null ? null : Map.of("v", "k", "n", before))
        .with("/value/after/n", after)
        .mysql(100L * transaction, row)
        .inTransaction("g:" + transaction, order);
  }

  @Test
  void oracleTransactionWaitsForATableOfWhichNothingHasCome() {
    Case.of("atomic/oracle-first-transaction").holdsOn(Engine.SQLITE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "informix", "oracle"})
  void idThatRecursInOneEpochNamesANewTransaction(String source) {
    for (boolean endsFirst : List.of(false, true)) {
      try (TestSink sink = atomic()) {
        List<TestEvent> first = transaction(source, 100, "a", "b");
        List<TestEvent> second = transaction(source, 200, "c", "d");
        if (endsFirst) {
          sink.send(first.get(2), second.get(2));
          sink.send(first.get(0), first.get(1), second.get(0));
        } else {
          sink.send(first.toArray(TestEvent[]::new)).send(second.get(0), second.get(2));
        }
        assertThat(sink.rewind().sortedLines(STATE)).containsExactly("a", "b");

        assertThat(sink.send(second.get(1)).sortedLines(STATE)).containsExactly("a", "b", "c", "d");
        assertNothingWaits(sink.send(first.get(0), second.get(2)));
      }
    }
  }

  @Test
  void partOfAnOldTransactionReadAgainInANewEpochHoldsNothingUp() {
    try (TestSink sink = atomic()) {
      List<TestEvent> records =
          sink.append(transaction("oracle", 100, "a", "b").toArray(TestEvent[]::new));
      assertNothingWaits(
          sink.replay(records).set("position.epoch=1").replay(records.subList(1, 3)));
    }
  }

  @Test
  void transactionThatAnEarlierReleasePublishedIsToldFromOneAfterARestore() {
    try (TestSink sink = atomic()) {
      List<TestEvent> old =
          sink.append(transaction("oracle", 100, "a", "b").toArray(TestEvent[]::new));
      sink.replay(old).db.execute("DELETE FROM afterimage_commits");
      assertNothingWaits(sink.set("position.epoch=1").replay(old.subList(1, 3)));

      List<TestEvent> restored = transaction("oracle", 86_400_000, "c", "d");
      assertThat(sink.send(restored.get(0), restored.get(2)).sortedLines(STATE)).hasSize(2);
      assertThat(sink.send(restored.get(1)).sortedLines(STATE)).hasSize(4);
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void vitessTransactionIsCountedOverItsShardsAndAResendOnlyOnce(Engine engine) {
    String vgtid =
        "[" + "{\"keyspace\":\"ks\",\"shard\":\"-80\",\"gtid\":\"1-37\"},".repeat(9) + "]";
    try (TestSink sink =
        OneColumn.sink(engine, "transactions.atomic=true", "topics=shop.t,shop.transaction")) {
      sink.send(end(vgtid, 1, "-80.ks.t", 1, "80-.ks.t", 1, "80-.ks.audit", 4));
      TestEvent first = vitess("a").inTransaction(vgtid, 1);
      assertThat(sink.send(first).send(first).sortedLines(STATE)).isEmpty();

      sink.send(vitess("b").inTransaction(vgtid, 2));
      assertThat(sink.sortedLines(STATE)).containsExactly("a", "b");
    }
  }

  @Test
  void transactionsWithNoPositionsKeepTheOrderOfTheirEnds() {
    try (TestSink sink = atomic()) {
      sink.send(vitess("z").inTransaction("0", 1), end("0", 1, "0.ks.t", 1));
      sink.send(
          vitess("a").inTransaction("1", 1),
          vitess("b").onPartition(1).inTransaction("2", 1),
          end("1", 1, "0.ks.t", 2),
          end("2", 1, "0.ks.t", 1));
      assertThat(sink.sortedLines(STATE)).containsExactly("z");
    }
  }

  @Test
  void sqlServerDatabaseThatIsNotSubscribedHoldsNothingUp() {
    try (TestSink sink = atomic().set("topics.regex=shop\\.(?!other).*")) {
      TestEvent insert = insert("a").commitLsn("sqlserver", 9, 8).topic("shop.db.dbo.t");
      sink.send(insert.inTransaction("0:0:9", 1), end("0:0:9", 9, "db.dbo.t", 1, "other.dbo.t", 1));
      assertThat(sink.sortedLines(STATE)).containsExactly("a");
    }
  }

  @Test
  void mongoCollectionIsKnownBehindItsReplicaSet() {
    try (TestSink sink =
        atomic().set("topics=shop.db.t,shop.transaction", "collection.name.format=t")) {
      TestEvent insert =
          change("c", null, null)
              .key(Map.of("id", "1"))
              .with("/value/after", "{\"_id\": 1}")
              .with(
                  "/value/source",
                  Map.of(
                      "connector", "mongodb", "db", "db", "collection", "t", "ts_ms", 5, "ord", 1));
      sink.send(end("s:1", 5, "rs0.db.t", 2)).send(insert.inTransaction("s:1", 1));
      assertThat(sink.sortedLines("SELECT waiting_for FROM afterimage_transactions"))
          .containsExactly("1 of 2 changes of rs0.db.t");
    }
  }

  @Test
  void changesOfACompressedTransactionAreAllPublishedAndItsEndIsNotPassedOver() {
    try (TestSink sink = atomic()) {
      TestEvent insert = change("c", null, "x").mysql(100, 0);
      List<TestEvent> records =
          sink.append(
              insert.inTransaction("g:1", 1),
              insert.onPartition(1).inTransaction("g:1", 2),
              end("g:1", 100, "db.t", 2));

      assertThat(sink.tryReplay(records).success()).doesNotContain("passed over");
      assertThat(sink.sortedLines(STATE)).containsExactly("x", "x");
      assertNothingWaits(sink);
    }
  }

  /** Two inserts and an END, under the source's id 7. */
  private static List<TestEvent> transaction(String source, long commit, String one, String other) {
    List<TestEvent> records = new ArrayList<>();
    for (String value : List.of(one, other)) {
      int order = records.size() + 1;
      long lsn = commit - 10 + order;
      records.add(
          switch (source) {
            case "postgresql" ->
                insert(value).postgres(commit - 50, lsn).inTransaction("7:" + lsn, order);
            case "informix" ->
                insert(value).commitLsn(source, commit, lsn).inTransaction("7:" + commit, order);
            default -> insert(value).oracle(lsn).inTransaction("7", order);
          });
    }
    records.add(
        switch (source) {
          case "postgresql" -> end("7:" + commit, commit, "db.t", 2);
          case "informix" -> end("7:" + commit, commit, "db.dbo.t", 2);
          default -> end("7", commit, "PDB.db.t", 2);
        });
    return records;
  }

  private static TestEvent insert(String value) {
    return change("c", null, value).keyedByRow();
  }

  private static TestEvent vitess(String value) {
    return insert(value).source("connector", "vitess").source("db", "").topic("shop.t");
  }

  private static TestSink atomic() {
    return OneColumn.sink(Engine.SQLITE, "transactions.atomic=true");
  }

  private static void assertNothingWaits(TestSink sink) {
    assertThat(sink.sortedLines("SELECT waiting_for FROM afterimage_transactions")).isEmpty();
  }
}
