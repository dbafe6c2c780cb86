package io.afterimage.dialect.sqlite;

import io.afterimage.sql.codec.ColumnMapping;
import io.afterimage.sql.codec.TypeName;
import io.afterimage.sql.codec.TypeTable;
import io.afterimage.types.Bytes;
import io.afterimage.types.ExactNumbers;
import io.afterimage.types.Kind;
import io.afterimage.types.TimeText;
import io.afterimage.types.Type;
import io.afterimage.types.ValueOutOfRangeException;
import io.afterimage.types.WireText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import java.util.regex.Pattern;

/** SQLite's types. What its integers and doubles cannot hold exactly is kept as text. */
final class SqliteTypes implements TypeTable {
  /** The decimal digits that always survive a trip through a double. */
  private static final MathContext DOUBLE_DIGITS = new MathContext(15);

  private static final Pattern NUMBER =
      Pattern.compile("\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*");

  @Override
  public String sqlType(Type type, boolean indexed) {
    return switch (type.kind()) {
      case BOOLEAN -> "BOOLEAN";
      case INT8, INT16, INT32, INT64 -> "INTEGER";
      case FLOAT32, FLOAT64 -> "REAL";
      case BYTES -> "BLOB";
      case DECIMAL -> {
        int digits = type.scale() == 0 ? 18 : DOUBLE_DIGITS.getPrecision();
        yield type.precision() == Type.ANY
            ? "TEXT"
            : TypeTable.fixedPoint(type, digits, digits)
                .map(size -> "DECIMAL" + size)
                .orElse("TEXT");
      }
      default -> "TEXT";
    };
  }

  /** Follows the rules by which SQLite gives a column its affinity. */
  @Override
  public Type typeOf(String sqlType) {
    TypeName name = TypeName.of(sqlType);
    String base = name.base();
    if (base.contains("int")) {
      return Type.of(Kind.INT64);
    }
    if (hasTextAffinity(base)) {
      return Type.of(Kind.TEXT);
    }
    if (base.contains("blob")) {
      return Type.of(Kind.BYTES);
    }
    if (base.matches(".*(real|floa|doub).*")) {
      return Type.of(Kind.FLOAT64);
    }
    return switch (base) {
      case "boolean", "bool" -> Type.of(Kind.BOOLEAN);
      case "decimal", "numeric" -> name.decimal();
      case "date" -> Type.of(Kind.DATE);
      case "datetime", "timestamp" -> Type.of(Kind.TIMESTAMP);
      default -> Type.of(Kind.TEXT);
    };
  }

  @Override
  public Type typeOf(String sqlType, Type values) {
    Type columnType = typeOf(sqlType);
    String base = TypeName.of(sqlType).base();
    boolean takesAnything =
        base.isEmpty() || base.equals("any") || sqlType.equalsIgnoreCase("numeric");
    if (takesAnything && values.kind() != Kind.UNKNOWN) {
      return new Type(values.kind(), Type.ANY, Type.ANY, values.element());
    }
    return columnType.kind() == Kind.FLOAT64 && values.kind() == Kind.FLOAT32 ? values : columnType;
  }

  @Override
  public ColumnMapping mapping(Type columnType, String sqlType) {
    String base = TypeName.of(sqlType).base();
    if (hasTextAffinity(base)) {
      return ColumnMapping.text(columnType);
    }
    Function<Object, ?> writer =
        switch (columnType.kind()) {
          case BOOLEAN -> value -> (Boolean) value ? 1L : 0L;
          case INT8, INT16, INT32, INT64 -> ColumnMapping.integers().writer();
          case FLOAT32 -> value -> real(ExactNumbers.asPrinted((Float) value));
          case FLOAT64 -> value -> real((Double) value);
          case DECIMAL -> SqliteTypes::number;
          case BYTES -> value -> ((Bytes) value).array();
          default ->
              base.isEmpty()
                  ? WireText.stored(columnType)
                  : WireText.stored(columnType).andThen(SqliteTypes::stayingText);
        };
    Function<String, Object> parser = WireText.reader(columnType);
    return ColumnMapping.of(
        writer,
        (result, column) -> {
          Object stored = result.getObject(column);
          return stored == null
              ? null
              : stored instanceof String text
                  ? parser.apply(text)
                  : read(stored, columnType.kind());
        });
  }

  private static boolean hasTextAffinity(String base) {
    return !base.contains("int") && base.matches(".*(char|clob|text).*");
  }

  /** SQLite would store a NaN as NULL. */
  private static Object real(double value) {
    return Double.isNaN(value) ? "NaN" : (Object) value;
  }

  private static Object number(Object value) {
    if (!(value instanceof BigDecimal given)) {
      return value.toString();
    }
    BigDecimal number = given.stripTrailingZeros();
    if (number.scale() <= 0 && number.scale() > -19 && number.toBigInteger().bitLength() < 64) {
      return number.longValue();
    }
    if (number.precision() > DOUBLE_DIGITS.getPrecision() || Math.abs(number.scale()) > 290) {
      throw new ValueOutOfRangeException(
          "a number of more than 15 digits, which SQLite would round (TEXT can)");
    }
    return number.doubleValue();
  }

  private static String stayingText(String text) {
    if (NUMBER.matcher(text).matches() && !text.matches("0|-?[1-9]\\d{0,17}")) {
      throw new ValueOutOfRangeException("text that SQLite would turn into a number (TEXT can)");
    }
    return text;
  }

  /** Any column may hold any class of value, whatever its declared type. */
  private static Object read(Object stored, Kind kind) {
    if (stored instanceof byte[] bytes) {
      if (kind != Kind.BYTES) {
        throw new ValueOutOfRangeException("a binary value");
      }
      return new Bytes(bytes);
    }
    Object number = stored instanceof Integer small ? Long.valueOf(small.longValue()) : stored;
    if (number instanceof Long whole) {
      // The driver stores dates and times as milliseconds, and so does a sink that relies on it.
      switch (kind) {
        case INT8, INT16, INT32, INT64 -> {
          return whole;
        }
        case DATE -> {
          return TimeText.utc(Instant.ofEpochMilli(whole)).toLocalDate();
        }
        case TIME -> {
          return Duration.ofMillis(whole);
        }
        case TIMESTAMP -> {
          return TimeText.utc(Instant.ofEpochMilli(whole));
        }
        default -> {}
      }
    } else if (kind == Kind.DECIMAL && number instanceof Double real && Double.isFinite(real)) {
      return new BigDecimal(real, DOUBLE_DIGITS).stripTrailingZeros();
    }
    if (kind.isNumeric()) {
      return kind.isFloat()
          ? ExactNumbers.nearest(number, kind)
          : ExactNumbers.convert(number, kind);
    }
    if (!kind.isText()) {
      throw new ValueOutOfRangeException("a number");
    }
    return number.toString();
  }
}
