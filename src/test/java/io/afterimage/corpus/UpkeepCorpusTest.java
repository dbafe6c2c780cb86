package io.afterimage.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Corpus;
import io.afterimage.testkit.Engine;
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
    try (Replica replica = new Replica(engine, capture)) {
      replica.replay(capture.eventLines());
      Map<String, List<String>> states = replica.everything();
      states.keySet().removeIf(table -> table.endsWith("_changelog"));

      replica.run("prune", "--before=2999-01-01");
      replica.replay(capture.eventLines());
      assertThat(replica.everything()).containsAllEntriesOf(states);
      replica.run("verify");

      states.keySet().forEach(table -> replica.database.execute("DELETE FROM " + table));
      replica.run("rebuild");
      assertThat(replica.everything()).containsAllEntriesOf(states);
      states.forEach(
          (table, rows) ->
              assertThat(
                      replica.run("as-of", "--table", table, "--time=2999-01-01", "--json").lines())
                  .map(Meaning::parse)
                  .hasSameSizeAs(rows));
    }
  }
}
