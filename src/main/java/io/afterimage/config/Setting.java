package io.afterimage.config;

import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.PASSWORD;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigDef.Width;
import org.jspecify.annotations.Nullable;

/** Every setting under our name for it, with the default that our own configurations take. */
@SuppressWarnings("ImmutableEnumChecker") // Validators hold no state.
enum Setting {
  URL(
      "connection.url",
      Group.CONNECTION,
      STRING,
      null,
      Checks.jdbcUrl(),
      "Required. The JDBC URL of a PostgreSQL, MySQL, MariaDB, SQLite or DuckDB database."),
  USER("connection.username", Group.CONNECTION, STRING, null, "The database user."),
  SECRET(
      "connection.password",
      Group.CONNECTION,
      PASSWORD,
      null,
      "The user's password. It can come from one of the worker's config providers."),
  TIME_ZONE(
      "use.time.zone",
      Group.CONNECTION,
      STRING,
      "UTC",
      Checks.timeZone(),
      "The zone in which a column with no zone holds instants."),

  NAME_FORMAT(
      "collection.name.format",
      Group.TABLES,
      STRING,
      "${topic}",
      Checks.nameFormat(),
      "The state table's name. `${topic}` is the topic with its dots turned into underscores, and"
          + " `${source.table}` and the like are fields of the event's source block. Write"
          + " `schema.table` to choose a schema."),
  TABLE_NAMING(
      "collection.naming.strategy",
      Group.TABLES,
      STRING,
      null,
      Checks.strategy(
          "rename topics with RegexRouter or CollectionNameTransformation",
          "DefaultCollectionNamingStrategy",
          "DefaultTableNamingStrategy",
          TableNaming.PASSTHROUGH),
      "One of Debezium's own strategy classes. `PassthroughCollectionNamingStrategy` keeps the"
          + " topic's dots."),
  COLUMN_NAMING(
      "column.naming.strategy",
      Group.TABLES,
      STRING,
      null,
      Checks.strategy(
          "rename fields with ReplaceField or FieldNameTransformation",
          "DefaultColumnNamingStrategy"),
      "Debezium's `DefaultColumnNamingStrategy`, which names a column as its field."),
  QUOTE(
      "quote.identifiers",
      Group.TABLES,
      BOOLEAN,
      "true",
      "Whether new names keep their letter case. If false, they take the case that the database"
          + " gives to unquoted names. Names are always quoted in SQL."),
  EVOLUTION(
      "schema.evolution",
      Group.TABLES,
      STRING,
      "basic",
      Checks.oneOf("basic", "none", "validate-only"),
      "`basic` creates and evolves state tables. With `none` or `validate-only` they get no DDL,"
          + " and the task stops with the statements that are needed."),
  INCLUDE(
      "field.include.list",
      Group.TABLES,
      LIST,
      "",
      "The only fields to keep, each as `field` or `topic:field`. The key is always kept."),
  EXCLUDE(
      "field.exclude.list",
      Group.TABLES,
      LIST,
      "",
      "Fields to leave out of both tables, each as `field` or `topic:field`."),
  HASH(
      "field.hash.list",
      Group.TABLES,
      LIST,
      "",
      "Fields to store only as their HMAC-SHA-256, each as `field` or `topic:field`."),
  HASH_KEY(
      "field.hash.key",
      Group.TABLES,
      PASSWORD,
      null,
      "The secret key of those hashes. It cannot change while a table holds any."),
  METADATA(
      "state.metadata",
      Group.TABLES,
      LIST,
      "",
      Checks.someOf("op", "position", "source_ts_ms", "synced_at"),
      "Facts about each row's last change, each kept in a column with `__` before its name."),

