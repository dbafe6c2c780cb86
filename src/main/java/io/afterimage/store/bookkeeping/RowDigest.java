package io.afterimage.store.bookkeeping;

import io.afterimage.schema.layout.TableLayout;
import io.afterimage.types.Column;
import io.afterimage.types.Missing;
import io.afterimage.types.Row;
import io.afterimage.types.RowSerializer;
import io.afterimage.types.Type;
import io.afterimage.types.ValueEquality;
import io.afterimage.types.ValueText;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Names a row or a key in the bookkeeping, in 32 characters. The digest is a stored format. */
public final class RowDigest {
  private RowDigest() {}

  public static String ofKey(Row key, TableLayout layout) {
    return of(key, layout.key());
  }

  /** NULLs are left out, so that a row keeps its digest when its table gains a column. */
  public static String of(@Nullable Row row, List<Column> columns) {
    return HexFormat.of().formatHex(digest(row, columns), 0, 16);
  }

  /** The first 64 bits. */
  public static long shortOf(Row row, List<Column> columns) {
    return ByteBuffer.wrap(digest(row, columns)).getLong();
  }

  private static byte[] digest(@Nullable Row row, List<Column> columns) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; row != null && i < row.size(); i++) {
      Object value = row.get(i);
      if (value != null && !(value instanceof Missing)) {
        Type type = columns.get(i).type();
        values.add((long) i);
        values.add(
            ValueText.plain(type, Objects.requireNonNull(ValueEquality.canonical(type, value))));
      }
    }
    try {
      byte[] packed = RowSerializer.pack(new Row(values.toArray())).array();
      return MessageDigest.getInstance("SHA-256").digest(packed);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
