package io.afterimage.dialect.postgresql;

import io.afterimage.dialect.BoundTable;
import io.afterimage.dialect.BoundTable.BoundColumn;
import io.afterimage.dialect.Watchdog;
import io.afterimage.types.Row;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

/** Inserts with COPY, sending each chunk as it fills so that the server works meanwhile. */
final class PostgresCopy {
  private static final int CHUNK = 64 * 1024;

  private PostgresCopy() {}

  static void insert(Watchdog watchdog, BoundTable table, List<Row> rows) throws SQLException {
    String sql =
        table.sql(
            "copy",
            () ->
                "COPY %s (%s) FROM STDIN"
                    .formatted(table.name(), BoundTable.list(table.columns(), BoundColumn::name)));
    CopyManager copies = watchdog.connection().unwrap(PGConnection.class).getCopyAPI();
    CopyIn copy = watchdog.watched(CopyIn.class, watchdog.watch(() -> copies.copyIn(sql)));
    try {
      StringBuilder chunk = new StringBuilder(CHUNK + CHUNK / 8);
      for (Row row : rows) {
        for (BoundColumn column : table.columns()) {
          append(chunk, column.encode(row));
          chunk.append('\t');
        }
        chunk.setCharAt(chunk.length() - 1, '\n');
        if (chunk.length() >= CHUNK) {
          send(copy, chunk);
        }
      }
      send(copy, chunk);
      copy.endCopy();
    } catch (SQLException | RuntimeException e) {
      abandon(copy, e);
      throw e;
    }
  }

  private static void append(StringBuilder chunk, @Nullable Object value) {
    if (value instanceof String text) {
      int plainFrom = 0;
      for (int i = 0; i < text.length(); i++) {
        char c = text.charAt(i);
        if (c == '\\' || (c <= '\r' && (c == '\t' || c == '\n' || c == '\r'))) {
          chunk
              .append(text, plainFrom, i)
              .append('\\')
              .append(c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c);
          plainFrom = i + 1;
        }
      }
      chunk.append(plainFrom == 0 ? text : text.substring(plainFrom));
    } else if (value instanceof Long number) {
      chunk.append(number.longValue());
    } else {
      chunk.append("\\N");
    }
  }

  private static void send(CopyIn copy, StringBuilder chunk) throws SQLException {
    byte[] bytes = chunk.toString().getBytes(StandardCharsets.UTF_8);
    copy.writeToCopy(bytes, 0, bytes.length);
    chunk.setLength(0);
  }

  /** A COPY that is left open blocks its connection for good. */
  private static void abandon(CopyIn copy, Exception cause) {
    try {
      if (copy.isActive()) {
        copy.cancelCopy();
      }
    } catch (SQLException e) {
      cause.addSuppressed(e);
    }
  }
}