  INSERT_MODE(
      "insert.mode",
      Group.WRITING,
      STRING,
      "upsert",
      Checks.oneOf("upsert", "insert", "update"),
      "`upsert` replaces a key's row. `insert` does too, but appends every after-image where there"
          + " is no key. `update` changes only rows that exist. Setting this selects another"
          + " sink's defaults."),
  KEY_MODE(
      "primary.key.mode",
      Group.WRITING,
      STRING,
      "record_key",
      Checks.oneOf("record_key", "record_value", "record_header", "kafka", "none"),
      "Where a row's key comes from. `kafka` is the record's topic, partition and offset. Setting"
          + " this selects another sink's defaults."),
  KEY_FIELDS(
      "primary.key.fields",
      Group.WRITING,
      LIST,
      "",
      "The key's fields, if not all that the key mode offers, each as `field`, `topic:field` or"
          + " `table:field`. It also names the column of a primitive key. Fields that the record"
          + " key lacks are taken from the row."),
  DELETES(
      "delete.enabled",
      Group.WRITING,
      BOOLEAN,
      "true",
      "Whether a delete removes its row from the state. The changelog records it either way."),
  DELETE_MODE(
      "delete.mode",
      Group.WRITING,
      STRING,
      "hard",
      Checks.oneOf("hard", "soft"),
      "With `soft`, a deleted row stays in the state with its last values and `__deleted` true."),
  TRUNCATES(
      "truncate.enabled",
      Group.WRITING,
      BOOLEAN,
      "true",
      "Whether a truncate removes rows from the state. The changelog records it either way."),
  SWEEP(
      "snapshot.sweep",
      Group.WRITING,
      BOOLEAN,
      "false",
      "After a full snapshot, end the rows that it did not hold. Leave it off if you take filtered"
          + " blocking snapshots, which look like full ones."),
  ATOMIC(
      "transactions.atomic",
      Group.WRITING,
      BOOLEAN,
      "false",
      "Show readers of the state whole source transactions only. Debezium's transaction topic must"
          + " be among the topics."),
  VIEWS(
      "views",
      Group.WRITING,
      LIST,
      "",
      "Tables to keep equal to a query over state tables and other views. Give each one's query in"
          + " `views.<name>.sql`."),

  CHANGELOG(
      "changelog.enabled",
      Group.CHANGELOG,
      BOOLEAN,
      "true",
      "Whether to keep history. If false, only what ordering needs is kept for each key."),
  CHANGELOG_NAME(
      "changelog.name.format",
      Group.CHANGELOG,
      STRING,
      "${collection}_changelog",
      Checks.changelogFormat(),
      "The changelog's name, where `${collection}` is the state table's."),
  CHANGELOG_VIEWS(
      "changelog.views",
      Group.CHANGELOG,
      BOOLEAN,
      "false",
      "Whether to create the `_history`, `_deltas` and `_horizon` views beside each table."),
  RETENTION(
      "changelog.retention",
      Group.CHANGELOG,
      STRING,
      null,
      Checks.duration(),
      "How long history is kept, such as `P30D` or `PT12H`. A month counts as 31 days and a year"
          + " as 366. Unset, it is kept for ever."),

  POSITION_FIELDS(
      "position.fields",
      Group.SOURCE,
      LIST,
      "",
      "The fields that order changes, most significant first: fields of an envelope's source block"
          + " or columns of plain rows. Unset, the position is recognised from the record."),
  EPOCH(
      "position.epoch",
      Group.SOURCE,
      INT,
      "0",
      Range.atLeast(0),
      "Ranks above every position. Raise it by one when the source's positions start again."),
  RESTART(
      "position.restart",
      Group.SOURCE,
      STRING,
      "stop",
      Checks.oneOf("stop", "warn"),
      "What the task does on signs that the source's positions started again."),
  PLACEHOLDER(
      "unavailable.value.placeholder",
      Group.SOURCE,
      STRING,
      "__debezium_unavailable_value",
      Checks.placeholder(),
      "What the source sends for a large value that did not change. Copy it from the source"
          + " connector."),
  BINARY(
      "binary.handling.mode",
      Group.SOURCE,
      STRING,
      "auto",
      Checks.oneOf("auto", "bytes", "hex", "base64", "base64-url-safe"),
      "How the source spells a binary column that arrives as text with a propagated type. `auto`"
          + " reads lower-case hex as hex and all else as Base64, so copy this from a source"
          + " connector that sends Base64."),
  NULL_AS_DEFAULT(
      "replace.null.with.default",
      Group.SOURCE,
      BOOLEAN,
      "false",
      "Whether a NULL is written as its field's default value."),
  NUL(
      "text.nul.mode",
      Group.SOURCE,
      STRING,
      "keep",
      Checks.oneOf("keep", "drop", "replace"),
      "What becomes of the character NUL in text, which PostgreSQL refuses. `replace` puts U+FFFD"
          + " in its place."),
  FOREIGN(
      "foreign.envelopes",
      Group.SOURCE,
      STRING,
      "refuse",
      Checks.oneOf("refuse", "rows"),
      "What becomes of a record that looks like a message of Canal, Maxwell or GoldenGate. Choose"
          + " `rows` if it is a plain row with such columns."),

