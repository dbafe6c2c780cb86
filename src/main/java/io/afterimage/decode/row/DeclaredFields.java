package io.afterimage.decode.row;

import io.afterimage.config.DecodeOptions;
import io.afterimage.decode.value.FieldCodec;
import io.afterimage.decode.value.FieldCodecs;
import io.afterimage.decode.value.RecordLimits;
import io.afterimage.decode.value.Times;
import io.afterimage.types.Column;
import io.afterimage.util.LruCache;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Compiles each struct schema once. */
final class DeclaredFields {
  /** Debezium's stand-ins for a default that is computed, such as now() or a random UUID. */
  private static final Set<Object> COMPUTED =
      Set.of(Instant.EPOCH, LocalDate.EPOCH, LocalDate.EPOCH.atStartOfDay(), new UUID(0, 0));

  private final FieldCodecs codecs;
  private final boolean ignoresComputedDefaults;

  // Converters hand out one instance for each schema, and comparing two in full is slow.
  private final IdentityHashMap<Schema, FieldReaders> byIdentity = new IdentityHashMap<>();
  private final LruCache<Schema, FieldReaders> byContent = new LruCache<>(RecordLimits.CACHED);

  DeclaredFields(DecodeOptions options, boolean elapsedTimes) {
    codecs = new FieldCodecs(options, elapsedTimes);
    ignoresComputedDefaults = options.compatibility().ignoresComputedDefaults();
  }

  FieldReaders of(Schema struct) {
    FieldReaders fields = byIdentity.get(struct);
    if (fields == null) {
      checkDepth(struct, 0);
      fields = byContent.get(struct, this::compile);
      if (byIdentity.size() >= RecordLimits.CACHED) {
        byIdentity.clear();
      }
      byIdentity.put(struct, fields);
    }
    return fields;
  }

  private FieldReaders compile(Schema struct) {
    RecordLimits.checkColumns(struct.fields().size());
    return new FieldReaders(struct.fields().stream().map(this::slot).toList(), false);
  }

  private FieldReader slot(Field field) {
    FieldCodec codec = codecs.of(field.schema());
    Object fallback = defaultOf(field.schema(), codec);
    Object older =
        ignoresComputedDefaults && fallback != null && COMPUTED.contains(fallback)
            ? null
            : fallback;
    return new FieldReader(
        new Column(field.name(), codec.type(), field.schema().isOptional(), older),
        codec,
        fallback);
  }

  /** A default that cannot be read is no reason to refuse rows that do not use it. */
  private static @Nullable Object defaultOf(Schema schema, FieldCodec codec) {
    try {
      return codec.read(schema.defaultValue());
    } catch (IllegalArgumentException
        | ArithmeticException
        | DateTimeException
        | Times.BeyondDay e) {
      return null;
    }
  }

  /** Runs before the schema is hashed, since Avro's can refer to itself. */
  private static void checkDepth(Schema schema, int depth) {
    RecordLimits.checkDepth(depth);
    if (schema.type() == Schema.Type.STRUCT) {
      schema.fields().forEach(field -> checkDepth(field.schema(), depth + 1));
    } else if (schema.type() == Schema.Type.ARRAY || schema.type() == Schema.Type.MAP) {
      checkDepth(schema.valueSchema(), depth + 1);
    }
  }
}
