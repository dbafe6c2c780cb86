package io.afterimage.cli;

import static io.afterimage.cli.Shop.addToBag;
import static io.afterimage.cli.Shop.asOf;
import static io.afterimage.cli.Shop.create;
import static io.afterimage.cli.Shop.delete;
import static io.afterimage.cli.Shop.findings;
import static io.afterimage.cli.Shop.removeFromBag;
import static io.afterimage.cli.Shop.rows;
import static io.afterimage.cli.Shop.truncate;
import static io.afterimage.cli.Shop.update;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands verify and rebuild. */
class RepairTest {
  private static final String[] VIEW = {
    "views=by_v", "views.by_v.sql=SELECT v, count(*) AS n FROM t GROUP BY v"
  };

  @ParameterizedTest
  @EnumSource(Engine.class)
  void damagedRowsAreNamedAndMended(Engine engine) {
    try (TestSink sink = TestSink.on(engine, VIEW)) {
      sink.replay(story(addToBag(7, 1, "x"), addToBag(8, 1, "x"), addToBag(9, 2, "y")));
      assertThat(sink.out(0, "verify")).contains("No differences").containsPattern("by_v .* ok");
      sink.db.execute(
          "UPDATE t SET v = 'tampered' WHERE id = 1",
          "DELETE FROM t WHERE id = 2",
          "INSERT INTO t (id, v) VALUES (4, 'd'), (9, 'stray')",
          "DELETE FROM bag WHERE id = 1",
          "INSERT INTO bag (id, v) VALUES (2, 'y')");

      assertThat(findings(sink))
          .containsExactlyInAnyOrder(
              "t state different 1",
              "t state missing 2",
              "t state extra 4",
              "t state extra 9",
              "bag state missing 1",
              "bag state extra 2");
      assertThat(sink.out(1, "verify"))
          .contains("1 missing, 2 extra, 1 different", "id=1 differs from the changelog in v")
          .contains("(2 copies)");

      assertThat(sink.json(0, "rebuild").get(0).get("tables"))
          .map(t -> t.get("inserted") + " " + t.get("deleted") + " " + t.get("corrected"))
          .containsExactly("2 1 0", "1 2 1");
      assertThat(rows(sink, "t")).containsExactly("1|b", "2|b", "3|c");
      assertThat(rows(sink, "bag")).containsExactly("1|x", "1|x", "2|y");
      assertThat(sink.db.lines("SELECT v, n FROM by_v ORDER BY v")).containsExactly("b|2", "c|1");
      sink.out(0, "verify");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aWrongViewAndDroppedTablesAreFoundAndMadeAgain(Engine engine) {
    try (TestSink sink = TestSink.on(engine, VIEW[0], VIEW[1], "changelog.views=true")) {
      sink.replay(story());
      sink.db.execute("UPDATE by_v SET n = 7 WHERE v = 'b'");
      assertThat(sink.out(1, "verify")).containsPattern("by_v .* 1 missing, 1 extra");
      sink.out(0, "rebuild");
      sink.out(0, "verify");

      sink.db.execute("DROP TABLE by_v");
      assertThat(sink.out(1, "verify")).containsPattern("by_v .* dropped");
      sink.db.execute("DROP TABLE t");
      assertThat(sink.out(1, "verify")).contains("t does not exist");
      sink.out(0, "rebuild");

      sink.replay(create(7, 5, "c"));
      assertThat(rows(sink, "t")).containsExactly("1|b", "2|b", "3|c", "5|c");
      assertThat(sink.db.lines("SELECT v, n FROM by_v ORDER BY v")).containsExactly("b|2", "c|2");
      assertThat(sink.db.lines("SELECT COUNT(*) FROM t_history")).containsExactly("6");
      sink.out(0, "verify");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void aLostEventBreaksTheChainAtItsKeyAndPositions(Engine engine) {
    try (TestSink sink = TestSink.on(engine)) {
      sink.replay(story(update(8, 2, "lost", "z"), update(10, 4, "lost", "z")));
      List<String> positions =
          sink.db.lines("SELECT position FROM t_changelog WHERE id = 2 ORDER BY lsn");

      assertThat(findings(sink))
          .containsExactly(
              "t chain gap 2", "t chain gap 4", "t suspects suspect ", "t suspects suspect ");
      assertThat(sink.out(1, "verify"))
          .contains("id=2 lost a change between " + String.join(" and ", positions));

      sink.replay(update(7, 2, "b", "lost"), create(9, 4, "lost"));
      sink.out(0, "verify");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void rowsThatWeNeverSawSurvive(Engine engine) {
    try (TestSink sink = TestSink.on(engine)) {
      sink.db.execute(
          "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), own INT DEFAULT 5)",
          "INSERT INTO t VALUES (1, 'old', 1), (2, 'old', 2), (3, 'old', 3)",
          "CREATE TABLE bag (id INT, v VARCHAR(20))",
          "INSERT INTO bag VALUES (1, 'old'), (2, 'old')");
      sink.replay(
          update(1, 2, null, "new"),
          delete(2, 3, "old"),
          removeFromBag(3, 2, "old"),
          addToBag(4, 3, "new"));
      sink.out(0, "verify");
      sink.db.execute("UPDATE t SET v = 'bad' WHERE id = 2", "DELETE FROM bag WHERE id = 3");

      sink.out(0, "rebuild");

      assertThat(sink.db.lines("SELECT * FROM t ORDER BY id"))
          .containsExactly("1|old|1", "2|new|2");
      assertThat(rows(sink, "bag")).containsExactly("1|old", "3|new");
      assertThat(asOf(sink, "t", "--lsn", 0)).containsExactlyInAnyOrder("1|old", "2|old", "3|old");
      assertThat(asOf(sink, "bag", "--lsn", 0)).containsExactlyInAnyOrder("1|old", "2|old");
      sink.out(0, "verify");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void withNoChangelogKeysAreCheckedAndOnlyViewsAreRebuilt(Engine engine) {
    try (TestSink sink = TestSink.on(engine, VIEW[0], VIEW[1], "changelog.enabled=false")) {
      sink.replay(create(1, 8, "gone"), truncate("t", 2), create(3, 1, "a"), create(4, 2, "b"));
      assertThat(sink.out(0, "verify")).contains("only which keys");
      sink.db.execute("UPDATE t SET id = 8 WHERE id = 2");

      assertThat(findings(sink)).containsExactlyInAnyOrder("t state missing 2", "t state extra 8");
      sink.db.execute("DELETE FROM by_v");
      assertThat(sink.error(1, "rebuild")).contains("changelog.enabled=false");
      assertThat(rows(sink, "t")).containsExactly("1|a", "8|b");
      assertThat(sink.db.lines("SELECT v FROM by_v ORDER BY v")).containsExactly("a", "b");
      assertThat(sink.error(1, "as-of", "--table=t", "--lsn=3")).contains("no history");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete.enabled=false", "truncate.enabled=false", "insert.mode=insert"})
  void whatTheSettingsKeptFromTheStateIsNoDamage(String setting) {
    try (TestSink sink = TestSink.on(Engine.SQLITE, setting, "schema.evolution=basic")) {
      sink.replay(story(addToBag(7, 1, "x"), removeFromBag(8, 1, "x")));
      sink.out(0, "verify");
      sink.replay(truncate("t", 9), truncate("bag", 10), create(11, 7, "e"), delete(12, 7, "e"));
      List<String> rows = Stream.of("t", "bag").flatMap(t -> rows(sink, t).stream()).toList();

      sink.out(0, "verify");
      sink.out(0, "prune", "--older-than=P1D");
      sink.out(0, "rebuild");

      assertThat(Stream.of("t", "bag").flatMap(t -> rows(sink, t).stream())).isEqualTo(rows);
    }
  }

  @Test
  void underUpdateModeRebuildCorrectsRowsAndAddsNone() {
    try (TestSink sink =
        TestSink.on(Engine.SQLITE, "insert.mode=update", "primary.key.mode=record_key")) {
      sink.db.execute(
          "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, '')");
      sink.replay(story()).out(0, "verify");
      sink.db.execute("UPDATE t SET v = 'bad'");

      sink.out(0, "rebuild");

      assertThat(rows(sink, "t")).containsExactly("1|b");
    }
  }

  @Test
  void aTimeWithoutChangelogIsNoGap() {
    try (TestSink sink = TestSink.on(Engine.SQLITE).replay(story())) {
      sink.set("changelog.enabled=false").replay(update(7, 1, "b", "x"), update(8, 1, "x", "y"));
      sink.set("changelog.enabled=true").replay(update(9, 1, "y", "z"));

      sink.out(0, "verify");
      assertThat(asOf(sink, "t", "--lsn", 8)).containsExactly("1|y", "2|b", "3|c");
    }
  }

  @Test
  void aChangelogThatWasEmptiedDoesNotEmptyTheState() {
    try (TestSink sink = TestSink.on(Engine.SQLITE).replay(story())) {
      sink.db.execute("DELETE FROM t_changelog");

      assertThat(sink.out(1, "verify")).contains("t_changelog has been emptied");
      assertThat(sink.error(1, "rebuild")).contains("t_changelog has been emptied");
      assertThat(rows(sink, "t")).hasSize(3);
    }
  }

  @Test
  void aValueOfTheWrongTypeInSqliteIsDamageLikeAnyOther() {
    try (TestSink sink = TestSink.on(Engine.SQLITE)) {
      sink.replay(create(1, 1, 0));
      sink.db.execute("UPDATE t SET v = 'text'");

      assertThat(findings(sink)).containsExactly("t state different 1");
      sink.out(0, "rebuild");
      assertThat(rows(sink, "t")).containsExactly("1|0");
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void damageIsCountedAcrossPagesAndOnlyTheFirstIsListed(Engine engine) {
    try (TestSink sink = TestSink.on(engine)) {
      sink.replay(
          IntStream.range(0, 2100)
              .mapToObj(
                  i -> i % 2 == 0 ? create(i + 1, i / 2, "a") : update(i + 1, i / 2, "a", "b"))
              .toList());
      sink.db.execute("UPDATE t SET v = 'bad'");

      JsonNode state = sink.json(1, "verify", "--limit=3").get(0).at("/checks/0");

      assertThat(state.get("different").asInt()).isEqualTo(1050);
      assertThat(state.get("findings")).hasSize(3);
      sink.out(0, "rebuild");
      assertThat(rows(sink, "t")).hasSize(1050).isEqualTo(asOf(sink, "t", "--lsn", 9999));
    }
  }

  @Test
  void theCommandsThatReadLeaveTheFileAsItWas() throws IOException {
    try (TestSink sink = TestSink.on(Engine.SQLITE, VIEW).replay(story(addToBag(7, 1, "x")))) {
      sink.db.execute("DELETE FROM t WHERE id = 2");
      Path file = Path.of(sink.db.url().substring("jdbc:sqlite:".length()));
      byte[] before = Files.readAllBytes(file);

      sink.out(1, "verify");
      sink.out(0, "history", "--table=t", "--key=id=1");
      sink.out(0, "as-of", "--table=t", "--lsn=4");

      assertThat(file).hasBinaryContent(before);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "verify",
        "rebuild",
        "prune --older-than=P1D",
        "history --table=t --key=id=1",
        "as-of --table=t --lsn=1"
      })
  void aMistypedPathOrTableAndANewerFormatAreRefusedUntouched(String line, @TempDir Path folder)
      throws IOException {
    Cli mistyped =
        Cli.run((line + " --jdbc-url=jdbc:sqlite:" + folder + "/shpo.db").split(" ", -1));
    assertThat(mistyped.status()).isEqualTo(1);
    assertThat(mistyped.err()).hasLineCount(1).contains("no database at");
    assertThat(folder).isEmptyDirectory();

    try (TestSink sink = TestSink.on(Engine.SQLITE).replay(story())) {
      String other = line.replace(" --table=t", "") + " --table=u";
      assertThat(sink.error(1, other.split(" ", -1))).contains("no table u here. It has t.");

      sink.db.execute("DELETE FROM t", "UPDATE afterimage_format SET version = version + 1");
      Path file = Path.of(sink.db.url().substring("jdbc:sqlite:".length()));
      byte[] before = Files.readAllBytes(file);
      assertThat(sink.error(1, line.split(" ", -1))).contains("format");
      assertThat(file).hasBinaryContent(before);
    }
  }

  /** Six changes that leave the rows 1|b, 2|b and 3|c, and then these. */
  private static List<TestEvent> story(TestEvent... more) {
    Stream<TestEvent> start =
        Stream.of(
            create(1, 1, "a"),
            create(2, 2, "b"),
            create(3, 3, "c"),
            create(4, 4, "d"),
            update(5, 1, "a", "b"),
            delete(6, 4, "d"));
    return Stream.concat(start, Stream.of(more)).toList();
  }
}
