package io.afterimage.cli;

import static io.afterimage.cli.Shop.addToBag;
import static io.afterimage.cli.Shop.asOf;
import static io.afterimage.cli.Shop.create;
import static io.afterimage.cli.Shop.delete;
import static io.afterimage.cli.Shop.removeFromBag;
import static io.afterimage.cli.Shop.rows;
import static io.afterimage.cli.Shop.time;
import static io.afterimage.cli.Shop.truncate;
import static io.afterimage.cli.Shop.update;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestEvent;
import io.afterimage.testkit.TestSink;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands history and as-of, and what prune leaves of them. */
class TimeTravelTest {
  private static final TestEvent[] STORY = {
    create(1, 1, "a"),
    create(2, 2, "b"),
    update(3, 1, "a", "c"),
    delete(4, 1, "c"),
    create(5, 1, "d"),
    truncate("t", 6),
    create(7, 1, "e").with("/value/after/later", 7)
  };
  private static final List<String> STATES =
      List.of("", "1|a", "1|a 2|b", "1|c 2|b", "2|b", "1|d 2|b", "", "1|e");

  @ParameterizedTest
  @EnumSource(Engine.class)
  void everyMomentIsFoundByLsnPositionAndTime(Engine engine) {
    try (TestSink sink = TestSink.on(engine, "batch.size=2").replay(STORY)) {
      List<String> positions = sink.db.lines("SELECT position FROM t_changelog ORDER BY lsn");

      assertThat(asOf(sink, "t", "--lsn", 0)).isEmpty();
      for (int lsn = 1; lsn < STATES.size(); lsn++) {
        assertThat(
                List.of(
                    asOf(sink, "t", "--lsn", lsn),
                    asOf(sink, "t", "--time", time(lsn)),
                    asOf(sink, "t", "--position", positions.get(lsn - 1))))
            .map(rows -> String.join(" ", rows))
            .containsOnly(STATES.get(lsn));
      }
      assertThat(sink.out(0, "as-of", "--table=t", "--lsn=0/3", "--key=id=1", "--json"))
          .isEqualToIgnoringNewLines("{\"id\":1,\"v\":\"c\",\"later\":null}");

      assertThat(sink.json(0, "history", "--table=t", "--key=id=1"))
          .map(c -> c.get("op").asText() + c.at("/before/v").asText() + c.at("/after/v").asText())
          .containsExactly("ca", "uac", "dc", "cd", "t", "ce");
      assertThat(sink.out(0, "history", "--table=T", "--key=ID=2"))
          .containsPattern("1970-01-01T00:00:02Z +2 +c +b +NULL +" + positions.get(1))
          .containsPattern(" 6 +t +- ");
    }
  }