  SIGNAL_TOPIC(
      "repair.signal.topic",
      Group.HEALING,
      STRING,
      null,
      Checks.topic(),
      "The source connector's `signal.kafka.topic`. With it, the task asks for an incremental"
          + " snapshot of each suspect table that one can mend, and `resync` works."),
  SIGNAL_SERVERS(
      "repair.signal.bootstrap.servers",
      Group.HEALING,
      STRING,
      null,
      Checks.brokers(),
      "The brokers of that topic. Give any other setting of its producer after the prefix"
          + " `repair.signal.producer.`, as in `repair.signal.producer.security.protocol`."),

  BATCH_SIZE(
      "batch.size",
      Group.BATCHES,
      INT,
      "10000",
      Range.atLeast(0),
      "The most records in one database transaction."),
  BATCH_BYTES(
      "batch.max.bytes",
      Group.BATCHES,
      LONG,
      "25165824",
      Range.atLeast(1),
      "A batch is written once its decoded events take this much memory."),
  RETRIES(
      "flush.max.retries",
      Group.BATCHES,
      INT,
      "10",
      Range.atLeast(0),
      "How often a batch is tried again after a passing fault, before the task fails."),
  BACKOFF(
      "flush.retry.delay.ms",
      Group.BATCHES,
      LONG,
      "1000",
      Range.atLeast(0),
      "The wait before the first retry. It doubles each time, up to 30 seconds."),
  FAILURE_SCOPE(
      "failure.scope",
      Group.BATCHES,
      STRING,
      "task",
      Checks.oneOf("task", "table"),
      "What stops when one table cannot be written. With `table`, its partitions are parked and"
          + " tried again now and then, and the other tables go on.");

  /** The headings under which settings are shown. */
  enum Group {
    CONNECTION("Connection"),
    TABLES("Tables"),
    WRITING("Writing"),
    CHANGELOG("Changelog"),
    SOURCE("Source"),
    HEALING("Healing"),
    BATCHES("Batches and retries");

    final String title;

    Group(String title) {
      this.title = title;
    }
  }

  final String key;
  final ConfigDef.Type type;
  final @Nullable String defaultValue;
  private final Group group;
  private final @Nullable Validator check;
  private final String doc;

  Setting(String key, Group group, ConfigDef.Type type, @Nullable String defaultValue, String doc) {
    this(key, group, type, defaultValue, null, doc);
  }

  Setting(
      String key,
      Group group,
      ConfigDef.Type type,
      @Nullable String defaultValue,
      @Nullable Validator check,
      String doc) {
    this.key = key;
    this.group = group;
    this.type = type;
    this.defaultValue = defaultValue;
    this.check = check;
    this.doc = doc;
  }

  void defineIn(ConfigDef def) {
    Importance importance =
        this == URL ? Importance.HIGH : group == Group.SOURCE ? Importance.LOW : Importance.MEDIUM;
    Object initial = this == URL ? ConfigDef.NO_DEFAULT_VALUE : defaultValue;
    def.define(
        key, type, initial, check, importance, doc, group.title, ordinal(), Width.MEDIUM, key);
  }

  /** Defines another sink's name for this setting. */
  void defineAliasIn(ConfigDef def, String alias) {
    Validator unlessUnset =
        (name, value) -> {
          if (value != null && check != null) {
            check.ensureValid(name, value);
          }
        };
    def.define(
        alias,
        type,
        null,
        unlessUnset,
        Importance.LOW,
        "The same as `" + key + "`.",
        OtherSinks.GROUP,
        def.names().size(),
        Width.MEDIUM,
        alias);
  }
}
