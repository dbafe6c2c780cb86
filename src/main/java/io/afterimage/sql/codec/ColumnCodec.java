package io.afterimage.sql.codec;

import io.afterimage.error.BadRecordException;
import io.afterimage.error.OperatorException;
import io.afterimage.sql.SqlColumn;
import io.afterimage.sql.TableName;
import io.afterimage.text.Log;
import io.afterimage.types.Conversion;
import io.afterimage.types.ExactNumbers;
import io.afterimage.types.ExactTimes;
import io.afterimage.types.Type;
import io.afterimage.types.ValueOutOfRangeException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes and reads one column: converts, checks against the column's limits, and maps. */
public final class ColumnCodec {
  private static final Log LOG = Log.of(ColumnCodec.class);

  private final SqlColumn column;
  private final String description;
  private final boolean exact;
  private final Type columnType;
  private final Conversion conversion;
  private final UnaryOperator<Object> limits;
  private final ColumnMapping mapping;
  private boolean warned;

  /**
   * @param exact whether no value may have a substitute, as in a key
   */
  public ColumnCodec(
      TypeTable types, ZoneId zone, @Nullable TableName table, SqlColumn column, boolean exact) {
    this.column = column;
    this.description =
        "Column "
            + column.name()
            + (table == null ? "" : " of table " + table)
            + " ("
            + column.sqlType()
            + ")";
    this.exact = exact;
    this.columnType = types.typeOf(column.sqlType(), column.type());
    Conversion found = Conversion.between(column.type(), columnType, zone);
    if (found == null) {
      throw new OperatorException(
          description
              + " cannot hold "
              + column.type().kind()
              + " values. Change its type to "
              + types.sqlType(column.type(), exact)
              + ".");
    }
    this.conversion = found;
    this.limits = ColumnLimits.of(columnType);
    this.mapping = types.mapping(columnType, column.sqlType());
  }

  public SqlColumn column() {
    return column;
  }

  public Type columnType() {
    return columnType;
  }

  /** The SQL that turns an expression, which gives what {@link #encode} gave, into this type. */
  public String from(String expression) {
    return mapping.bindMarker().replace("?", expression);
  }

  public String bindMarker() {
    return mapping.bindMarker();
  }

  /** The SQL that turns an expression of this type into what {@link #read} takes. */
  public String select(String expression) {
    return mapping.selector().replace("?", expression);
  }

  /** The value as the driver is to bind it. */
  public @Nullable Object encode(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    try {
      Object stored = limits.apply(conversion.store().apply(value));
      Object substitute = mapping.substitute().apply(stored);
      if (!stored.equals(substitute)) {
        allowSubstitute();
      }
      return substitute == null ? null : mapping.writer().apply(substitute);
    } catch (ValueOutOfRangeException
        | ArithmeticException
        | DateTimeException
        | IllegalArgumentException e) {
      throw new BadRecordException(
          description + " cannot hold " + describe(e),
          "Give the column a type that can, or correct the value at the source.");
    }
  }

  /** What is read back for the value, which differs only where it needs a substitute. */
  public @Nullable Object asStored(@Nullable Object value) {
    if (value == null || (ExactNumbers.isFinite(value) && !ExactTimes.isInfinite(value))) {
      return value;
    }
    try {
      Object substitute = mapping.substitute().apply(conversion.store().apply(value));
      return substitute == null ? null : conversion.load().apply(substitute);
    } catch (ValueOutOfRangeException refusedWhenWritten) {
      return value;
    }
  }

  public void bind(PreparedStatement statement, int parameter, @Nullable Object value)
      throws SQLException {
    bindEncoded(statement, parameter, encode(value));
  }

  public static void bindEncoded(
      PreparedStatement statement, int parameter, @Nullable Object encoded) throws SQLException {
    if (encoded instanceof String text) {
      statement.setString(parameter, text);
    } else if (encoded instanceof Long number) {
      statement.setLong(parameter, number);
    } else if (encoded == null) {
      statement.setNull(parameter, java.sql.Types.NULL);
    } else {
      statement.setObject(parameter, encoded);
    }
  }

  public @Nullable Object read(ResultSet result, int index) throws SQLException {
    try {
      Object stored = mapping.reader().read(result, index);
      return stored == null ? null : conversion.load().apply(stored);
    } catch (ValueOutOfRangeException
        | ArithmeticException
        | DateTimeException
        | IllegalArgumentException e) {
      throw new BadRecordException(
          description
              + " holds "
              + describe(e)
              + ", which cannot be read as "
              + column.type().kind(),
          "Correct that row in the destination.");
    }
  }

  private void allowSubstitute() {
    if (exact) {
      throw new ValueOutOfRangeException("NaN or an infinity in a key");
    }
    if (!warned) {
      warned = true;
      LOG.warn(
          "{} cannot hold NaN or infinity. Such a number is stored as NULL, and such a date as the"
              + " first or last that the column holds. Make it a text column to keep them.",
          description);
    }
  }

  /** The messages of the JDK's parsers quote their input, so they are not passed on. */
  private static String describe(RuntimeException e) {
    return e instanceof ValueOutOfRangeException
        ? String.valueOf(e.getMessage())
        : "a value of another form or range";
  }
}
