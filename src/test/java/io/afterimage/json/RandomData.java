package io.afterimage.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/** Random Connect schemas, and values of them that JsonConverter reads back unaltered. */
final class RandomData {
  private static final int[] LETTERS = "abAB _.\"\\/{}:,\n\0é☃😀".codePoints().toArray();
  private static final int DAY_MS = 86_400_000;

  private final Random random;

  RandomData(long seed) {
    random = new Random(seed);
  }

  Schema schema(int depth) {
    SchemaBuilder builder = depth > 0 && random.nextBoolean() ? container(depth - 1) : scalar();
    if (random.nextBoolean()) {
      builder.optional();
    }
    if (builder.name() == null && random.nextInt(4) == 0) {
      builder.name(text()).version(random.nextInt(5)).doc(text()).parameter(text(), text());
    }
    if (builder.type().isPrimitive() && random.nextInt(3) == 0) {
      builder.defaultValue(present(builder));
    }
    return builder.build();
  }

  Object value(Schema schema) {
    return schema.isOptional() && random.nextInt(4) == 0 ? null : present(schema);
  }

  private SchemaBuilder scalar() {
    return switch (random.nextInt(13)) {
      case 0 -> SchemaBuilder.bool();
      case 1 -> SchemaBuilder.int8();
      case 2 -> SchemaBuilder.int16();
      case 3 -> SchemaBuilder.int32();
      case 4 -> SchemaBuilder.int64();
      case 5 -> SchemaBuilder.float32();
      case 6 -> SchemaBuilder.float64();
      case 7 -> SchemaBuilder.bytes();
      case 8 -> Decimal.builder(random.nextInt(-2, 12));
      case 9 -> Date.builder();
      case 10 -> Time.builder();
      case 11 -> Timestamp.builder();
      default -> SchemaBuilder.string();
    };
  }

  private SchemaBuilder container(int depth) {
    return switch (random.nextInt(6)) {
      case 0 -> SchemaBuilder.array(schema(depth));
      case 1 -> SchemaBuilder.map(Schema.STRING_SCHEMA, schema(depth));
      case 2 -> SchemaBuilder.map(Schema.INT32_SCHEMA, schema(depth));
      default -> {
        SchemaBuilder struct = SchemaBuilder.struct();
        for (int i = random.nextInt(6); i > 0; i--) {
          struct.field(text() + i, schema(depth));
        }
        yield struct;
      }
    };
  }

  private Object present(Schema schema) {
    return switch (String.valueOf(schema.name())) {
      case Decimal.LOGICAL_NAME ->
          new BigDecimal(
              new BigInteger(bytes(random.nextInt(1, 20))),
              Integer.parseInt(schema.parameters().get(Decimal.SCALE_FIELD)));
      case Date.LOGICAL_NAME -> Date.toLogical(schema, random.nextInt(-700_000, 3_000_000));
      case Time.LOGICAL_NAME -> Time.toLogical(schema, random.nextInt(DAY_MS));
      case Timestamp.LOGICAL_NAME -> Timestamp.toLogical(schema, integer());
      default -> physical(schema);
    };
  }

  private Object physical(Schema schema) {
    return switch (schema.type()) {
      case BOOLEAN -> random.nextBoolean();
      case INT8 -> (byte) integer();
      case INT16 -> (short) integer();
      case INT32 -> (int) integer();
      case INT64 -> integer();
      case FLOAT32 -> Math.scalb(random.nextFloat(-1, 1), random.nextInt(-120, 127));
      case FLOAT64 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1020, 1023));
      case STRING -> text();
      case BYTES -> bytes(random.nextInt(100));
      case ARRAY -> {
        List<Object> list = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
          list.add(value(schema.valueSchema()));
        }
        yield list;
      }
      case MAP -> {
        Map<Object, Object> map = new HashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
          map.put(value(schema.keySchema()), value(schema.valueSchema()));
        }
        yield map;
      }
      case STRUCT -> {
        var struct = new Struct(schema);
        for (Field field : schema.fields()) {
          struct.put(field, value(field.schema()));
        }
        yield struct;
      }
    };
  }

  private long integer() {
    return switch (random.nextInt(10)) {
      case 0 -> Long.MIN_VALUE;
      case 1 -> Long.MAX_VALUE;
      default -> random.nextLong() >> random.nextInt(64);
    };
  }

  private String text() {
    var text = new StringBuilder();
    for (int i = random.nextInt(8); i > 0; i--) {
      text.appendCodePoint(LETTERS[random.nextInt(LETTERS.length)]);
    }
    return text.toString();
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
