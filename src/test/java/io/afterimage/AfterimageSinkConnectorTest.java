package io.afterimage;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.config.Settings;
import io.afterimage.testkit.DatabaseServer;
import io.afterimage.testkit.Engine;
import io.afterimage.testkit.TempFolders;
import io.afterimage.testkit.TestDatabase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AfterimageSinkConnectorTest {
  private static final String SECRET = "s3cr3t-Pw";

  @TempDir Path folder;

  @Test
  void validatingANewSqliteFileAcceptsItAndCreatesNothing() {
    assertThat(errors(Map.of("connection.url", sqlite()))).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMissingFolderIsTheUrlsFault() {
    assertThat(errors(Map.of("connection.url", "jdbc:sqlite:" + folder.resolve("no/replica.db"))))
        .hasEntrySatisfying("connection.url", message -> assertThat(message).contains("folder"));
  }

  @Test
  void anUnknownDatabaseIsTheUrlsFault() {
    assertThat(errors(Map.of("connection.url", "jdbc:db2://127.0.0.1/x")))
        .containsOnlyKeys("connection.url");
  }

  @Test
  void everyWrongValueIsReportedOnceUnderItsOwnName() {
    Map<String, String> config =
        Map.of("batch.size", "many", "db.timezone", "Mars", "changelog.enabeld", "false");
    assertThat(errors(config))
        .containsOnlyKeys("connection.url", "batch.size", "db.timezone", "changelog.enabeld");
  }

  @Test
  void unsupportedSqlIsReportedUnderItsView() {
    Map<String, String> config =
        Map.of(
            "connection.url",
            sqlite(),
            "views",
            "good,bad",
            "views.good.sql",
            "SELECT a, count(*) AS n FROM t GROUP BY a",
            "views.bad.sql",
            "SELECT a FROM t EXCEPT SELECT a FROM u");
    assertThat(errors(config)).containsOnlyKeys("views.bad.sql");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://127.0.0.1:PORT/db?user=u&password=" + SECRET,
        "jdbc:postgresql://127.0.0.1:noport/db?password=" + SECRET,
        "jdbc:sqlserver://127.0.0.1:PORT;user=u;password=" + SECRET,
        "postgres://u:" + SECRET + "@127.0.0.1:PORT/db"
      })
  void aBadUrlIsReportedWithoutItsPassword(String url) {
    Map<String, String> config =
        Map.of("connection.url", url.replace("PORT", "" + TempFolders.freePort()));
    assertThat(errors(config)).containsOnlyKeys("connection.url");
    assertThat(new AfterimageSinkConnector().validate(config).configValues().toString())
        .doesNotContain(SECRET);
  }

  @Test
  void aRefusedLoginIsThePasswordsFault() {
    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      String url = database.url().substring(0, database.url().indexOf('?'));
      Map<String, String> config =
          new HashMap<>(Map.of("connection.url", url, "connection.user", DatabaseServer.USER));
      config.put("connection.password", DatabaseServer.PASSWORD);
      assertThat(errors(config)).isEmpty();
      config.put("connection.password", SECRET);
      assertThat(errors(config)).containsOnlyKeys("connection.password");
      assertThat(new AfterimageSinkConnector().validate(config).configValues().toString())
          .doesNotContain(SECRET);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void theServersOfTheTestsAreNewEnough(Engine engine) {
    try (TestDatabase database = engine.create()) {
      assertThat(errors(Map.of("connection.url", database.url()))).isEmpty();
    }
  }

  @Test
  void aServerThatIsTooOldIsTheUrlsFault() {
    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      database.execute(
          "CREATE FUNCTION public.version() RETURNS text RETURN 'PostgreSQL 11.22 on x86_64'");
      String url = database.url() + "&currentSchema=public,pg_catalog";

      assertThat(errors(Map.of("connection.url", url)))
          .containsExactly(
              Map.entry(
                  "connection.url",
                  "The server is PostgreSQL 11.22, and Afterimage needs PostgreSQL 12 or later."));
    }
  }

  @Test
  void tasksAreNumberedAndTheVersionIsTheBuilds() {
    AfterimageSinkConnector connector = new AfterimageSinkConnector();
    connector.start(Map.of("connection.url", sqlite()));
    assertThat(connector.taskConfigs(3))
        .map(config -> new Settings(config).taskId())
        .containsExactly(0, 1, 2);
    assertThat(connector.version()).matches("\\d+\\.\\d+\\.\\d+.*");
  }

  private String sqlite() {
    return "jdbc:sqlite:" + folder.resolve("replica.db");
  }

  private static Map<String, String> errors(Map<String, String> config) {
    Map<String, String> errors = new HashMap<>();
    for (ConfigValue value : new AfterimageSinkConnector().validate(config).configValues()) {
      value
          .errorMessages()
          .forEach(message -> assertThat(errors.put(value.name(), message)).isNull());
    }
    return errors;
  }
}
