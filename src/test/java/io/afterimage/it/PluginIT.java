package io.afterimage.it;

import static io.afterimage.it.Configs.CONVERTER;
import static io.afterimage.it.Configs.FAST_VALUES;
import static io.afterimage.it.Configs.SINK;
import static io.afterimage.it.Configs.sink;
import static io.afterimage.testkit.WorkerProcess.CURRENT_KAFKA;
import static io.afterimage.testkit.WorkerProcess.OLDEST_KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TempFolders;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The packaged plugin under a worker's class loader isolation. */
class PluginIT {
  @Test
  void runsOnTheCurrentKafkaWithEachBundledDriver() {
    assertRuns(WorkerProcess.shared(), CURRENT_KAFKA, "current");
  }

  @Test
  void runsOnTheOldestKafkaWithEachBundledDriver() {
    try (var worker = WorkerProcess.start(OLDEST_KAFKA, WorkerProcess.settings("oldest"))) {
      assertRuns(worker, OLDEST_KAFKA, "oldest");
    }
  }

  /** In this mode a worker scans every class, and refuses to start if a manifest lacks a plugin. */
  @Test
  void scanningFindsNothingThatTheManifestsLack() {
    Map<String, String> settings = WorkerProcess.settings("scanning");
    settings.put("plugin.discovery", "hybrid_fail");
    settings.put("plugin.path", Path.of("target/plugin").toAbsolutePath().toString());

    try (var worker = WorkerProcess.start(CURRENT_KAFKA, settings)) {
      assertThat(pluginsOf(worker)).contains(SINK, CONVERTER);
      assertThat(worker.log()).doesNotContain("NoClassDefFoundError");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:duckdb:replica.duckdb, duckdb_jdbc",
    "jdbc:mysql://127.0.0.1:PORT/replica, mysql-connector-j"
  })
  void validationNamesADriverThatIsNotBundled(String url, String jar) {
    Map<String, String> config =
        Map.of(
            "connector.class",
            SINK,
            "name",
            "n",
            "topics",
            "t",
            "connection.url",
            url.replace("PORT", "" + TempFolders.freePort()));

    assertThat(Validation.errors(config)).containsOnlyKeys("connection.url");
    assertThat(Validation.errors(config).get("connection.url")).contains(jar);
  }

  private static void assertRuns(WorkerProcess worker, String kafkaVersion, String topic) {
    assertThat(worker.client().call("GET", "/", null).path("version").asText())
        .startsWith(kafkaVersion);
    assertThat(pluginsOf(worker)).contains(SINK, CONVERTER);

    Customers.publish(topic + ".customers");
    for (Engine engine : List.of(Engine.SQLITE, Engine.POSTGRESQL, Engine.MARIADB)) {
      try (TestDatabase database = engine.create();
          var connector =
              Connector.start(
                  worker,
                  topic + "-" + engine,
                  sink(database, "topics=" + topic + ".customers", FAST_VALUES))) {
        connector.awaitRows(database, Customers.query(topic + "_customers"), Customers.expected());
      }
    }
  }

  private static List<String> pluginsOf(WorkerProcess worker) {
    JsonNode plugins = worker.client().call("GET", "/connector-plugins?connectorsOnly=false", null);
    return plugins.findValuesAsText("class");
  }
}
