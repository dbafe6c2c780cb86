package io.afterimage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.afterimage.cli.Cli;
import io.afterimage.config.Settings;
import io.afterimage.metrics.Beans;
import io.afterimage.metrics.RunningTask;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import javax.management.JMException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.junit.jupiter.api.Test;

/**
 * Pins the names that users' configurations, scripts, queries and dashboards depend on. Adding one
 * is harmless, and changing or removing one breaks them. Run with -Dafterimage.regenerate=true to
 * accept either.
 */
class PublicSurfaceTest {
  private static final Path PINNED = Path.of("src/test/resources/public-surface.txt");
  private static final String EVENTS =
      """
      {"topic":"customers","key":{"customer_id":1},"value":{"op":"c","ts_ms":2,
       "source":{"lsn":1,"ts_ms":1},"after":{"customer_id":1,"email":"a"}}}
      {"topic":"visits","value":{"op":"c","source":{"lsn":2,"ts_ms":1},"after":{"page":"a"}}}
      {"topic":"__debezium-heartbeat.shop","value":{"ts_ms":3}}
      """;

  private final Set<String> surface = new TreeSet<>();

  @Test
  void noNameChangesUnnoticed() throws IOException, JMException {
    addSettings();
    Cli.flagsByCommand().forEach((command, flags) -> addAll("flag " + command, flags));
    addMetrics();
    try (TestDatabase db = Engine.SQLITE.create()) {
      addFields("replay", Cli.on(db.url(), "replay - --json --set=changelog.views=true", EVENTS));
      addFields("status", Cli.on(db.url(), "status --json"));
      addAll(
          "column",
          db.lines(
              "SELECT t.name || ' ' || c.name FROM sqlite_master t, pragma_table_info(t.name) c"
                  + " WHERE t.type IN ('table', 'view')"));
    }

    if (Boolean.getBoolean("afterimage.regenerate")) {
      Files.write(PINNED, surface);
    }
    assertThat(surface)
        .as("if this is meant, run mvn test -Dtest=PublicSurfaceTest -Dafterimage.regenerate=true")
        .hasSameElementsAs(Files.readAllLines(PINNED));
  }

  private void addSettings() {
    for (ConfigKey key : Settings.definition().configKeys().values()) {
      String value = key.hasDefault() ? ConfigDef.convertToString(key.defaultValue, key.type) : "";
      surface.add("setting %s %s %s".formatted(key.name, key.type, value).strip());
    }
  }

  private void addMetrics() throws JMException {
    try (var task = new RunningTask("pinned")) {
      Beans beans = task.beans();
      beans.names().forEach(name -> surface.add("bean " + name));
      addAll("metric task", beans.task().keySet());
      addAll("metric table", beans.table(RunningTask.TABLE).keySet());
      addAll("metric source", beans.source(RunningTask.BEATS).keySet());
    }
  }

  private void addFields(String command, Cli run) throws IOException {
    addFields("json " + command + " ", new ObjectMapper().readTree(run.success()));
  }

  private void addFields(String path, JsonNode json) {
    if (json.isObject()) {
      json.properties().forEach(field -> addFields(path + "." + field.getKey(), field.getValue()));
    } else {
      surface.add(path);
      json.forEach(element -> addFields(path + "[]", element));
    }
  }

  private void addAll(String kind, Iterable<String> names) {
    names.forEach(name -> surface.add(kind + " " + name));
  }
}
