package io.afterimage.bench;

import io.afterimage.FastJsonConverter;
import io.afterimage.testkit.DatabaseServer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.connect.converters.ByteArrayConverter;
import org.apache.kafka.connect.json.JsonConverter;

/** A sink with its converter and settings. */
enum Contender {
  PEER("Debezium JDBC sink, defaults", JsonConverter.class),
  PEER_TUNED("Debezium JDBC sink, tuned", JsonConverter.class),
  NULL_STOCK("a sink that does nothing, JsonConverter", JsonConverter.class),
  NULL_FAST("a sink that does nothing, FastJsonConverter", FastJsonConverter.class),
  NULL_BYTES("a sink that does nothing, ByteArrayConverter", ByteArrayConverter.class),
  STOCK("Afterimage, JsonConverter", JsonConverter.class),
  FAST("Afterimage, FastJsonConverter", FastJsonConverter.class),
  FAST_STATE("Afterimage, FastJsonConverter, no history", FastJsonConverter.class);

  private final String label;
  private final Class<?> converter;

  Contender(String label, Class<?> converter) {
    this.label = label;
    this.converter = converter;
  }

  String label() {
    return label;
  }

  boolean writesRows() {
    return this != NULL_STOCK && this != NULL_FAST && this != NULL_BYTES;
  }

  boolean writesHistory() {
    return this == STOCK || this == FAST;
  }

  Map<String, String> settings(String url) {
    Map<String, String> settings = new HashMap<>();
    for (String side : new String[] {"key.converter", "value.converter"}) {
      settings.put(side, converter.getName());
      settings.put(side + ".replace.null.with.default", "false");
    }
    settings.put("connection.url", url);
    settings.putAll(
        switch (this) {
          case PEER, PEER_TUNED ->
              Map.of(
                  "connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector",
                  "connection.username", DatabaseServer.USER,
                  "connection.password", DatabaseServer.PASSWORD,
                  "insert.mode", "upsert",
                  "primary.key.mode", "record_key",
                  "delete.enabled", "true",
                  "schema.evolution", "basic");
          case NULL_STOCK, NULL_FAST, NULL_BYTES ->
              Map.of("connector.class", NullSink.class.getName());
          case STOCK, FAST, FAST_STATE ->
              Map.of(
                  "connector.class",
                  "io.afterimage.AfterimageSinkConnector",
                  "changelog.enabled",
                  String.valueOf(writesHistory()));
        });
    if (this == PEER_TUNED) {
      settings.put("batch.size", "5000");
      settings.put("consumer.override.max.poll.records", "5000");
      settings.put("use.reduction.buffer", "true");
    }
    return settings;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
