package io.afterimage.it;

import static io.afterimage.it.Configs.sink;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testkit.Engine;
import io.afterimage.testkit.Kafka;
import io.afterimage.testkit.TestDatabase;
import io.afterimage.testkit.WorkerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsIT {
  private static final String SECRET = "tr0ub4dor-in-a-file";

  @ParameterizedTest
  @ValueSource(strings = {"in_setting", "in_url"})
  void aProvidedPasswordWorksAndIsNeverShown(String user, @TempDir Path folder) throws IOException {
    Path secrets = Files.writeString(folder.resolve("secrets.properties"), "sink=" + SECRET);
    String reference = "${file:" + secrets + ":sink}";
    Customers.publish(user);

    try (TestDatabase database = Engine.POSTGRESQL.create()) {
      database.execute(
          "CREATE ROLE " + user + " LOGIN PASSWORD '" + SECRET + "'",
          "GRANT CREATE ON SCHEMA public TO " + user);
      String url = database.url().substring(0, database.url().indexOf('?'));
      Map<String, String> config =
          sink(database, "name=" + user, "topics=" + user, "flush.max.retries=0");
      if (user.equals("in_url")) {
        config.put("connection.url", url + "?user=" + user + "&password=" + reference);
      } else {
        config.put("connection.url", url);
        config.put("connection.username", user);
        config.put("connection.password", reference);
      }

      try (var connector = Connector.start(user, config)) {
        connector.awaitRows(database, Customers.query(user), Customers.expected());

        // Errors are where passwords usually slip out.
        database.execute("ALTER ROLE " + user + " PASSWORD 'rotated'");
        assertThat(Validation.errors(config)).isNotEmpty();
        assertThat(Validation.of(config).toString()).doesNotContain(SECRET);
        connector.client().call("POST", "/connectors/" + user + "/restart?includeTasks=true", null);
        Kafka.shared().produce(Customers.events(user));
        assertThat(connector.awaitFailure()).contains("password").doesNotContain(SECRET);
      }
    }
    assertThat(WorkerProcess.shared().log().lines().filter(line -> line.contains(SECRET)))
        .isEmpty();
  }
}
