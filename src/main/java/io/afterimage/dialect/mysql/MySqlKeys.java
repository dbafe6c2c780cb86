package io.afterimage.dialect.mysql;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.afterimage.dialect.BoundTable;
import io.afterimage.dialect.BoundTable.BoundColumn;
import io.afterimage.sql.codec.TypeName;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Hands the server a list of keys as one JSON parameter, which it can join as a table. */
final class MySqlKeys {
  /** Few enough that the longest keys stay in the server's memory and within a packet. */
  static final int AT_A_TIME = 1000;

  private MySqlKeys() {}

  /** The keys as a table {@code u}, numbered from 1 in its column {@code n}. */
  static String asTable(List<BoundColumn> key) {
    String columns =
        BoundTable.list(
            key,
            column -> "c%1$s %2$s PATH '$[%1$s]'".formatted(column.index(), transferType(column)));
    return "JSON_TABLE(?, '$[*]' COLUMNS (n FOR ORDINALITY, " + columns + ")) u";
  }

  static String match(String alias, List<BoundColumn> key) {
    return BoundTable.all(key, column -> alias + "." + column.name() + " = " + given(column));
  }

  private static String given(BoundColumn column) {
    String value = "u.c" + column.index();
    return column.codec().columnType().kind() == Kind.BYTES ? "UNHEX(" + value + ")" : value;
  }

  /** Up to {@link #AT_A_TIME} of the keys, from that index on, as an array of arrays. */
  static String asJson(List<BoundColumn> key, List<Row> keys, int from) {
    StringBuilder json = new StringBuilder("[");
    for (Row row : keys.subList(from, Math.min(keys.size(), from + AT_A_TIME))) {
      json.append(json.length() == 1 ? "[" : ",[");
      for (BoundColumn column : key) {
        append(json, column.encode(row));
        json.append(',');
      }
      json.setCharAt(json.length() - 1, ']');
    }
    return json.append(']').toString();
  }

  private static void append(StringBuilder json, @Nullable Object value) {
    if (value == null || value instanceof Long) {
      json.append(value);
      return;
    }
    // As a JSON number, a decimal would pass through a double.
    String text =
        value instanceof byte[] bytes
            ? HexFormat.of().formatHex(bytes)
            : value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    json.append('"');
  }

  /** An index serves a comparison only with a value of its own type and collation. */
  private static String transferType(BoundColumn column) {
    String sqlType = column.codec().column().sqlType();
    Type columnType = column.codec().columnType();
    int length = columnType.precision();
    return switch (columnType.kind()) {
      case BOOLEAN, INT8, INT16, INT32, INT64 -> "bigint";
      case FLOAT32, FLOAT64 -> "double";
      case BITS -> "decimal(20,0)";
      case BYTES -> "varchar(" + (length == Type.ANY ? 6144 : 2 * length) + ") CHARACTER SET ascii";
      case TIMESTAMP_TZ -> "datetime(6)";
      case UUID -> "char(36)";
      case TEXT -> {
        String collation = sqlType.substring(TypeName.uncollated(sqlType).length());
        String characterSet = collation.replaceFirst(" COLLATE ([^_]+).*", " CHARACTER SET $1");
        yield "varchar(" + (length == Type.ANY ? 768 : length) + ")" + characterSet + collation;
      }
      default -> sqlType;
    };
  }
}
