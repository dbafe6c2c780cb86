package io.afterimage.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.afterimage.schema.layout.TableLayout;
import io.afterimage.types.Column;
import io.afterimage.types.Row;
import io.afterimage.types.ValueText;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints rows of these columns, the same whichever database they came from. */
public record RowFormat(List<Column> columns) {

  /** For the columns that identify a row: the key's, or all of them in a keyless table. */
  static RowFormat ofIdentity(TableLayout layout) {
    return layout.hasKey() ? of(layout, layout.keyColumns()) : new RowFormat(layout.columns());
  }

  public static RowFormat of(TableLayout layout, int[] indexes) {
    return new RowFormat(IntStream.of(indexes).mapToObj(layout.columns()::get).toList());
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  public List<String> cells(Row row) {
    return IntStream.range(0, columns.size()).mapToObj(i -> cell(i, row.get(i))).toList();
  }

  /** Such as {@code order_id=7,line=2}, which {@code --key} reads. */
  String pairs(Row row) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i).name() + "=" + cell(i, row.get(i)))
        .collect(Collectors.joining(","));
  }

  public ObjectNode json(Row row) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < columns.size(); i++) {
      // A JSON column may hold line breaks, but only between its tokens, where a space will do.
      String value =
          ValueText.json(columns.get(i).type(), row.get(i)).replace('\n', ' ').replace('\r', ' ');
      json.putRawValue(columns.get(i).name(), new RawValue(value));
    }
    return json;
  }

  private String cell(int index, @Nullable Object value) {
    return value == null ? "NULL" : ValueText.plain(columns.get(index).type(), value);
  }
}
