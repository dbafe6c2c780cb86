package io.afterimage.dialect.duckdb;

import io.afterimage.sql.codec.ColumnLimits;
import io.afterimage.sql.codec.ColumnMapping;
import io.afterimage.sql.codec.TypeName;
import io.afterimage.sql.codec.TypeTable;
import io.afterimage.types.ArrayText;
import io.afterimage.types.Bytes;
import io.afterimage.types.ExactNumbers;
import io.afterimage.types.ExactTimes;
import io.afterimage.types.Kind;
import io.afterimage.types.Type;
import io.afterimage.types.WireText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** DuckDB's types. Values other than plain numbers and bytes travel as text and are cast. */
final class DuckDbTypes implements TypeTable {
  @Override
  public String sqlType(Type type, boolean indexed) {
    if (TypeTable.isTooFine(type)) {
      return "VARCHAR";
    }
    return switch (type.kind()) {
      case BOOLEAN -> "BOOLEAN";
      case INT8 -> "TINYINT";
      case INT16 -> "SMALLINT";
      case INT32 -> "INTEGER";
      case INT64 -> "BIGINT";
      case FLOAT32 -> "FLOAT";
      case FLOAT64 -> "DOUBLE";
      case DECIMAL ->
          TypeTable.fixedPoint(type, 38, 38).map(size -> "DECIMAL" + size).orElse("VARCHAR");
      case BYTES -> "BLOB";
      case DATE -> "DATE";
      case TIME -> "TIME";
      case TIMESTAMP -> "TIMESTAMP";
      case TIMESTAMP_TZ -> "TIMESTAMP WITH TIME ZONE";
      case UUID -> "UUID";
      case UNKNOWN, TEXT, XML -> "VARCHAR";
      // No index takes these, and a BIT cannot be empty.
      case TIME_TZ -> indexed ? "VARCHAR" : "TIME WITH TIME ZONE";
      case ELAPSED, INTERVAL -> indexed ? "VARCHAR" : "INTERVAL";
      case JSON -> indexed ? "VARCHAR" : "JSON";
      case BITS -> indexed || type.precision() <= 0 ? "VARCHAR" : "BIT";
      case ARRAY -> {
        Type element = Objects.requireNonNull(type.element());
        yield indexed
            ? "VARCHAR"
            : element.kind() == Kind.ARRAY
                ? "JSON"
                : element.kind() == Kind.JSON ? "VARCHAR[]" : sqlType(element, false) + "[]";
      }
    };
  }

  @Override
  public Type typeOf(String sqlType) {
    if (sqlType.endsWith("[]")) {
      return Type.arrayOf(typeOf(sqlType.substring(0, sqlType.length() - 2)));
    }
    TypeName name = TypeName.of(sqlType);
    return switch (name.base()) {
      case "boolean" -> Type.of(Kind.BOOLEAN);
      case "tinyint" -> Type.of(Kind.INT8);
      case "smallint", "utinyint" -> Type.of(Kind.INT16);
      case "integer", "usmallint" -> Type.of(Kind.INT32);
      case "bigint", "uinteger" -> Type.of(Kind.INT64);
      case "ubigint" -> Type.decimal(20, 0);
      case "hugeint", "uhugeint" -> Type.decimal(39, 0);
      case "float" -> Type.of(Kind.FLOAT32);
      case "double" -> Type.of(Kind.FLOAT64);
      case "decimal" -> name.decimal();
      case "blob" -> Type.of(Kind.BYTES);
      case "date" -> Type.of(Kind.DATE);
      case "time" -> Type.of(Kind.TIME, MICROSECONDS);
      case "time with time zone" -> Type.of(Kind.TIME_TZ, MICROSECONDS);
      case "timestamp_s" -> Type.of(Kind.TIMESTAMP, 0);
      case "timestamp_ms" -> Type.of(Kind.TIMESTAMP, 3);
      case "timestamp" -> Type.of(Kind.TIMESTAMP, MICROSECONDS);
      case "timestamp_ns" -> Type.of(Kind.TIMESTAMP, 9);
      case "timestamp with time zone" -> Type.of(Kind.TIMESTAMP_TZ, MICROSECONDS);
      case "interval" -> Type.of(Kind.INTERVAL);
      case "uuid" -> Type.of(Kind.UUID);
      case "json" -> Type.of(Kind.JSON);
      case "bit" -> Type.of(Kind.BITS);
      default -> Type.of(Kind.TEXT);
    };
  }

  @Override
  public ColumnMapping mapping(Type columnType, String sqlType) {
    ColumnMapping text =
        ColumnMapping.text(writer(columnType), reader(columnType))
            .withSelector("CAST(? AS VARCHAR)");
    ColumnMapping mapping =
        switch (columnType.kind()) {
          case INT8, INT16, INT32, INT64 -> ColumnMapping.integers();
          case BYTES -> ColumnMapping.bytes();
          case DECIMAL ->
              text.withSubstitute(number -> ExactNumbers.isFinite(number) ? number : null);
          case ARRAY -> text.withSelector("CAST(to_json(CAST(? AS VARCHAR[])) AS VARCHAR)");
          // With no calendar in between, which would be slow and would bend early dates.
          case TIMESTAMP_TZ ->
              text.withSelector(
                  "CASE WHEN isfinite(?) THEN CAST(make_timestamp(epoch_us(?)) AS VARCHAR) ELSE CAST(? AS VARCHAR) END");
          default -> text;
        };
    return mapping.withBindMarker("CAST(? AS " + sqlType + ")");
  }

  private static Function<Object, String> writer(Type columnType) {
    Function<Object, String> standard = WireText.writer(columnType);
    return switch (columnType.kind()) {
      case BYTES -> value -> HexFormat.of().withPrefix("\\x").formatHex(((Bytes) value).array());
      case DATE, TIMESTAMP, TIMESTAMP_TZ ->
          value -> {
            if (!ExactTimes.isInfinite(value)) {
              ColumnLimits.year(value, -290_000, 290_000);
            }
            return standard.apply(value);
          };
      case ARRAY -> {
        Function<Object, String> elements = writer(Objects.requireNonNull(columnType.element()));
        yield value -> ArrayText.write('[', (List<?>) value, elements, ']');
      }
      default -> standard;
    };
  }

  private static Function<String, Object> reader(Type columnType) {
    return switch (columnType.kind()) {
      case BYTES -> DuckDbTypes::unescape;
      case ARRAY -> {
        Function<String, Object> elements = reader(Objects.requireNonNull(columnType.element()));
        yield text -> ArrayText.readJson(text, false, elements);
      }
      default -> WireText.reader(columnType);
    };
  }

  /** A BLOB prints as ASCII, with {@code \xHH} for each byte that has no plain character. */
  private static Bytes unescape(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length());
    for (int i = 0; i < text.length(); i += text.charAt(i) == '\\' ? 4 : 1) {
      bytes.put(
          (byte)
              (text.charAt(i) == '\\'
                  ? HexFormat.fromHexDigits(text, i + 2, i + 4)
                  : text.charAt(i)));
    }
    return new Bytes(Arrays.copyOf(bytes.array(), bytes.position()));
  }
}
