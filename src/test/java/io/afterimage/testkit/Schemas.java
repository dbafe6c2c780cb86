package io.afterimage.testkit;

import com.fasterxml.jackson.databind.node.TextNode;
import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.schema.definition.DefaultJson;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import io.afterimage.types.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shapes in a line: {@code *id:int32} is a key, {@code note:text?} optional, {@code n:int32=5}. */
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
    return change(schema, Op.CREATE, Row.of(values), Row.of(values));
  }

  public static Change delete(RowSchema keyOnly, Object... key) {
    return change(keyOnly, Op.DELETE, Row.of(key), null);
  }

  private static Change change(RowSchema schema, Op op, Row row, @Nullable Row after) {
    List<String> names = schema.columns().stream().map(Column::name).toList();
    return new Change(
        "t",
        schema,
        op,
        row.select(schema.key().stream().mapToInt(names::indexOf).toArray()),
        null,
        after,
        new SourceStream("log", "t", false),
        SourcePosition.ofLsn(1, null),
        SourceMetadata.NONE,
        Set.of(),
        null,
        new KafkaCoordinates("topic", 0, 0, null, 0));
  }
}
