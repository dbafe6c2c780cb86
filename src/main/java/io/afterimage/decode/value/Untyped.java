package io.afterimage.decode.value;

import io.afterimage.json.JsonNumbers;
import io.afterimage.types.Binary;
import io.afterimage.types.Bytes;
import io.afterimage.types.Conversion;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Values that come with no schema, each of which has the type that it looks like. */
public final class Untyped {
  public static final Type TEXT = Type.of(Kind.TEXT);

  private static final Type UNKNOWN = Type.of(Kind.UNKNOWN);
  private static final Type BOOLEAN = Type.of(Kind.BOOLEAN);
  private static final Type INTEGER = Type.of(Kind.INT64);
  private static final Type FLOAT = Type.of(Kind.FLOAT64);
  private static final Type DECIMAL = Type.of(Kind.DECIMAL);
  private static final Type BYTES = Type.of(Kind.BYTES);
  private static final Type UUID = Type.of(Kind.UUID);
  private static final Type INSTANT = Type.of(Kind.TIMESTAMP_TZ, 3);
  private static final Type JSON = Type.of(Kind.JSON);

  /** The id of a MongoDB document. It is text, but differs from a string of the same digits. */
  public record ObjectId(String hex) {
    @Override
    public String toString() {
      return hex;
    }
  }

  private Untyped() {}

  public static Type typeOf(@Nullable Object value) {
    if (value == null) {
      return UNKNOWN;
    } else if (value instanceof String || value instanceof ObjectId) {
      return TEXT;
    } else if (value instanceof BigDecimal number) {
      return JsonNumbers.fitsDouble(number) ? FLOAT : DECIMAL;
    } else if (value instanceof BigInteger) {
      return DECIMAL;
    } else if (value instanceof Number) {
      return value instanceof Double || value instanceof Float ? FLOAT : INTEGER;
    } else if (value instanceof Boolean) {
      return BOOLEAN;
    } else if (value instanceof Instant || value instanceof java.util.Date) {
      return INSTANT;
    } else if (value instanceof Binary binary) {
      return binary.isUuid() ? UUID : BYTES;
    }
    return Scalars.isBinary(value) ? BYTES : JSON;
  }

  /** Reads any value whose own type the given one holds. */
  public static FieldCodec codec(Type type) {
    return new FieldCodec(
        type,
        value -> {
          Type own = typeOf(value);
          return value instanceof Binary ? value : Conversion.widen(read(own, value), own, type);
        });
  }

  static Object read(Type own, Object value) {
    return switch (own.kind()) {
      case INT64 -> Scalars.integer(value);
      case FLOAT64 -> Scalars.floating(value);
      case DECIMAL -> Scalars.decimal(value);
      case BYTES -> new Bytes(Scalars.binary(value));
      case TIMESTAMP_TZ -> value instanceof java.util.Date date ? date.toInstant() : value;
      case TEXT -> value.toString();
      case JSON -> NestedCodecs.untyped(value, 0);
      default -> value;
    };
  }
}
