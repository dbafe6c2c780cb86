package io.afterimage.dialect.duckdb;

import io.afterimage.dialect.BoundTable;
import io.afterimage.dialect.BoundTable.BoundColumn;
import io.afterimage.dialect.JoinedRows;
import io.afterimage.sql.PlainSql;
import io.afterimage.types.Kind;
import io.afterimage.types.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A temporary table that the appender fills, for one statement to join. */
final class DuckDbStage {
  private static final String NAME = "afterimage_stage";

  /** The rows as a table {@code u}: columns {@code c0} and on, and their index in {@code n}. */
  static final String TABLE = "temp.main." + NAME + " u";

  private DuckDbStage() {}

  static void fill(Connection connection, List<BoundColumn> columns, List<Row> rows)
      throws SQLException {
    String definitions =
        BoundTable.list(columns, column -> JoinedRows.column(column) + " " + transferType(column));
    new PlainSql(connection)
        .run("CREATE OR REPLACE TEMP TABLE %s (%s, n INTEGER)".formatted(NAME, definitions));
    // All is encoded first, since the appender cannot be left in the middle of a row.
    List<@Nullable Object> values = new ArrayList<>(rows.size() * columns.size());
    for (Row row : rows) {
      for (BoundColumn column : columns) {
        values.add(column.encode(row));
      }
    }
    try (DuckDBAppender appender =
        connection.unwrap(DuckDBConnection.class).createAppender("temp", "main", NAME)) {
      for (int row = 0; row < rows.size(); row++) {
        appender.beginRow();
        for (int i = 0; i < columns.size(); i++) {
          append(appender, values.get(row * columns.size() + i));
        }
        appender.append(row).endRow();
      }
      appender.flush(); // Closing would flush too, but would hide a failure.
    }
  }

  private static String transferType(BoundColumn column) {
    Kind columnType = column.codec().columnType().kind();
    return columnType.isInteger() ? "BIGINT" : columnType == Kind.BYTES ? "BLOB" : "VARCHAR";
  }

  private static void append(DuckDBAppender appender, @Nullable Object value) throws SQLException {
    if (value instanceof String text) {
      appender.append(text);
    } else if (value instanceof Long number) {
      appender.append(number.longValue());
    } else if (value instanceof byte[] bytes) {
      appender.append(bytes);
    } else {
      appender.appendNull();
    }
  }
}
