package io.afterimage.testkit;

import com.fasterxml.jackson.databind.node.TextNode;
import io.afterimage.change.Change;
import io.afterimage.change.RowSchema;
import io.afterimage.schema.definition.DefaultJson;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Row schemas in a line: {@code *id:int32} is a key, {@code note:text?} is optional, and {@code
 * n:int32=5} has a default.
 */
public final class Schemas {
  private static final Pattern COLUMN = Pattern.compile("(\\*)?(.+?):([^?=]+)(\\?)?(?:=(.*))?");

  private Schemas() {}

  public static RowSchema schema(String... columns) {
    List<Column> parsed = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String column : columns) {
      Matcher parts = COLUMN.matcher(column);
      if (!parts.matches()) {
        throw new IllegalArgumentException(column);
      }
      Type type = Types.parse(parts.group(3));
      String fallback = parts.group(5);
      Object value = fallback == null ? null : DefaultJson.read(type, new TextNode(fallback));
      parsed.add(new Column(parts.group(2), type, parts.group(4) != null, value));
      if (parts.group(1) != null) {
        key.add(parts.group(2));
      }
    }
    return new RowSchema(parsed, key, false);
  }

  public static RowSchema inferred(String... columns) {
    RowSchema schema = schema(columns);
    return new RowSchema(schema.columns(), schema.key(), true);
  }

  public static Change create(RowSchema schema, @Nullable Object... values) {
    return new SourceDatabase().table("t", schema).put(values);
  }

  public static Change delete(RowSchema keyOnly, Object... key) {
    return new SourceDatabase()
        .table("t", keyOnly)
        .withoutBeforeImages()
        .replace(Row.of(key), null);
  }
}
