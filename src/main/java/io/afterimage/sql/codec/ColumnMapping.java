package io.afterimage.sql.codec;

import io.afterimage.types.Bytes;
import io.afterimage.types.Type;
import io.afterimage.types.WireText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How values of one SQL type pass through a driver.
 *
 * @param writer gives what is bound: a Long, Double, BigDecimal, String or byte array
 * @param substitute what is stored for a value that the type lacks; the value itself for all others
 * @param bindMarker the SQL that turns a bound value, {@code ?}, into the type
 * @param selector the SQL that turns a column, {@code ?}, into what the reader takes
 */
public record ColumnMapping(
    Function<Object, ?> writer,
    ColumnReader reader,
    Function<Object, @Nullable Object> substitute,
    String bindMarker,
    String selector) {

  /** Takes a value out of a result. */
  @FunctionalInterface
  public interface ColumnReader {
    @Nullable Object read(ResultSet result, int column) throws SQLException;
  }

  public static ColumnMapping of(Function<Object, ?> writer, ColumnReader reader) {
    return new ColumnMapping(writer, reader, value -> value, "?", "?");
  }

  public static ColumnMapping integers() {
    return of(
        value -> value instanceof Long ? value : Long.valueOf(((Number) value).longValue()),
        (result, column) -> {
          long value = result.getLong(column);
          return value == 0 && result.wasNull() ? null : value;
        });
  }

  public static ColumnMapping bytes() {
    return of(
        value -> ((Bytes) value).array(),
        (result, column) -> {
          byte[] bytes = result.getBytes(column);
          return bytes == null ? null : new Bytes(bytes);
        });
  }

  public static ColumnMapping text(Type type) {
    return text(WireText.writer(type), WireText.reader(type));
  }

  public static ColumnMapping text(Function<Object, ?> writer, Function<String, Object> reader) {
    return of(
        writer,
        (result, column) -> {
          String text = result.getString(column);
          return text == null ? null : reader.apply(text);
        });
  }

  public ColumnMapping withSubstitute(Function<Object, @Nullable Object> other) {
    return new ColumnMapping(writer, reader, other, bindMarker, selector);
  }

  public ColumnMapping withBindMarker(String other) {
    return new ColumnMapping(writer, reader, substitute, other, selector);
  }

  public ColumnMapping withSelector(String other) {
    return new ColumnMapping(writer, reader, substitute, bindMarker, other);
  }
}
