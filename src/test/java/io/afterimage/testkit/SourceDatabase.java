package io.afterimage.testkit;

import io.afterimage.change.Change;
import io.afterimage.change.KafkaCoordinates;
import io.afterimage.change.Op;
import io.afterimage.change.RowSchema;
import io.afterimage.change.SourceMetadata;
import io.afterimage.change.SourcePosition;
import io.afterimage.change.SourceStream;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A source database that gives the decoded change for each statement, one position after another.
 * It serves the tests that need columns of exact types, which a {@link TestEvent} leaves to be
 * inferred.
 */
public final class SourceDatabase {
  private long lsn = 100;
  private long clock = 1_000_000;

  public static Column column(String name, Type type) {
    return new Column(name, type, true, null);
  }

  /** A table whose key is its first {@code keyWidth} columns. */
  public ModelTable table(String name, int keyWidth, Column... columns) {
    List<String> key = Stream.of(columns).limit(keyWidth).map(Column::name).toList();
    return table(name, new RowSchema(List.of(columns), key, false));
  }

  public ModelTable table(String name, RowSchema schema) {
    return new ModelTable(name, schema);
  }

  /** Sets the clock for the changes that follow. */
  public void at(long millis) {
    clock = millis;
  }

  /** One table and its rows. */
  public final class ModelTable {
    private final String name;
    private final int[] key;
    private final List<Row> rows = new ArrayList<>();
    private final Map<Row, Row> byKey = new HashMap<>();
    private RowSchema schema;
    private String log = "main";
    private boolean beforeImages = true;

    private ModelTable(String name, RowSchema schema) {
      this.name = name;
      this.schema = schema;
      List<String> names = schema.columns().stream().map(Column::name).toList();
      key = schema.key().stream().mapToInt(names::indexOf).toArray();
    }

    public void alter(Column... columns) {
      List<String> names = IntStream.of(key).mapToObj(i -> columns[i].name()).toList();
      schema = new RowSchema(List.of(columns), names, false);
    }

    public ModelTable withoutBeforeImages() {
      beforeImages = false;
      return this;
    }

    public ModelTable onShard(String shard) {
      log = shard;
      return this;
    }

    public List<Row> rows() {
      return rows;
    }

    /** Inserts the row, or updates the one with its key. */
    public Change put(Object... values) {
      Row row = Row.of(values);
      return replace(key.length == 0 ? null : byKey.get(row.select(key)), row);
    }

    public Change delete(Object... keyValues) {
      return replace(key.length == 0 ? Row.of(keyValues) : byKey.get(Row.of(keyValues)), null);
    }

    public Change replace(Row before, Row after) {
      if (before != null) {
        rows.remove(before);
        byKey.remove(before.select(key));
      }
      if (after != null) {
        rows.add(after);
        byKey.put(after.select(key), after);
      }
      Op op = before == null ? Op.CREATE : after == null ? Op.DELETE : Op.UPDATE;
      Row sent = beforeImages && before != null && before.size() == width() ? before : null;
      return change(op, schema, (after == null ? before : after).select(key), sent, after);
    }

    /** An update with no before-image. It leaves {@link #rows} alone, and so suits large tables. */
    public Change overwrite(Row row) {
      return change(Op.UPDATE, schema, row.select(key), null, row);
    }

    public Change read(Row row) {
      return change(Op.READ, schema, row.select(key), null, row);
    }

    public Change truncate() {
      rows.clear();
      byKey.clear();
      return change(Op.TRUNCATE, new RowSchema(List.of(), List.of(), false), Row.of(), null, null);
    }

    private int width() {
      return schema.columns().size();
    }

    private Change change(Op op, RowSchema its, Row keyValues, Row before, Row after) {
      lsn++;
      return new Change(
          name,
          its,
          op,
          keyValues,
          before,
          after,
          new SourceStream(log, name, false),
          SourcePosition.ofLsn(lsn, null),
          new SourceMetadata(lsn, clock, lsn, null),
          Set.of(),
          null,
          new KafkaCoordinates(name, 0, lsn, null, 100));
    }
  }
}
