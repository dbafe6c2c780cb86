package io.afterimage;

import static java.util.Objects.requireNonNull;

import io.afterimage.config.ConfigValidator;
import io.afterimage.config.Settings;
import io.afterimage.dialect.Sessions;
import io.afterimage.error.OperatorException;
import io.afterimage.schema.Catalog;
import io.afterimage.schema.definition.CatalogFormat;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.sql.ConnectionOptions;
import io.afterimage.sql.Session;
import io.afterimage.views.ViewValidator;
import io.afterimage.views.parse.ViewParser;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigValue;

/**
 * Tries a configuration on its database without changing anything, and reports each fault under its
 * setting.
 */
final class ConnectionValidator {

  private final Map<String, String> properties;
  private final Map<String, String> problems;

  private ConnectionValidator(Map<String, String> properties) {
    this.properties = properties;
    this.problems = new LinkedHashMap<>(new ConfigValidator(properties).problems());
  }

  static Config of(Map<String, String> properties) {
    ConnectionValidator validator = new ConnectionValidator(properties);
    if (validator.problems.isEmpty()) {
      Settings settings = new Settings(properties);
      settings.views().forEach(validator::checkView);
      validator.checkDatabase(settings);
    }
    return validator.report();
  }

  private void checkView(String name, String sql) {
    try {
      ViewParser.parse(name, sql);
    } catch (OperatorException e) {
      problems.put(Settings.viewSetting(name), String.valueOf(e.getMessage()));
    }
  }

  private void checkDatabase(Settings settings) {
    ConnectionOptions connection = settings.connection(false);
    try {
      Sessions.check(connection.url());
      try (Session session = Sessions.open(orStandIn(connection))) {
        session.checkVersion();
        if (problems.isEmpty() && !settings.views().isEmpty()) {
          checkViews(session, settings);
        }
      }
    } catch (OperatorException | InvalidPathException e) {
      problems.put(Settings.URL, Sessions.redact(String.valueOf(e.getMessage()), connection));
    } catch (SQLException e) {
      String cause = Sessions.redact(String.valueOf(e.getMessage()), connection);
      problems.put(settingToBlame(e, connection), "Cannot connect to the database: " + cause);
    }
  }

  private void checkViews(Session session, Settings settings) throws SQLException {
    List<TableLayout> layouts = List.of();
    if (session.inSnapshot(() -> Catalog.format(session)) != CatalogFormat.NONE) {
      layouts = session.inSnapshot(Catalog.read(session)::layouts);
    }
    ViewValidator.problems(session, layouts, settings.connectorName(), settings.views())
        .forEach((name, problem) -> problems.put(Settings.viewSetting(name), problem));
  }

  private static ConnectionOptions orStandIn(ConnectionOptions given) {
    return isFileYetToBeMade(given.url())
        ? new ConnectionOptions(
            Sessions.inMemoryUrl(given.url()).orElseThrow(), null, null, given.timeZone(), true)
        : given;
  }

  /** The task creates a missing file, but not its folder. */
  private static boolean isFileYetToBeMade(String url) {
    Path file = Sessions.file(url).orElse(null);
    if (file == null || Files.exists(file)) {
      return false;
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new OperatorException(
          "The folder "
              + folder
              + " is missing or cannot be written. Create it, or change the URL.");
    }
    return true;
  }

  /** SQL state class 28 is a refused login. */
  private static String settingToBlame(SQLException error, ConnectionOptions connection) {
    boolean refused = String.valueOf(error.getSQLState()).startsWith("28");
    boolean loginIsInUrl = connection.user() == null && connection.password() == null;
    return refused && !loginIsInUrl ? Settings.PASSWORD : Settings.URL;
  }

  private Config report() {
    Map<String, ConfigValue> values = new LinkedHashMap<>();
    Settings.definition()
        .validateAll(properties)
        .forEach(
            (name, parsed) ->
                values.put(
                    name, new ConfigValue(name, parsed.value(), List.of(), new ArrayList<>())));
    // Connect's REST API echoes the values, with what config providers gave filled in.
    ConfigValue url = requireNonNull(values.get(Settings.URL));
    if (url.value() instanceof String text) {
      url.value(
          Sessions.redact(text, new ConnectionOptions(text, null, null, ZoneOffset.UTC, false)));
    }
    problems.forEach(
        (name, message) -> values.computeIfAbsent(name, ConfigValue::new).addErrorMessage(message));
    return new Config(List.copyOf(values.values()));
  }
}
