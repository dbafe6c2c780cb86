package io.afterimage.schema.layout;

import io.afterimage.sql.SqlColumn;
import java.util.Map;

/** The column types that Debezium's sink creates, where they differ from ours and lose nothing. */
final class DebeziumSinkTypes {
  private static final Map<String, String> ON_POSTGRES =
      Map.of(
          "text COLLATE \"C\"", "text",
          "time without time zone", "time(6) without time zone",
          "time with time zone", "time(6) with time zone",
          "timestamp without time zone", "timestamp(6) without time zone",
          "timestamp with time zone", "timestamp(6) with time zone");

  private DebeziumSinkTypes() {}

  static SqlColumn column(MetadataCache metadata, SqlColumn own) {
    if (metadata.options().peer() != SchemaOptions.Peer.DEBEZIUM || !metadata.isPostgres()) {
      return own;
    }
    return new SqlColumn(
        own.name(), own.type(), ON_POSTGRES.getOrDefault(own.sqlType(), own.sqlType()));
  }
}
