package io.afterimage.json;

import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/** The converter's settings, which have the names of JsonConverter's. */
public record JsonOptions(
    @Nullable Boolean schemas,
    String fixedSchema,
    int cacheSize,
    boolean nullIsDefault,
    boolean numericDecimals) {
  private static final String SCHEMAS_ENABLE = "schemas.enable";
  private static final String SCHEMA_CONTENT = "schema.content";
  private static final String CACHE_SIZE = "schemas.cache.size";
  private static final String NULL_IS_DEFAULT = "replace.null.with.default";
  private static final String DECIMAL_FORMAT = "decimal.format";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            SCHEMAS_ENABLE,
            ConfigDef.Type.BOOLEAN,
            null,
            Importance.HIGH,
            "Whether records carry their schema. If unset, each record is read as it comes, and"
                + " records are written with schemas.")
        .define(
            SCHEMA_CONTENT,
            ConfigDef.Type.STRING,
            "",
            Importance.LOW,
            "A schema for all records, which then hold only their payload.")
        .define(
            CACHE_SIZE,
            ConfigDef.Type.INT,
            1000,
            ConfigDef.Range.atLeast(1),
            Importance.LOW,
            "The most schemas to keep compiled. Their JSON is also held to 16 MiB in all.")
        .define(
            NULL_IS_DEFAULT,
            ConfigDef.Type.BOOLEAN,
            false,
            Importance.LOW,
            "Whether a null becomes its field's default.")
        .define(
            DECIMAL_FORMAT,
            ConfigDef.Type.STRING,
            "BASE64",
            ConfigDef.CaseInsensitiveValidString.in("BASE64", "NUMERIC"),
            Importance.LOW,
            "How decimals are written. Both forms are always read.");
  }

  public static JsonOptions of(Map<String, ?> settings) {
    Map<String, Object> values = definition().parse(settings);
    return new JsonOptions(
        (Boolean) values.get(SCHEMAS_ENABLE),
        values.get(SCHEMA_CONTENT) instanceof String schema ? schema : "",
        values.get(CACHE_SIZE) instanceof Integer size ? size : 1,
        Boolean.TRUE.equals(values.get(NULL_IS_DEFAULT)),
        "NUMERIC".equalsIgnoreCase((String) values.get(DECIMAL_FORMAT)));
  }

  boolean schemasRequired() {
    return Boolean.TRUE.equals(schemas);
  }

  boolean schemasDisabled() {
    return Boolean.FALSE.equals(schemas);
  }
}
