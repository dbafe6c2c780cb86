package io.afterimage.corpus;

import static io.afterimage.corpus.Replicas.everything;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestSink;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UpkeepCorpusTest {
  private static final List<String> ON_EVERY_DATABASE =
      List.of("pg-types", "pg-schema-change", "pg-truncate");

  static Stream<Arguments> captures() {
    return Stream.of(Engine.values())
        .flatMap(
            engine ->
                Corpus.all().stream()
                    .filter(c -> engine == Engine.SQLITE || ON_EVERY_DATABASE.contains(c.name()))
                    .map(capture -> Arguments.of(engine, capture)));
  }

  @ParameterizedTest
  @MethodSource("captures")
  void aPrunedChangelogStillGivesTheStateAndKnowsOldEvents(Engine engine, Corpus capture)
      throws SQLException {
    try (TestSink sink = Replicas.sink(engine, capture)) {
      sink.replay(capture);
      Map<String, List<String>> states = everything(sink.db);
      states.keySet().removeIf(table -> table.endsWith("_changelog"));

      sink.out(0, "prune", "--before=2999-01-01");
      sink.replay(capture);
      assertThat(everything(sink.db)).containsAllEntriesOf(states);
      sink.out(0, "verify");

      states.keySet().forEach(table -> sink.db.execute("DELETE FROM " + table));
      sink.out(0, "rebuild");
      assertThat(everything(sink.db)).containsAllEntriesOf(states);
      states.forEach(
          (table, rows) ->
              assertThat(
                      sink.out(0, "as-of", "--table", table, "--time=2999-01-01", "--json").lines())
                  .map(Meaning::parse)
                  .hasSameSizeAs(rows));
    }
  }
}
