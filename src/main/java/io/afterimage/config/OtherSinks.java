package io.afterimage.config;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigDef.Width;
import org.jspecify.annotations.Nullable;

/** What the JDBC sinks of Debezium and Confluent call their settings, and what they default to. */
final class OtherSinks {
  static final String GROUP = "Names from other sinks";
  static final String AUTO_CREATE = "auto.create";
  static final String AUTO_EVOLVE = "auto.evolve";
  static final String QUOTE_SQL = "quote.sql.identifiers";
  static final String ATTEMPTS = "connection.attempts";
  static final String ATTEMPT_BACKOFF = "connection.backoff.ms";

  private static final Map<Setting, List<String>> ALIASES =
      Map.of(
          Setting.USER, List.of("connection.user"),
          Setting.TIME_ZONE, List.of("db.timezone", "database.time_zone"),
          Setting.NAME_FORMAT, List.of("table.name.format"),
          Setting.TABLE_NAMING, List.of("table.naming.strategy"),
          Setting.INCLUDE, List.of("fields.whitelist"),
          Setting.KEY_MODE, List.of("pk.mode"),
          Setting.KEY_FIELDS, List.of("pk.fields"),
          Setting.RETRIES, List.of("max.retries"),
          Setting.BACKOFF, List.of("retry.backoff.ms"));

  private static final Map<Setting, String> SHARED_DEFAULTS =
      Map.of(
          Setting.INSERT_MODE, "insert",
          Setting.KEY_MODE, "none",
          Setting.DELETES, "false",
          Setting.TRUNCATES, "false",
          Setting.EVOLUTION, "none");
  private static final Map<Setting, String> DEBEZIUM_DEFAULTS =
      Map.of(Setting.QUOTE, "false", Setting.RETRIES, "5");
  private static final Map<Setting, String> CONFLUENT_DEFAULTS =
      Map.of(Setting.NULL_AS_DEFAULT, "true", Setting.BACKOFF, "3000");

  private static final Set<String> DEBEZIUM_SIGNS =
      Set.of(
          "connection.username",
          "collection.name.format",
          "primary.key.fields",
          "schema.evolution",
          "quote.identifiers",
          "truncate.enabled",
          "field.include.list",
          "field.exclude.list",
          "use.time.zone",
          "database.time_zone",
          "use.reduction.buffer",
          "flush.max.retries",
          "flush.retry.delay.ms");
  private static final Set<String> CONFLUENT_SIGNS =
      Set.of(
          "connection.user",
          "table.name.format",
          "pk.fields",
          AUTO_CREATE,
          AUTO_EVOLVE,
          QUOTE_SQL,
          ATTEMPTS,
          ATTEMPT_BACKOFF,
          "fields.whitelist",
          "db.timezone",
          "dialect.name",
          "table.types",
          "max.retries",
          "retry.backoff.ms");

  private OtherSinks() {}

  /**
   * The sink that a configuration with these names was written for. The name of the key mode
   * decides. Both sinks have {@code insert.mode}, so with only that, the sink that owns more of the
   * other names wins.
   */
  static PreviousSink of(Set<String> names) {
    if (names.contains(Setting.KEY_MODE.key)) {
      return PreviousSink.DEBEZIUM;
    }
    if (names.contains("pk.mode")) {
      return PreviousSink.CONFLUENT;
    }
    if (!names.contains(Setting.INSERT_MODE.key)) {
      return PreviousSink.NONE;
    }
    long confluent = names.stream().filter(CONFLUENT_SIGNS::contains).count();
    long debezium = names.stream().filter(DEBEZIUM_SIGNS::contains).count();
    return confluent > debezium ? PreviousSink.CONFLUENT : PreviousSink.DEBEZIUM;
  }

  /** All the names of a setting, ours first. */
  static List<String> namesOf(Setting setting) {
    return Stream.concat(Stream.of(setting.key), ALIASES.getOrDefault(setting, List.of()).stream())
        .toList();
  }

  static @Nullable String defaultOf(Setting setting, PreviousSink previousSink) {
    if (previousSink == PreviousSink.NONE) {
      return setting.defaultValue;
    }
    return (previousSink == PreviousSink.DEBEZIUM ? DEBEZIUM_DEFAULTS : CONFLUENT_DEFAULTS)
        .getOrDefault(setting, SHARED_DEFAULTS.getOrDefault(setting, setting.defaultValue));
  }

  static void defineIn(ConfigDef def) {
    for (Setting setting : Setting.values()) {
      ALIASES.getOrDefault(setting, List.of()).forEach(name -> setting.defineAliasIn(def, name));
    }
    define(
        def,
        AUTO_CREATE,
        ConfigDef.Type.BOOLEAN,
        null,
        null,
        "Whether missing state tables are created. Unset, `schema.evolution` decides.");
    define(
        def,
        AUTO_EVOLVE,
        ConfigDef.Type.BOOLEAN,
        null,
        null,
        "Whether state tables are altered. Unset, `schema.evolution` decides.");
    define(
        def,
        QUOTE_SQL,
        ConfigDef.Type.STRING,
        null,
        Checks.oneOf("always", "never"),
        "`never` is the same as `quote.identifiers=false`.");
    define(
        def,
        ATTEMPTS,
        ConfigDef.Type.INT,
        1,
        Range.atLeast(1),
        "Raises `flush.max.retries` so that at least this many attempts are made.");
    define(
        def,
        ATTEMPT_BACKOFF,
        ConfigDef.Type.LONG,
        0L,
        Range.atLeast(0),
        "Raises `flush.retry.delay.ms` to at least this.");
  }

  private static void define(
      ConfigDef def,
      String name,
      ConfigDef.Type type,
      @Nullable Object initial,
      @Nullable Validator check,
      String doc) {
    def.define(
        name,
        type,
        initial,
        check,
        Importance.LOW,
        doc,
        GROUP,
        def.names().size(),
        Width.MEDIUM,
        name);
  }
}