  @Test
  void whereTheClockStepsBackARowIsShownAsItOnceWas() {
    try (TestSink sink = TestSink.on(Engine.SQLITE)) {
      sink.replay(create(10, 1, "a"), update(30, 1, "a", "b"), update(31, 1, "b", "c").at(20_000));

      assertThat(asOf(sink, "t", "--time", time(25))).containsExactly("1|a");
      assertThat(asOf(sink, "t", "--time", "1970-01-01 01:00:30+01:00")).containsExactly("1|c");
      assertThat(sink.json(0, "prune", "--before", time(25)).get(0).at("/tables/0/removed").asInt())
          .isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void pruningKeepsWhatOrderingAndRebuildNeed(Engine engine) {
    TestEvent[] events = {
      create(1, 1, "a"),
      create(2, 2, "b"),
      update(3, 1, "a", "c"),
      delete(4, 2, "b"),
      update(6, 1, "c", "d"),
      addToBag(7, 1, "x"),
      truncate("bag", 8),
      addToBag(9, 2, "y"),
      update(20, 1, "d", "e"),
      removeFromBag(21, 2, "y")
    };
    try (TestSink sink = TestSink.on(engine).replay(events)) {
      JsonNode pruned = sink.json(0, "prune", "--before", time(10)).get(0).get("tables");

      assertThat(pruned.findValuesAsText("removed")).containsExactly("1", "3");
      assertThat(asOf(sink, "t", "--lsn", 6)).containsExactly("1|d");
      assertThat(asOf(sink, "bag", "--time", time(10))).containsExactly("2|y");
      String first = "--position=" + sink.db.lines("SELECT MIN(position) FROM t_changelog").get(0);
      for (String early : List.of("--lsn=5", "--time=" + time(5), first)) {
        assertThat(sink.error(1, "as-of", "--table=t", early)).contains("horizon", time(6));
      }
      assertThat(sink.out(0, "history", "--table=t", "--key=id=1")).contains("changes pruned");

      sink.replay(events).replay(events[1], events[0], events[5]);
      assertThat(sink.db.lines("SELECT lsn FROM t_changelog ORDER BY lsn"))
          .containsExactly("4", "6", "20");
      assertThat(rows(sink, "t")).containsExactly("1|e");
      assertThat(rows(sink, "bag")).isEmpty();
      sink.out(0, "verify");
    }
  }

  @Test
  void aKeyWithMoreChangesThanAPageIsShownAndPrunedWhole() {
    try (TestSink sink = TestSink.on(Engine.SQLITE)) {
      sink.replay(create(1, 0, "a"), create(2, 2, "a"))
          .replay(
              IntStream.range(3, 2503)
                  .mapToObj(lsn -> update(lsn, 1, "v" + (lsn - 1), "v" + lsn))
                  .toList());
      assertThat(sink.json(0, "history", "--table=t", "--key=id=1")).hasSize(2500);

      sink.out(0, "prune", "--set=changelog.retention=P1M");

      assertThat(sink.db.lines("SELECT lsn FROM t_changelog ORDER BY id"))
          .containsExactly("1", "2502", "2");
      sink.out(0, "verify");
    }
  }

  @Test
  void aKeyOfSeveralColumnsIsGivenInPartsOrWhole() {
    try (TestSink sink = TestSink.on(Engine.SQLITE)) {
      sink.replay(create(1, 1, "a,b=c").keyedByRow());

      assertThat(sink.json(0, "history", "--table=t", "--key=v=a,b=c", "--key=id=1")).hasSize(1);
      assertThat(sink.json(0, "history", "--table=t", "--key=v=a,b=c,id=1")).hasSize(1);
      assertThat(sink.run("history", "--table=t", "--key=id=1,v=' OR ''='"))
          .isEqualTo(new Cli(0, "", "The changelog has no change of that key.%n".formatted()));
      assertThat(sink.error(2, "history", "--table=t", "--key=id=1")).contains("--key v=VALUE");
    }
  }

  @Test
  void aSourceWithNoLsnSaysWhatToUse() {
    try (TestSink sink = TestSink.on(Engine.SQLITE, "collection.name.format=${source.table}")) {
      sink.replay(Corpus.of("mysql-basic"));

      assertThat(sink.error(1, "as-of", "--table=customers", "--lsn=1")).contains("--position");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2, as-of --table=t, exactly one",
    "2, as-of --table=t --lsn=1 --time=2026-01-01, exactly one",
    "2, as-of --table=t --time=yesterday, no time",
    "2, as-of --table=t --time=1767225600, no time",
    "2, as-of --table=t --position=4101, no position",
    "2, as-of --table=t --lsn=x, no lsn",
    "2, history --table=t --key=1, --key id=VALUE",
    "2, history --table=t --key=id=x, 'x'",
    "1, history --table=bag --key=id=1, no key",
    "2, prune, --older-than",
    "2, prune --older-than=30, no positive",
    "2, prune --older-than=, no positive",
    "2, prune --older-than=P1D --before=2026-01-01, not both",
    "2, verify --skip-column=v, --source-url"
  })
  void wrongArgumentsGetOneLine(int status, String line, String advice) {
    try (TestSink sink = TestSink.on(Engine.SQLITE).replay(STORY[0], addToBag(2, 1, "x"))) {
      assertThat(sink.error(status, line.split(" ", -1))).contains(advice);
    }
  }
}
